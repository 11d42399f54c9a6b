//! Start to first list, list latency and peak memory.

use std::time::Instant;

use anyhow::Result;

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era, Until};
use crate::compare::{Comparison, Peer, Target};
use crate::options::Options;
use crate::project::{self, Binary};
use crate::table::median;

/// A start is short and noisy, so one run is the median of several.
const STARTS: usize = 9;

pub fn run(options: &Options) {
    let note =
        "Over pipes. Memory is the resident peak after a list and 5,000 calls, 64 in flight.";
    let mut table = Comparison::new(options, "Start, list and memory", note, &options.contenders);
    let (list, echo) = (Call::list(), Call::echo(Era::Session, "echo"));
    let listed = |binary: &Binary| {
        let mut client = Client::start(binary, Channel::Pipes, Era::Session)?;
        client.once(&list).map(|()| client)
    };
    for &size in &options.sizes {
        let mut row = |what: &str, sample: &dyn Fn(&Binary) -> Result<f64>| {
            table.row(
                &format!("{what}, {size} tools"),
                Target::Share(1.0, Peer::Best),
                |contender| project::server(contender, size).map(Some),
                sample,
            );
        };
        row("start to first list, ms", &|binary| {
            let starts = (0..STARTS).map(|_| {
                let start = Instant::now();
                listed(binary).map(|_running| start.elapsed().as_secs_f64() * 1e3)
            });
            Ok(median(starts.collect::<Result<_>>()?))
        });
        row("list latency, ms", &|binary| {
            Ok(1e3 / listed(binary)?.rate(&list, 1, options.duration())?)
        });
        row("peak memory, MiB", &|binary| {
            let mut client = listed(binary)?;
            client.load(&echo, 64, Until::Calls(5_000))?;
            client.process.peak_mebibytes()
        });
    }
}
