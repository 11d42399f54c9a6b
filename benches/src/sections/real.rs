//! What real servers cost a model: in the first request, and over a whole task.

use anyhow::Result;

use crate::options::Options;
use crate::real::task::Conversation;
use crate::real::{LIMIT, Server, Way, api};
use crate::table::Table;

const WAYS: [Way; 5] = [
    Way::Rmcp,
    Way::Converted,
    Way::OnDemand,
    Way::FastMcp { has_limit: false },
    Way::FastMcp { has_limit: true },
];

pub fn run(options: &Options) -> Result<()> {
    let Some(path) = &options.servers else {
        eprintln!("`real` is skipped, since `--servers` names no file");
        return Ok(());
    };
    let (servers, api) = (Server::read_all(path)?, api::start()?);
    let open = |server: &Server, way, limit| {
        Conversation::open(server.start(way, limit, &api, &options.python)?)
    };
    let cell = |tokens: usize, rmcp: usize| {
        format!("{} ({:.3})", grouped(tokens), tokens as f64 / rmcp as f64)
    };

    let note = "Tokens of the instructions and of each tool's name, description and input schema, \
                and their share of rmcp's.";
    let columns = ["Tools", "rmcp", "Converted", "On demand", "FastMCP search"];
    let mut table = Table::new(options, "The first request", note, &columns);
    for server in &servers {
        table.row(
            &format!("{} at {}", server.repository, server.commit),
            || {
                let rmcp = open(server, Way::Rmcp, LIMIT)?;
                let mut cells = vec![rmcp.tools.to_string(), grouped(rmcp.tokens)];
                for &way in &WAYS[1..4] {
                    cells.push(cell(open(server, way, LIMIT)?.tokens, rmcp.tokens));
                }
                Ok(cells)
            },
        );
    }

    let note = "Tokens of the first request and of every call and answer, each counted once. \
                The calls are scripted, and no model is run.";
    let columns = [
        "rmcp",
        "Converted",
        "On demand, limited",
        "FastMCP search",
        "FastMCP search, limited",
    ];
    let mut table = Table::new(options, "Whole tasks", note, &columns);
    for server in &servers {
        for task in &server.tasks {
            let limit = task.limit.unwrap_or(LIMIT);
            let label = format!(
                "{}, {} tickets, limit {} KiB",
                server.repository,
                task.records,
                limit / 1024
            );
            table.row(&label, || {
                let (mut cells, mut rmcp) = (Vec::new(), None);
                for way in WAYS {
                    let mut conversation = open(server, way, limit)?;
                    let wrong = conversation.run(way, task)?;
                    let wrong = wrong
                        .map(|why| format!(", **wrong**: {why}"))
                        .unwrap_or_default();
                    let tokens = conversation.tokens;
                    cells.push(rmcp.map_or(grouped(tokens), |rmcp| cell(tokens, rmcp)) + &wrong);
                    rmcp.get_or_insert(tokens);
                }
                Ok(cells)
            });
        }
    }
    Ok(())
}

fn grouped(tokens: usize) -> String {
    crate::table::number(tokens as f64)
}
