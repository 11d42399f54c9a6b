//! Whether toolguide's memory stays bounded: a long run, floods and an oversized message.

use std::io::Write;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era, Until};
use crate::contender::Contender;
use crate::options::Options;
use crate::project;
use crate::table::{Table, number, verdict};

const ERA: Era = Era::Session;
pub const CAP_MEBIBYTES: usize = 256;
/// The size of the oversized message, and the most that a flood offers.
const GIBIBYTE: usize = 1 << 30;
const SAMPLES: u64 = 10;

/// What happened, and whether it is what should.
type Outcome = Result<(String, bool)>;

pub fn run(options: &Options) {
    let size = options.sizes[0];
    let note = format!(
        "toolguide with {size} tools, under a cap of {CAP_MEBIBYTES} MiB (`RLIMIT_DATA`). \
         After each case the next call must work."
    );
    let columns = ["Outcome", "Peak MiB", "Seconds", "Target"];
    let mut table = Table::new(options, "Soak", &note, &columns);
    let echo = Call::echo(ERA, "echo");
    let text = "x".repeat(1 << 20);
    let large = Call::tool(ERA, "echo", json!({"text": text}), r#""text":"xxxx"#);
    let padding = Call::tool(ERA, "pad", json!({"bytes": 4_000_000}), r#""text":"xxxx"#);
    let numbers = Call::tool(ERA, "echo", json!({"text": vec![0; 240_000]}), "").refused();

    for channel in Channel::BOTH {
        let mut row = |case: &str, target: &str, run: &dyn Fn(&mut Client) -> Outcome| {
            table.row(&format!("{case}, {channel}"), || {
                let mut client = Client::spawn(capped(size)?, channel, ERA)?;
                let start = Instant::now();
                let (outcome, met) = run(&mut client)?;
                let seconds = number(start.elapsed().as_secs_f64());
                client.once(&echo)?;
                let peak = number(client.process.peak_mebibytes()?);
                let target = format!("{target}: {}", verdict(met));
                Ok(vec![outcome, peak, seconds, target])
            });
        };
        let calls = options.soak_calls;
        let label = format!("{} calls", number(calls as f64));
        row(&label, "grows under 1 MiB", &|c| long_run(c, &echo, calls));
        row("flood of small calls", "held back", &|c| flood(c, &echo));
        row("flood of 1 MiB calls", "held back", &|c| flood(c, &large));
        row("250 unread results of 4 MB", "answered", &|c| {
            burst(c, &padding, 250)
        });
        row("60 calls of 240,000 values", "answered", &|c| {
            burst(c, &numbers, 60)
        });
        row("1 GiB message", "refused", &oversized);
    }
    super::floods::run(options);
}

/// toolguide's server, under the memory cap.
pub fn capped(size: usize) -> Result<Command> {
    let mut capped = Command::new("prlimit");
    capped.arg(format!("--data={}", CAP_MEBIBYTES << 20));
    capped.arg(project::server(Contender::Toolguide, size)?.path);
    Ok(capped)
}

fn long_run(client: &mut Client, call: &Call, calls: u64) -> Outcome {
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        client.load(call, 64, Until::Calls(calls.div_ceil(SAMPLES)))?;
        samples.push(client.process.resident_mebibytes()?);
    }
    let is_flat = samples.iter().all(|sample| sample - samples[0] < 1.0);
    let samples = Vec::from_iter(samples.into_iter().map(number)).join(", ");
    Ok((format!("resident MiB at each tenth: {samples}"), is_flat))
}

/// Writes without reading until the server stops taking calls, then collects every answer.
fn flood(client: &mut Client, call: &Call) -> Outcome {
    let most = (GIBIBYTE / call.request.len()) as u64;
    let (sent, stop) = (AtomicU64::new(0), AtomicBool::new(false));
    let (requests, answers) = (&mut client.requests, &mut client.answers);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let mut line = Vec::new();
            while !stop.load(SeqCst) && sent.load(SeqCst) < most {
                line.clear();
                // Past the serials of the calls before and after.
                call.render(100 + sent.fetch_add(1, SeqCst), &mut line);
                requests.write_all(&line)?;
            }
            anyhow::Ok(())
        });
        let mut offered = u64::MAX;
        while offered != sent.load(SeqCst) {
            offered = sent.load(SeqCst);
            thread::sleep(Duration::from_secs(1));
        }
        stop.store(true, SeqCst);
        let mut answered = 0;
        while !writer.is_finished() || answered < sent.load(SeqCst) {
            if answered < sent.load(SeqCst) {
                call.check(answers.line()?)?;
                answered += 1;
            }
        }
        writer.join().expect("the writer does not panic")?;
        let outcome = format!("blocked at call {offered}; all were answered once read");
        Ok((outcome, offered < most))
    })
}

/// Sends `count` calls, and reads their answers only after a pause.
fn burst(client: &mut Client, call: &Call, count: u64) -> Outcome {
    let mut batch = Vec::new();
    (0..count).for_each(|serial| call.render(100 + serial, &mut batch));
    let (requests, answers) = (&mut client.requests, &mut client.answers);
    thread::scope(|scope| {
        scope.spawn(|| requests.write_all(&batch));
        thread::sleep(Duration::from_secs(2));
        for _ in 0..count {
            call.check(answers.line()?)?;
        }
        Ok(("all were answered once read".into(), true))
    })
}

fn oversized(client: &mut Client) -> Outcome {
    let call = Call::tool(ERA, "echo", json!({"text": "@"}), "limit").refused();
    let request = str::from_utf8(&call.request)?;
    let (start, end) = request.split_once('@').expect("the text is in it");
    client.requests.write_all(start.as_bytes())?;
    let piece = vec![b'x'; 1 << 20];
    for _ in 0..GIBIBYTE / piece.len() {
        client.requests.write_all(&piece)?;
    }
    client.requests.write_all(end.as_bytes())?;
    let serial = call.check(client.answers.line()?)?;
    ensure!(serial == 0, "the refusal has another id");
    Ok(("an error that names the limit".into(), true))
}
