//! Answer limits: what one costs an answer that fits, and what cutting and reading a large one cost.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era};
use crate::contender::Contender;
use crate::options::Options;
use crate::project;
use crate::table::{Table, interleave, number, verdict};

const ERA: Era = Era::Session;
const ROWS_IN_A_MEBIBYTE: usize = (1 << 20) / 128;
const MEBIBYTES: [usize; 3] = [1, 10, 100];

pub fn run(options: &Options) {
    within_the_limit(options);
    past_the_limit(options);
    pages(options);
}

fn start(options: &Options, is_limited: bool) -> Result<Client> {
    let binary = project::server(Contender::Toolguide, options.sizes[0])?;
    let mut command = Command::new(binary.path);
    command.arg(if is_limited { "limited" } else { binary.io });
    Client::spawn(command, Channel::Pipes, ERA)
}

fn report(rows: usize, expected: &str) -> Call {
    Call::tool(ERA, "report", json!({"count": rows}), expected)
}

fn judged(ratio: f64, most: f64) -> [String; 2] {
    let outcome = format!("{} {}", number(ratio), verdict(ratio <= most));
    [format!("≤ {most}"), outcome]
}

fn within_the_limit(options: &Options) {
    let note = "Microseconds a call, over pipes. The limit is 32 KiB.";
    let columns = ["No limit", "Limit", "Target", "Ratio"];
    let mut table = Table::new(options, "Answers that fit", note, &columns);
    for (label, call, in_flight) in [
        ("fits, a short text", Call::echo(ERA, "echo"), 64),
        ("fits, 1 KiB of Json", report(8, "1000007"), 8),
        ("fits, 30 KiB of Json", report(240, "1000239"), 1),
    ] {
        table.row(label, || {
            let (costs, _) = interleave(options, &[false, true], |&is_limited| {
                Ok(1e6 / start(options, is_limited)?.rate(&call, in_flight, options.duration())?)
            })?;
            Ok([
                [costs[0], costs[1]].map(number),
                judged(costs[1] / costs[0], 1.03),
            ]
            .concat())
        });
    }
}

fn past_the_limit(options: &Options) {
    let note = "One `Json` answer from a fresh server. Memory is the growth of its peak, with the \
                tool's own rows, over the answer's size.";
    let columns = ["Sent whole", "Cut", "Target", "Ratio"];
    let mut table = Table::new(options, "Answers that are cut", note, &columns);
    for size in MEBIBYTES {
        let call_once = |is_limited: bool| -> Result<[f64; 2]> {
            let expected = if is_limited {
                r#""answer":""#
            } else {
                "1000000"
            };
            let mut client = start(options, is_limited)?;
            let (before, start) = (client.process.peak_mebibytes()?, Instant::now());
            client.once(&report(size * ROWS_IN_A_MEBIBYTE, expected))?;
            let millis = start.elapsed().as_secs_f64() * 1e3;
            Ok([millis, client.process.peak_mebibytes()? - before].map(|it| it / size as f64))
        };
        let measure = |which: usize| {
            let sample = |&is_limited: &bool| Ok(call_once(is_limited)?[which]);
            interleave(options, &[false, true], sample).map(|(it, _)| [it[0], it[1]])
        };
        table.row(&format!("cut, {size} MiB, ms a MiB"), || {
            let times = measure(0)?;
            Ok([times.map(number), judged(times[1] / times[0], 1.0)].concat())
        });
        table.row(&format!("cut, {size} MiB, memory"), || {
            let memory = measure(1)?;
            Ok([memory.map(number), judged(memory[1], 3.0)].concat())
        });
    }
}

fn pages(options: &Options) {
    let note = "Milliseconds a call of `read_answer`, by the size of the answer.";
    let sizes = MEBIBYTES.map(|size| format!("{size} MiB"));
    let mut table = Table::new(
        options,
        "Pages",
        note,
        &sizes.each_ref().map(String::as_str),
    );
    for (label, query) in [
        ("page, the last 200 items", json!({"from": -200})),
        (
            "page, a count with `where`",
            json!({"where": ["number>=1000100"], "count": 0}),
        ),
        (
            "page, a count with `find`",
            json!({"find": "Orders", "count": 0}),
        ),
        (
            "page, the top five by `sort`",
            json!({"sort": "-title", "count": 5}),
        ),
    ] {
        let millis = |size: usize| {
            let mut client = start(options, true)?;
            let call = read_answer(&mut client, size, query.clone())?;
            let (rates, _) = interleave(options, &[()], |()| {
                client.rate(&call, 1, options.duration())
            })?;
            Ok(number(1e3 / rates[0]))
        };
        table.row(label, || MEBIBYTES.into_iter().map(millis).collect());
    }
}

/// Has an answer of so many mebibytes kept, and gives the call that asks `query` of it.
fn read_answer(client: &mut Client, size: usize, mut query: Value) -> Result<Call> {
    let rows = size * ROWS_IN_A_MEBIBYTE;
    client.once(&report(rows, "_partial"))?;
    query["answer"] = client.result()?["structuredContent"]["_partial"]["answer"].take();
    Ok(Call::tool(
        ERA,
        "read_answer",
        query,
        &format!(r#"\"of\":{rows}"#),
    ))
}
