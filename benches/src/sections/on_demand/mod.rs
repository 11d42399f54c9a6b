//! An on-demand server beside FastMCP's search: the list, the index, a search and a runner.

mod recall;
mod servers;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use crate::client::{Call, Era};
use crate::manifest;
use crate::options::Options;
use crate::table::{Table, interleave, number, verdict};
use crate::tokens;
use servers::Searcher;

const SEARCHED: usize = 10_000;
/// Most tools have some of these words, so the search has much to rank.
const QUERY: &str = "list the billing invoices of a project by their status, newest first";
const EXPECTED: &str = "list_";

#[derive(Clone, Copy)]
enum Target {
    None,
    AtMost(f64),
    AtLeast(f64),
}

pub fn run(options: &Options) {
    let note = "Over pipes. toolguide's tools are wrapped, so each search also waits for the wrapped \
                handler to copy its list, whose text is static as rmcp's macros make it, or owned \
                as a proxy's is. The index is what the first search adds.";
    let columns = ["toolguide", "FastMCP", "Target", "Verdict"];
    let table = &mut Table::new(options, "On demand", note, &columns);
    recall::run(table, options);
    for size in [64, 1_000, SEARCHED] {
        let label = format!("tools/list, tokens, {size} tools");
        row(table, &label, Target::AtMost(1500.0), || {
            let manifest = manifest(size)?;
            let sizes = Searcher::BOTH.iter().map(|searcher| {
                let mut client = searcher.start(&manifest)?;
                client.once(&Call::list())?;
                Ok(tokens::of(&client.result()?["tools"]) as f64)
            });
            sizes.collect()
        });
    }
    searches(table, options);
    for in_flight in [1, 64] {
        let label = format!("a runner's time over a direct call's, {in_flight} in flight");
        row(table, &label, Target::AtMost(1.1), || {
            let manifest = manifest(64)?;
            let ratios = interleave(options, &Searcher::BOTH, |searcher| {
                let mut client = searcher.start(&manifest)?;
                let (direct, through) = (Call::echo(Era::Session, "echo"), searcher.echo());
                let mut rate = |call| client.rate(call, in_flight, options.duration());
                // In this order, a drift counts against both alike.
                let rates = [
                    rate(&direct)?,
                    rate(&through)?,
                    rate(&through)?,
                    rate(&direct)?,
                ];
                Ok((rates[0] + rates[3]) / (rates[1] + rates[2]))
            });
            Ok(ratios?.0)
        });
    }
}

fn searches(table: &mut Table, options: &Options) {
    let mut measure = |what: &str, size, most, text, sample: &dyn Fn(Sample) -> Result<f64>| {
        row(table, &format!("{what}, {size} tools"), most, || {
            let manifest = manifest(size)?;
            let searchers = [Searcher::Toolguide(text), Searcher::FastMcp];
            let figures = interleave(options, &searchers, |searcher| {
                sample((searcher.start(&manifest)?, searcher.search(QUERY, EXPECTED)))
            });
            Ok(figures?.0)
        });
    };
    measure(
        "index, s",
        SEARCHED,
        Target::AtMost(0.5),
        "static",
        &|(mut client, search)| {
            let start = Instant::now();
            client.once(&search).map(|()| start.elapsed().as_secs_f64())
        },
    );
    measure(
        "index, MiB",
        SEARCHED,
        Target::AtMost(100.0),
        "static",
        &|(mut client, search)| {
            let before = client.process.resident_mebibytes()?;
            client.once(&search)?;
            Ok(client.process.peak_mebibytes()? - before)
        },
    );
    for (size, text) in [(1_000, "owned"), (SEARCHED, "static"), (SEARCHED, "owned")] {
        let label = format!("search, ms, {text} text");
        measure(&label, size, Target::AtMost(2.0), text, &|(
            mut client,
            search,
        )| {
            client.once(&search)?;
            Ok(1e3 / client.rate(&search, 1, options.duration())?)
        });
    }
}

/// A server that has not searched yet, and the search for it.
type Sample = (crate::client::stdio::Client, Call);

fn manifest(size: usize) -> Result<PathBuf> {
    Ok(manifest::write(size)?.join("old.json"))
}

/// `measure` gives toolguide's figure, and FastMCP's if it has one.
fn row(table: &mut Table, label: &str, target: Target, measure: impl FnOnce() -> Result<Vec<f64>>) {
    table.row(label, || {
        let figures = measure()?;
        let cell = |at: usize| figures.get(at).copied().map(number).unwrap_or_default();
        let (target, met) = match target {
            Target::None => (String::new(), ""),
            Target::AtMost(most) => (format!("≤ {most}"), verdict(figures[0] <= most)),
            Target::AtLeast(least) => (format!("≥ {least}"), verdict(figures[0] >= least)),
        };
        Ok(vec![cell(0), cell(1), target, met.into()])
    });
}
