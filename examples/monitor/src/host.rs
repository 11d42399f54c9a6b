//! The machine as a whole: what it is, its processors, its memory and its sensors.

use std::thread;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use sysinfo::{Components, CpuRefreshKind, RefreshKind, System};
use toolguide::{Json, mcp_tool};

use crate::sampling::{SAMPLING, Window};
use crate::{CONTAINERS, nonzero, tenths};

fn processors() -> System {
    let usage = CpuRefreshKind::nothing().with_cpu_usage();
    System::new_with_specifics(RefreshKind::nothing().with_cpu(usage))
}

#[derive(Serialize, JsonSchema)]
struct Host {
    name: Option<String>,
    /// In a container, the image's distribution. The kernel is still the host's.
    os: Option<String>,
    kernel: Option<String>,
    architecture: String,
    cpu_model: Option<String>,
    /// Hardware threads: with hyper-threading, two for each physical core.
    logical_cores: usize,
    /// Since the kernel started, not since a container did.
    uptime_seconds: Option<u64>,
}

/// Names the machine, its operating system and processor, and gives its uptime.
#[mcp_tool(read_only, tags = ["lite"], topics = [CONTAINERS])]
fn host_info() -> Json<Host> {
    let system = processors();
    let model = system.cpus().first().map(|cpu| cpu.brand().trim());
    Json(Host {
        name: System::host_name(),
        os: System::long_os_version(),
        kernel: System::kernel_version(),
        architecture: System::cpu_arch(),
        cpu_model: model.filter(|model| !model.is_empty()).map(Into::into),
        logical_cores: system.cpus().len(),
        uptime_seconds: nonzero(System::uptime()),
    })
}

#[derive(Serialize, JsonSchema)]
struct CpuUsage {
    /// The mean of all logical cores, from 0 to 100.
    busy_percent: Option<f64>,
    /// Each logical core, in the kernel's order.
    core_percents: Vec<f64>,
}

/// Samples how busy the processors are. 100% is every core; waiting for a disk counts as idle.
///
/// <<GUIDE>>
///
/// A program with one busy thread can be at its limit while the mean is low: on 16 cores it adds
/// 6%. It may show as one full core, or be spread over several. `busiest_processes` finds it
/// either way. If the machine is slow and the processors are idle, see `load_average` and
/// `disk_activity`.
#[mcp_tool(
    read_only,
    tags = ["lite"],
    topics = [SAMPLING, CONTAINERS],
    head_says = ["100% is every core", "waiting for a disk counts as idle"]
)]
fn cpu_usage(#[arg(flatten)] window: Window) -> Json<CpuUsage> {
    let mut system = processors();
    window.wait(|| system.refresh_cpu_usage());
    let cores = system.cpus();
    Json(CpuUsage {
        busy_percent: (!cores.is_empty()).then(|| tenths(system.global_cpu_usage())),
        core_percents: cores.iter().map(|cpu| tenths(cpu.cpu_usage())).collect(),
    })
}

#[derive(Serialize, JsonSchema)]
struct Load {
    one_minute: Option<f64>,
    five_minutes: Option<f64>,
    fifteen_minutes: Option<f64>,
    logical_cores: usize,
}

/// Gives the mean count of tasks that run or wait to. Linux also counts those blocked on a disk.
///
/// <<GUIDE>>
///
/// Load is not a percentage. Compare it with `logical_cores`: 8 is a queue on 4 cores and light
/// work on 64. A high load with a low `cpu_usage` points to storage or a hung network mount. The
/// means decay slowly, so they lag: `one_minute` above `fifteen_minutes` is rising load, and below
/// it, falling. Windows keeps no load average, so there all three are null.
#[mcp_tool(read_only, topics = [CONTAINERS], head_says = ["also counts those blocked on a disk"])]
fn load_average() -> Json<Load> {
    let load = cfg!(unix).then(System::load_average);
    Json(Load {
        one_minute: load.as_ref().map(|load| load.one),
        five_minutes: load.as_ref().map(|load| load.five),
        fifteen_minutes: load.as_ref().map(|load| load.fifteen),
        logical_cores: processors().cpus().len(),
    })
}

