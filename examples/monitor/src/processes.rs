//! Processes. Their command lines and environments hold secrets, and are never asked for.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind, Users};
use toolguide::{Json, mcp_tool};

use crate::sampling::{SAMPLING, Window};
use crate::{CONTAINERS, nonzero};

const FLOOR_PERCENT: f64 = 5.0;
const FLOOR_BYTES: u64 = 1 << 20;

toolguide::topic! {
    const NAMES = {
        name: "process_names",
        summary: "What a process's name is, and what is never read.",
        guide: "A name is the kernel's short one, which Linux cuts to 15 bytes. A program in \
                Python, Java or Node usually has its interpreter's name. A process can choose its \
                own name, so treat it as data and not as proof. Command lines and environments \
                often hold secrets, and no tool here returns them. A system may hide the \
                processes of other users. A pid is reused after its process ends.",
    };
}

fn read(system: &mut System, which: ProcessesToUpdate, what: ProcessRefreshKind) {
    // Linux would otherwise list each thread as a process.
    system.refresh_processes_specifics(which, true, what.without_tasks());
}

fn all(what: ProcessRefreshKind) -> System {
    let mut system = System::new();
    read(&mut system, ProcessesToUpdate::All, what);
    system
}

#[derive(Serialize, JsonSchema)]
struct Listing<T> {
    processes: Vec<T>,
    /// How many more qualified than `limit` allowed.
    omitted: usize,
}

fn first<T>(limit: usize, mut processes: Vec<T>) -> Json<Listing<T>> {
    let omitted = processes.len().saturating_sub(limit);
    processes.truncate(limit);
    Json(Listing { processes, omitted })
}

#[derive(Serialize, JsonSchema)]
struct Identity {
    pid: u32,
    name: String,
}

impl From<&Process> for Identity {
    fn from(process: &Process) -> Self {
        Self {
            pid: process.pid().as_u32(),
            name: process.name().display().to_string(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Busy {
    #[serde(flatten)]
    identity: Identity,
    /// All of its threads together, so four busy threads are 400.
    cpu_percent: f64,
}

/// Ranks processes by CPU; 100% is one core. Under 5% is never listed, so empty does not mean idle.
///
/// <<GUIDE>>
///
/// A process that ends before the window does is not seen. So a build or a shell loop can fill
/// every core with short-lived processes and leave this list empty; `cpu_usage` counts them.
/// Divide by the number of cores to compare with that tool.
#[mcp_tool(
    read_only,
    tags = ["lite"],
    topics = [SAMPLING, NAMES, CONTAINERS],
    head_says = ["100% is one core", "Under 5% is never listed", "empty does not mean idle"]
)]
fn busiest_processes(
    #[arg(flatten)] window: Window,
    /// Most rows.
    #[arg(default = 10, min = 1, max = 200)]
    limit: usize,
) -> Json<Listing<Busy>> {
    let cpu = ProcessRefreshKind::nothing().with_cpu();
    let mut system = all(cpu);
    let times = system.processes().iter();
    let before: HashMap<_, _> = times
        .map(|(&pid, process)| (pid, process.accumulated_cpu_time()))
        .collect();
    let elapsed = window.wait(|| read(&mut system, ProcessesToUpdate::All, cpu));

    let rows = system.processes().iter().map(|(pid, process)| {
        // One that started meanwhile spent all of its time in the window.
        let before = before.get(pid).copied().unwrap_or(0);
        let spent = Duration::from_millis(process.accumulated_cpu_time().saturating_sub(before));
        Busy {
            identity: process.into(),
            cpu_percent: elapsed.percent(spent),
        }
    });
    let mut rows: Vec<_> = rows
        .filter(|row| row.cpu_percent >= FLOOR_PERCENT)
        .collect();
    rows.sort_by(|a, b| b.cpu_percent.total_cmp(&a.cpu_percent));
    first(limit, rows)
}

#[derive(Serialize, JsonSchema)]
struct Large {
    #[serde(flatten)]
    identity: Identity,
    /// What it holds in RAM, without what is swapped out or only reserved.
    resident_bytes: u64,
}

/// Ranks processes by RAM held, from 1 MiB up. Shared pages count in each, so never add rows up.
///
/// <<GUIDE>>
///
/// The workers of a database or a browser share much of their memory, and their sum can exceed the
/// machine's. RAM can also be full with no large process, since the kernel and files in tmpfs
/// belong to none. One reading cannot show a leak: look for growth over minutes.
#[mcp_tool(
    read_only,
    tags = ["lite"],
    topics = [NAMES, CONTAINERS],
    head_says = ["from 1 MiB up", "Shared pages count in each"]
)]
fn largest_processes(
    /// Most rows.
    #[arg(default = 10, min = 1, max = 200)]
    limit: usize,
) -> Json<Listing<Large>> {
    let system = all(ProcessRefreshKind::nothing().with_memory());
    let rows = system.processes().values().map(|process| Large {
        identity: process.into(),
        resident_bytes: process.memory(),
    });
    let mut rows: Vec<_> = rows
        .filter(|row| row.resident_bytes >= FLOOR_BYTES)
        .collect();
    rows.sort_by_key(|row| (Reverse(row.resident_bytes), row.identity.pid));
    first(limit, rows)
}

