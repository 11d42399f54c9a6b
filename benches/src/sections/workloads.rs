//! Calls other than `echo`, and the budget check, at a usual size and at ten times that.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era};
use crate::compare::{Comparison, Peer, Target};
use crate::contender::Contender;
use crate::options::Options;
use crate::table::{Table, number, verdict};
use crate::{launch, project, prose};

const ERA: Era = Era::Session;

struct Workload {
    name: &'static str,
    in_flight: u64,
    /// Whether the peers can do it at all.
    has_peers: bool,
    /// The size in words, and the call, at a scale of 1 or 10.
    at: fn(usize) -> (String, Call),
}

#[rustfmt::skip]
const WORKLOADS: [Workload; 7] = [
    Workload { name: "five parameters", in_flight: 64, has_peers: true, at: five_parameters },
    Workload { name: "nested arguments", in_flight: 8, has_peers: true, at: nested },
    Workload { name: "coerced arguments", in_flight: 8, has_peers: false, at: coerced },
    Workload { name: "refused call", in_flight: 8, has_peers: true, at: refused },
    Workload { name: "large argument", in_flight: 1, has_peers: true, at: large_argument },
    Workload { name: "large Json result", in_flight: 1, has_peers: true, at: large_result },
    Workload { name: "get_tool_guide", in_flight: 64, has_peers: false, at: guides },
];

pub fn run(options: &Options) {
    let size = options.sizes[0];
    let note = format!(
        "Microseconds a call, over pipes, with {size} tools. The peers refuse arguments that need \
         coercion, and name only the first problem of a refused call."
    );
    let mut table = Comparison::new(options, "Other work", &note, &options.contenders);
    let target = Target::Faster(1.0, Peer::Best);
    let mut growth = Vec::new();
    for workload in WORKLOADS {
        let (name, in_flight) = (workload.name, workload.in_flight);
        let costs = [1, 10].map(|scale| {
            let (amount, call) = (workload.at)(scale);
            table.row(
                &format!("{name}, {amount}, {in_flight} in flight"),
                target,
                |contender| {
                    let runs = workload.has_peers || contender == Contender::Toolguide;
                    runs.then(|| project::server(contender, size)).transpose()
                },
                |binary| {
                    let mut client = Client::start(binary, Channel::Pipes, ERA)?;
                    Ok(1e6 / client.rate(&call, in_flight, options.duration())?)
                },
            )
        });
        growth.push((name, costs));
    }
    let costs = [size, size * 10].map(|size| {
        table.row(
            &format!("budget check, {size} tools, as a process"),
            target,
            |contender| {
                (contender == Contender::Toolguide)
                    .then(|| pin(size))
                    .transpose()
            },
            |check| Ok(check()? * 1e6),
        )
    });
    growth.push(("budget check", costs));

    let note = "toolguide's cost at ten times the input, over its usual cost.";
    let mut table = Table::new(options, "Growth", note, &["Target", "Ratio"]);
    for (name, costs) in growth {
        if let [Some(usual), Some(tenfold)] = costs {
            let ratio = tenfold / usual;
            let judged = format!("{} {}", number(ratio), verdict(ratio <= 10.0));
            table.row(name, || Ok(vec!["≤ 10".into(), judged]));
        }
    }
}

/// Writes a fresh budget file, and returns what times a check against it.
fn pin(size: usize) -> Result<impl Fn() -> Result<f64>> {
    let server = project::server(Contender::Toolguide, size)?.path;
    let file = project::folder("scratch")?.join("mcp-budget.txt");
    let _ = fs::remove_file(&file);
    let check = move || {
        let line = [server.as_os_str(), "budget".as_ref(), file.as_os_str()];
        Ok(launch::run(&line, 0, "")?.seconds)
    };
    check().map(|_| check)
}

fn five_parameters(scale: usize) -> (String, Call) {
    let tool = &prose::tools(1)[0];
    let text = "north-eu-1".repeat(scale);
    let arguments = json!({
        &tool.target: text, &tool.filter: text, "limit": 5, &tool.flag: true, "detail": "full",
    });
    let result = format!("{} 0: {text} Some({text:?}) 5 Some(true) Full", tool.name);
    let call = Call::text(ERA, &tool.name, arguments, &result);
    (format!("strings of {}", text.len()), call)
}

fn order(scale: usize, quantity: Value, gift: Value) -> Value {
    let line = |index| json!({"sku": format!("A-{index}"), "quantity": quantity, "gift": gift});
    json!({"order": {"customer": "Ada", "lines": Vec::from_iter((0..scale * 10).map(line))}})
}

fn placed(scale: usize, arguments: Value) -> (String, Call) {
    let result = format!("Ada: {} gifts", scale * 20);
    let call = Call::text(ERA, "place_order", arguments, &result);
    (format!("{} items", scale * 10), call)
}

fn nested(scale: usize) -> (String, Call) {
    placed(scale, order(scale, json!(2), json!(true)))
}

fn coerced(scale: usize) -> (String, Call) {
    placed(scale, order(scale, json!("2"), json!("true")))
}

fn refused(scale: usize) -> (String, Call) {
    let arguments = order(scale, json!("several"), json!(true));
    let call = Call::tool(ERA, "place_order", arguments, "several").refused();
    (format!("{} wrong items", scale * 10), call)
}

fn large_argument(scale: usize) -> (String, Call) {
    let mut text = "A line of a \"quoted\" file, as a model would send it.\n".repeat(scale << 15);
    text.truncate(scale << 20);
    let call = Call::text(
        ERA,
        "length",
        json!({"text": text}),
        &text.len().to_string(),
    );
    (format!("{scale} MiB"), call)
}

fn large_result(scale: usize) -> (String, Call) {
    let count = (scale << 20) / 128;
    let last_row = format!(r#""number":{}"#, 1_000_000 + count - 1);
    let call = Call::tool(ERA, "report", json!({"count": count}), &last_row);
    (format!("{scale} MiB"), call)
}

fn guides(scale: usize) -> (String, Call) {
    let tools = prose::tools(scale);
    let arguments = json!({"tools": Vec::from_iter(tools.iter().map(|tool| &tool.name))});
    let call = Call::tool(ERA, "get_tool_guide", arguments, &tools[scale - 1].guide);
    (format!("{scale} asked for"), call)
}