#[derive(Serialize, JsonSchema)]
struct Memory {
    total_bytes: u64,
    /// The kernel's estimate of what programs could take without swapping.
    available_bytes: u64,
    /// Used by nothing, not even as cache.
    free_bytes: u64,
    /// Zero when no swap is set up.
    swap_total_bytes: u64,
    swap_used_bytes: u64,
    /// The container's own limit, if one below `total_bytes` was found. Null does not rule out a
    /// limit on a parent group or a systemd unit.
    limit_bytes: Option<u64>,
}

/// Reads RAM and swap. Judge a shortage by `available_bytes`: low `free_bytes` is normal.
///
/// <<GUIDE>>
///
/// The kernel fills spare RAM with cached files, and gives it back on demand. Swap in use is no
/// shortage either, since pages stay there until they are next needed. A container is killed at
/// `limit_bytes`, however much the host has available.
#[mcp_tool(
    read_only,
    tags = ["lite"],
    topics = [CONTAINERS],
    head_says = ["low `free_bytes` is normal"]
)]
fn memory_usage() -> Result<Json<Memory>, &'static str> {
    let mut system = System::new();
    system.refresh_memory();
    let total_bytes = nonzero(system.total_memory()).ok_or("This system hides its memory.")?;
    let limit = system.cgroup_limits().map(|limits| limits.total_memory);
    Ok(Json(Memory {
        total_bytes,
        available_bytes: system.available_memory(),
        free_bytes: system.free_memory(),
        swap_total_bytes: system.total_swap(),
        swap_used_bytes: system.used_swap(),
        limit_bytes: limit.filter(|&limit| limit < total_bytes),
    }))
}

#[derive(Serialize, JsonSchema)]
struct Timeline {
    /// Oldest first.
    readings: Vec<Reading>,
}

#[derive(Serialize, JsonSchema)]
struct Reading {
    /// Since the call began. A gap shows that the machine stalled.
    at_ms: u64,
    available_bytes: u64,
    swap_used_bytes: u64,
}

/// Records available RAM many times a second, to catch a dip that one reading would miss.
///
/// <<GUIDE>>
///
/// The call takes at least `readings` times `every_ms`. A long timeline is cut to its newest
/// readings, so find its low point with `read_answer`, sorted by `available_bytes`.
#[mcp_tool(read_only, newest_last, topics = [CONTAINERS])]
fn memory_timeline(
    /// How many to take.
    #[arg(default = 50, min = 2, max = 2000)]
    readings: usize,
    /// The pause before each.
    #[arg(default = 10, min = 1, max = 30)]
    every_ms: u64,
) -> Json<Timeline> {
    let (mut system, start) = (System::new(), Instant::now());
    let read = |_| {
        thread::sleep(Duration::from_millis(every_ms));
        system.refresh_memory();
        Reading {
            at_ms: start.elapsed().as_millis() as u64,
            available_bytes: system.available_memory(),
            swap_used_bytes: system.used_swap(),
        }
    };
    Json(Timeline {
        readings: (0..readings).map(read).collect(),
    })
}

#[derive(Serialize, JsonSchema)]
struct Sensor {
    /// The driver's own wording, such as `coretemp Core 0` or `nvme Composite`.
    label: String,
    /// Null when the sensor gave no reading.
    celsius: Option<f64>,
    /// Where the hardware protects itself. Null when the driver does not say.
    critical_celsius: Option<f64>,
}

/// Reads the heat sensors. An empty list means none is exposed, not that the hardware is cool.
///
/// <<GUIDE>>
///
/// Virtual machines rarely expose a sensor, and Windows may need an administrator. Judge a reading
/// by its own `critical_celsius`: 80 is ordinary for a laptop's processor at work, and too hot for
/// most drives.
#[mcp_tool(read_only, head_says = ["An empty list means none is exposed"])]
fn temperatures() -> Json<Vec<Sensor>> {
    let reading = |celsius: Option<f32>| celsius.filter(|value| value.is_finite()).map(tenths);
    let components = Components::new_with_refreshed_list();
    let sensors = components.iter().map(|component| Sensor {
        label: component.label().into(),
        celsius: reading(component.temperature()),
        critical_celsius: reading(component.critical()),
    });
    Json(sensors.collect())
}
