//! Editions, hidden tools and hooks.

use std::sync::{Arc, Mutex};

use rmcp::ErrorData;
use serde_json::json;
use toolguide::{Context, Server, mcp_tool};

use crate::{assert_says, client, names, refusal};

toolguide::topic! {
    const PURGING = { name: "purging", summary: "What is purged.", guide: "Everything." };
}

/// Reads. <<GUIDE>> Harmless.
#[mcp_tool(read_only, tags = ["core"])]
fn read() {}

/// Purges.
#[mcp_tool(tags = ["admin", "core"], topics = [PURGING])]
fn purge_all() {}

#[derive(Clone)]
struct User(&'static str);

/// Names the caller.
#[mcp_tool]
fn whoami(context: Context) -> &'static str {
    context
        .extensions()
        .get::<User>()
        .map_or("nobody", |user| user.0)
}

mod lite {
    /// The lite twin.
    #[toolguide::mcp_tool(tags = ["lite"])]
    fn read() -> &'static str {
        "lite"
    }
}

fn full() -> Server {
    here!().without_tags(["lite"])
}

#[tokio::test]
async fn selectors_choose_the_tools() {
    for (server, expected) in [
        (
            full(),
            &["get_tool_guide", "purge_all", "read", "whoami"][..],
        ),
        (
            full().with_tags(["core"]).without_tags(["admin"]),
            &["get_tool_guide", "read"],
        ),
        (full().without_tools(["read", "purge_all"]), &["whoami"]),
        (full().read_only(), &["get_tool_guide", "read"]),
    ] {
        assert_eq!(names(&client(server)).await, expected);
    }
}

#[tokio::test]
async fn two_editions_may_each_have_a_tool_of_one_name() {
    let lite = client(toolguide::server!().within("suite::editions::lite"));
    assert_eq!(lite.call("read", json!({})).await.unwrap().text(), "lite");
    assert_says(&refusal(here!()), &["have one name"]);
}

#[test]
fn a_selector_that_matches_nothing_is_an_error() {
    let server = full()
        .with_tags(["core", "admn"])
        .without_tools(["reed"])
        .within("suite::edition");
    assert_says(
        &refusal(server),
        &[
            "`with_tags` names `admn`, which matches no tool. Did you mean `admin`?",
            "`without_tools` names `reed`",
            "`within` names `suite::edition`",
        ],
    );
    assert_says(
        &refusal(full().with_tags(["admin"]).read_only()),
        &["leaves out every tool"],
    );
}

fn by_role() -> Server {
    full().visible_if(|tool, caller| {
        !tool.has_tag("admin") || caller.extensions().get::<User>().is_some()
    })
}

#[tokio::test]
async fn a_hidden_tool_leaks_nowhere() {
    for client in [client(by_role()), client(full().without_tags(["admin"]))] {
        let guide = async |arguments| {
            client
                .call("get_tool_guide", arguments)
                .await
                .unwrap()
                .json()
        };
        assert_eq!(names(&client).await, ["get_tool_guide", "read", "whoami"]);
        assert_eq!(
            guide(json!({})).await,
            json!({ "tools_with_guides": ["read"], "topics": [] })
        );
        let unknown = json!({
            "tools": [], "topics": [], "unknown_tools": ["purge_all"], "unknown_topics": ["purging"], "available_topics": [],
        });
        assert_eq!(
            guide(json!({ "tools": ["purge_all"], "topics": ["purging"] })).await,
            unknown
        );
        for name in ["purge_all", "purge_al"] {
            assert_eq!(
                client.call(name, json!({})).await.unwrap_err().message,
                format!("Unknown tool `{name}`.")
            );
        }
    }
    let admin = client(by_role()).with_extension(User("root"));
    assert!(!admin.call("purge_all", json!({})).await.unwrap().is_error());
}

#[tokio::test]
async fn the_guide_tool_is_hidden_with_the_last_guide() {
    let client = client(full().visible_if(|tool, _| tool.name() == "whoami"));
    assert_eq!(names(&client).await, ["whoami"]);
    assert!(client.call("get_tool_guide", json!({})).await.is_err());
}

#[tokio::test]
async fn hooks_nest_in_order_and_can_refuse_or_attach() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let outer = log.clone();
    let server = full()
        .around(move |call| {
            let (log, name) = (outer.clone(), call.tool().name().to_owned());
            async move {
                let outcome = call.run().await;
                log.lock().unwrap().push((name, outcome.is_ok()));
                outcome
            }
        })
        .around(|mut call| async move {
            if call.tool().has_tag("admin") {
                return Err(ErrorData::invalid_request("admins only", None));
            }
            call.extensions_mut().insert(User("sam"));
            call.run().await
        });
    let client = client(server);
    assert_eq!(
        client.call("whoami", json!({})).await.unwrap().text(),
        "sam"
    );
    assert_eq!(
        client
            .call("purge_all", json!({}))
            .await
            .unwrap_err()
            .message,
        "admins only"
    );
    assert_eq!(
        *log.lock().unwrap(),
        [("whoami".into(), true), ("purge_all".into(), false)]
    );
}
