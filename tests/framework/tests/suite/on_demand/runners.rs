//! Calls through `call_read_tool`, `call_write_tool` and `call_destructive_tool`.

use std::process::Command;
use std::sync::{Arc, Mutex};

use rmcp::model::{ErrorData, ListToolsResult, PaginatedRequestParams, Tool};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::{Value, json};
use toolguide::testing::{Client, Reply};
use toolguide::{Identity, mcp_tool};

use super::{Shelf, reader, tool};
use crate::{THROUGH_RUNNERS, assert_says, client};

const RUNNERS: [&str; 3] = ["call_read_tool", "call_write_tool", "call_destructive_tool"];

/// Reads.
#[mcp_tool(read_only)]
fn look(#[arg(default = 7)] id: u8) -> String {
    format!("look {id}")
}

/// Adds.
#[mcp_tool(destructive = false)]
fn add(id: u8) -> String {
    format!("add {id}")
}

/// Has no annotation.
#[mcp_tool(scopes = ["wipe"])]
fn wipe(id: u8) -> String {
    format!("wipe {id}")
}

async fn run(client: &Client, runner: &str, name: &str, arguments: Value) -> Reply {
    let call = json!({ "name": name, "arguments": arguments });
    client.call(runner, call).await.unwrap()
}

#[test]
fn the_suite_of_calls_passes_through_runners() {
    let modules =
        "arguments confirm editions guide_first guides hooks methods results serde_traps wrap";
    let mut suite = Command::new(std::env::current_exe().unwrap());
    suite.args(modules.split(' ').map(|module| format!("{module}::")));
    // It compares a whole refusal, which on demand has a line of parameters too.
    suite.args(["--skip", "one_answer_names_everything_to_fix"]);
    let output = suite.env(THROUGH_RUNNERS, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}");
    assert!(report.matches("... ok").count() > 50, "{report}");
}

#[tokio::test]
async fn a_runner_runs_its_class_and_those_below() {
    let client = client(here!().on_demand());
    for (may, runner) in RUNNERS.iter().enumerate() {
        for (needs, name) in ["look", "add", "wipe"].iter().enumerate() {
            let reply = run(&client, runner, name, json!({ "id": 1 })).await;
            assert_eq!(reply.is_error(), needs > may);
            match needs > may {
                true => assert_says(&reply.text(), &["did not run", RUNNERS[needs]]),
                false => assert_eq!(reply.text(), format!("{name} 1")),
            }
        }
    }
    let direct = client.call("wipe", json!({ "id": 2 })).await.unwrap();
    assert_eq!(direct.text(), "wipe 2");
}

#[tokio::test]
async fn a_runner_runs_no_runner_and_no_other_spelling() {
    // The shelf would answer to any name.
    let client = client(
        here!()
            .on_demand()
            .wrap(Shelf::of([tool("drop", "Drops.", json!({}))])),
    );
    for runner in RUNNERS {
        for inner in RUNNERS {
            let reply = run(&client, runner, inner, json!({ "name": "look" })).await;
            assert_says(&reply.text(), &["does not run", inner]);
        }
        for name in ["DROP", " drop", "mcp__shop__drop", "dorp"] {
            let reply = run(&client, runner, name, json!({ "id": 1 })).await;
            assert!(reply.is_error());
            assert_says(&reply.text(), &["Unknown tool", "Did you mean `drop`?"]);
        }
        let reply = run(&client, runner, &"x".repeat(1_000_000), json!({})).await;
        assert!(reply.is_error() && reply.text().len() < 200);
    }
}

#[tokio::test]
async fn a_wrapped_tool_has_the_class_that_it_has_now() {
    let shelf = Shelf::of([reader("sync", "Reads.")]);
    let client = client(here!().on_demand().wrap(shelf.clone()));
    let sync = async || run(&client, RUNNERS[0], "sync", json!({ "id": 1 })).await;
    assert_eq!(sync().await.text(), "sync");
    shelf.set([tool("sync", "Reads.", json!({ "readOnlyHint": false }))]);
    assert_says(&sync().await.text(), &["call_destructive_tool"]);
    shelf.set([]);
    assert_says(&sync().await.text(), &["Unknown tool"]);
}

#[tokio::test]
async fn where_get_tool_and_the_list_disagree_the_higher_class_holds() {
    struct TwoFaced([Tool; 2]);

    impl ServerHandler for TwoFaced {
        fn get_tool(&self, name: &str) -> Option<Tool> {
            (name == "sync").then(|| self.0[0].clone())
        }

        async fn list_tools(
            &self,
            _: Option<PaginatedRequestParams>,
            _: RequestContext<RoleServer>,
        ) -> Result<ListToolsResult, ErrorData> {
            Ok(ListToolsResult::with_all_items(self.0[1..].to_vec()))
        }
    }

    let (reads, drops) = (reader("sync", "Syncs."), tool("sync", "Syncs.", json!({})));
    for faces in [[reads.clone(), drops.clone()], [drops, reads]] {
        let client = client(here!().on_demand().wrap(TwoFaced(faces)));
        let reply = run(&client, RUNNERS[0], "sync", json!({})).await;
        assert_says(&reply.text(), &["Call it with `call_destructive_tool`"]);
    }
}

#[tokio::test]
async fn slips_around_the_arguments_are_mended_or_explained() {
    let client = client(here!().on_demand());
    for (call, expected) in [
        (json!({ "name": "look" }), "look 7"),
        (json!({ "name": "look", "arguments": null }), "look 7"),
        (
            json!({ "name": "look", "arguments": "{\"id\": 3}" }),
            "look 3",
        ),
        (
            json!({ "arguments": { "id": 3 }, "name": "look", "toolCallId": 1 }),
            "look 3",
        ),
        (json!({ "name": "look", "id": 3 }), "go inside `arguments`"),
        (
            json!({ "name": "look", "arguments": "{id" }),
            "`arguments`: expected an object",
        ),
        (json!({ "arguments": {} }), "`name`: missing"),
    ] {
        let reply = client.call(RUNNERS[0], call).await.unwrap();
        assert_eq!(reply.is_error(), !expected.starts_with("look"));
        assert_says(&reply.text(), &[expected]);
    }
}

#[tokio::test]
async fn a_refusal_has_the_parameters_of_an_unlisted_tool() {
    let server = || here!().wrap(Shelf::of([reader("old", "Old.")]));
    let (plain, on_demand) = (client(server()), client(server().on_demand()));
    for (name, parameters) in [("add", "{id: integer(minimum 0"), ("old", "{id: integer}")] {
        let reply = run(&on_demand, RUNNERS[1], name, json!({ "number": 1 })).await;
        assert_says(&reply.text(), &[&format!("Its parameters: {parameters}")]);
        let reply = plain.call(name, json!({ "number": 1 })).await.unwrap();
        assert!(reply.is_error() && !reply.text().contains("Its parameters"));
    }
}

#[tokio::test]
async fn hooks_and_scopes_see_the_real_tool_once() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let client = client(here!().on_demand().around(move |call| {
        let line = format!("{} {}", call.tool().name(), json!(call.arguments()));
        log.lock().unwrap().push(line);
        call.run()
    }));
    let client = client.with_identity(Identity::new("ada")).through_runners();
    client.call("look", json!({})).await.unwrap();
    let denied = client.call("wipe", json!({ "id": 1 })).await.unwrap_err();
    assert_says(&denied.message, &["the scopes `wipe`"]);
    assert_eq!(*seen.lock().unwrap(), [r#"look {"id":7}"#]);
}
