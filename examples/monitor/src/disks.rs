//! Mounted file systems: how full they are, and how busy.

use schemars::JsonSchema;
use serde::Serialize;
use sysinfo::{DiskRefreshKind, Disks};
use toolguide::{Json, mcp_tool};

use crate::sampling::{SAMPLING, Window};
use crate::{CONTAINERS, nonzero, tenths};

#[derive(Serialize, JsonSchema)]
struct Space {
    mount: String,
    device: String,
    file_system: String,
    /// Null, like the next two, when the mount gave no size.
    total_bytes: Option<u64>,
    /// What a user other than root can still write.
    available_bytes: Option<u64>,
    /// The share that is not available.
    full_percent: Option<f64>,
}

/// Lists file systems, fullest first. On Linux, tmpfs, NFS and SMB mounts are never listed.
///
/// <<GUIDE>>
///
/// Network mounts are left out because asking a dead one hangs. Snap images and most mounts under
/// /run are left out too. Several mounts can share one device and its space, so do not add rows up.
///
/// Blocks reserved for root, 5% on ext4 by default, count as full, so `full_percent` can be higher
/// than `df` says. A write can fail with space left, when inodes or a quota run out; neither is
/// read here. A deleted file keeps its space until the last process closes it.
#[mcp_tool(
    read_only,
    tags = ["lite"],
    topics = [CONTAINERS],
    head_says = ["tmpfs, NFS and SMB mounts are never listed"]
)]
fn disk_space() -> Json<Vec<Space>> {
    let disks = Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing().with_storage());
    let mut rows = Vec::new();
    for disk in &disks {
        let (total, available) = (nonzero(disk.total_space()), disk.available_space());
        rows.push(Space {
            mount: disk.mount_point().display().to_string(),
            device: disk.name().display().to_string(),
            file_system: disk.file_system().display().to_string(),
            total_bytes: total,
            available_bytes: total.and(Some(available)),
            full_percent: total.map(|all| tenths(100.0 * (1.0 - available as f64 / all as f64))),
        });
    }
    let fullness = |row: &Space| row.full_percent.unwrap_or(-1.0);
    rows.sort_by(|a, b| fullness(b).total_cmp(&fullness(a)));
    Json(rows)
}

#[derive(Serialize, JsonSchema)]
struct Activity {
    device: String,
    /// Null, like the next, for a device without counters, such as a container's overlay.
    read_bytes_per_second: Option<u64>,
    written_bytes_per_second: Option<u64>,
}

/// Samples reads and writes on each mounted device. Reads served from cache are not counted.
///
/// <<GUIDE>>
///
/// The devices are those behind `disk_space`. Writes are counted when the kernel flushes them,
/// which can be half a minute after a program made them, so they come in bursts. A low rate does
/// not prove spare capacity: small scattered requests saturate a disk at a few megabytes a second.
/// `inspect_process` tells how much one process has read and written.
#[mcp_tool(read_only, topics = [SAMPLING], head_says = ["Reads served from cache are not counted"])]
fn disk_activity(#[arg(flatten)] window: Window) -> Json<Vec<Activity>> {
    let counters = DiskRefreshKind::nothing().with_io_usage();
    let mut disks = Disks::new_with_refreshed_list_specifics(counters);
    // A device that is mounted meanwhile has no first reading, so the list is not read again.
    let elapsed = window.wait(|| {
        for disk in &mut disks {
            disk.refresh_specifics(counters);
        }
    });
    let mut rows = Vec::new();
    for disk in &disks {
        let usage = disk.usage();
        // Mounting a device reads it, so counters at zero are counters that are missing.
        let rate = |bytes| nonzero(usage.total_read_bytes).map(|_| elapsed.per_second(bytes));
        rows.push(Activity {
            device: disk.name().display().to_string(),
            read_bytes_per_second: rate(usage.read_bytes),
            written_bytes_per_second: rate(usage.written_bytes),
        });
    }
    rows.sort_by(|a, b| a.device.cmp(&b.device));
    rows.dedup_by(|a, b| a.device == b.device);
    Json(rows)
}