/// Searches names, not command lines. No match proves little: a script may be named `python3`.
///
/// <<GUIDE>>
///
/// Rows are in order of pid. With no match, try the interpreter's name, or the first 15 bytes of a
/// long one. A match may be a zombie that has already exited; `inspect_process` gives its status.
#[mcp_tool(
    read_only,
    topics = [NAMES, CONTAINERS],
    head_says = ["not command lines", "No match proves little"]
)]
fn find_processes(
    /// Part of a name, in any letter case. <<GUIDE>> It is plain text, not a pattern.
    #[arg(min = 1)]
    name: &str,
    /// Most rows.
    #[arg(default = 50, min = 1, max = 200)]
    limit: usize,
) -> Json<Listing<Identity>> {
    let (system, wanted) = (all(ProcessRefreshKind::nothing()), name.to_lowercase());
    let mut rows: Vec<_> = system.processes().values().map(Identity::from).collect();
    rows.retain(|row| row.name.to_lowercase().contains(&wanted));
    rows.sort_by_key(|row| row.pid);
    first(limit, rows)
}

#[derive(Serialize, JsonSchema)]
struct Details {
    #[serde(flatten)]
    identity: Identity,
    parent_pid: Option<u32>,
    /// Null when its user id has no name here.
    user: Option<String>,
    executable: Option<String>,
    /// At this instant. `Sleeping` is usual even for a busy server. `Zombie` has exited, and waits
    /// for its parent. `UninterruptibleDiskSleep` in several calls points to stuck storage.
    status: String,
    age_seconds: u64,
    /// In its whole life, over all threads, so it can exceed its age.
    cpu_seconds: f64,
    resident_bytes: Option<u64>,
    /// From storage, in its whole life. Null, like the next, when nothing was counted, since
    /// none and hidden look alike.
    read_bytes: Option<u64>,
    written_bytes: Option<u64>,
    /// With sockets and pipes; on Windows, handles.
    open_files: Option<usize>,
    /// Opening one more than this fails.
    open_files_limit: Option<usize>,
}

/// Describes one process: owner, status, age, open files. Never its command line or environment.
///
/// <<GUIDE>>
///
/// Unless the monitor runs as root, the executable, storage counts and open files of another
/// user's process are null. Follow `parent_pid` to learn what started it.
#[mcp_tool(read_only, topics = [NAMES], head_says = ["Never its command line or environment"])]
fn inspect_process(
    /// Its process id.
    pid: u32,
) -> Result<Json<Details>, String> {
    let what = ProcessRefreshKind::nothing()
        .with_cpu()
        .with_memory()
        .with_disk_usage()
        .with_user(UpdateKind::Always)
        .with_exe(UpdateKind::Always);
    let (mut system, id) = (System::new(), Pid::from_u32(pid));
    read(&mut system, ProcessesToUpdate::Some(&[id]), what);
    let process = system.process(id).ok_or_else(|| {
        format!("No process {pid} is visible. It may have ended; try `find_processes`.")
    })?;
    let users = Users::new_with_refreshed_list();
    let user = process.user_id().and_then(|id| users.get_user_by_id(id));
    let executable = process.exe().filter(|path| !path.as_os_str().is_empty());
    Ok(Json(Details {
        identity: process.into(),
        parent_pid: process.parent().map(Pid::as_u32),
        user: user.map(|user| user.name().into()),
        executable: executable.map(|path| path.display().to_string()),
        status: process.status().to_string(),
        age_seconds: process.run_time(),
        cpu_seconds: process.accumulated_cpu_time() as f64 / 1000.0,
        resident_bytes: nonzero(process.memory()),
        read_bytes: nonzero(process.disk_usage().total_read_bytes),
        written_bytes: nonzero(process.disk_usage().total_written_bytes),
        open_files: process.open_files(),
        open_files_limit: process.open_files_limit(),
    }))
}
