//! The framework through its public interface: in memory, and through real processes.

/// A server of the tools in the calling module. Every module's tools are linked into this program.
macro_rules! here {
    () => {
        toolguide::server!().within(module_path!())
    };
}

mod answers;
mod arguments;
mod budget;
mod catalog;
mod causes;
mod clashes;
mod confirm;
mod descriptions;
mod differential;
mod editions;
mod faults;
mod guide_first;
mod guides;
mod headers;
mod hooks;
mod http;
mod http_limits;
mod look_alikes;
mod meaning;
mod methods;
mod oauth;
mod on_demand;
mod oracle;
mod output_schemas;
mod portability;
mod process;
mod prompts;
mod resources;
mod results;
mod sample;
mod schemas;
mod serde_traps;
mod stdio;
mod unparsed;
mod users;
mod ways;
mod wire;
mod wrap;
mod zoo;

use serde_json::Value;
use toolguide::Server;
use toolguide::testing::Client;

/// Set while one test runs the others again, to show that a runner's call is the same call.
const THROUGH_RUNNERS: &str = "SUITE_THROUGH_RUNNERS";

fn client(server: Server) -> Client {
    match std::env::var_os(THROUGH_RUNNERS) {
        Some(_) => Client::new(server.on_demand()).unwrap().through_runners(),
        None => Client::new(server).unwrap(),
    }
}

/// One tool as `tools/list` serves it.
async fn served(client: &Client, name: &str) -> Value {
    let tools = client.tools().await.unwrap();
    serde_json::to_value(tools.iter().find(|tool| tool.name == name).expect(name)).unwrap()
}

async fn names(client: &Client) -> Vec<String> {
    client
        .tools()
        .await
        .unwrap()
        .iter()
        .map(|tool| tool.name.to_string())
        .collect()
}

/// Why `server` does not start.
fn refusal(server: Server) -> String {
    format!("{:?}", server.into_handler().unwrap_err())
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
