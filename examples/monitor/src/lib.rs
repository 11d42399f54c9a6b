//! A read-only monitor of the machine that it runs on, in a full, a lite and an on-demand edition.

mod disks;
mod host;
mod network;
mod processes;
mod sampling;

use toolguide::Server;

toolguide::topic! {
    const CONTAINERS = {
        name: "containers",
        summary: "Which figures are the host's and which the container's.",
        guide: "In a Linux container, processors, load and memory are usually the host's, while \
                processes, mounts and network interfaces are the container's own. So the machine \
                can be busy or full while every process that is listed is idle and small. A \
                container can also be throttled at its CPU quota while the host is idle, which no \
                tool here shows.",
    };
}

const LITE: [&str; 1] = ["lite"];

/// Every tool.
pub fn full() -> Server {
    toolguide::server!()
        .instructions("Reads this machine and changes nothing. Null means not measured, not zero.")
        .answer_limit(32 * 1024)
}

/// The tools that tell whether the machine is short of something, and which process has it.
pub fn lite() -> Server {
    full().with_tags(LITE)
}

/// Every tool behind a search, for a client that would load them all.
pub fn on_demand() -> Server {
    full().on_demand()
}

/// The server that these command-line flags ask for.
///
/// # Errors
///
/// A sentence that names an unknown flag.
pub fn from_flags(flags: impl IntoIterator<Item = String>) -> Result<Server, String> {
    flags
        .into_iter()
        .try_fold(full(), |server, flag| match flag.as_str() {
            "--lite" => Ok(server.with_tags(LITE)),
            "--full-descriptions" => Ok(server.full_descriptions()),
            "--on-demand" => Ok(server.on_demand()),
            _ => Err(format!(
                "{flag:?} is not --lite, --full-descriptions or --on-demand"
            )),
        })
}

/// `sysinfo` gives zero for much that it could not read.
fn nonzero(value: u64) -> Option<u64> {
    (value > 0).then_some(value)
}

/// More digits than one would be noise, and would cost tokens.
fn tenths(value: impl Into<f64>) -> f64 {
    (value.into() * 10.0).round() / 10.0
}
