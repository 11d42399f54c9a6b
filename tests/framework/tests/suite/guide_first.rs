//! Guide text that comes unasked: in refusals, and before a `guide_first` tool runs.

use serde_json::{Value, json};
use toolguide::mcp_tool;
use toolguide::testing::Client;

use crate::{assert_says, client, refusal, served};

toolguide::topic! {
    const LOCKS = { name: "locks", summary: "Locks.", guide: "A lock lasts an hour." };
}

/// Migrates a table. <<GUIDE>> Back it up first.
#[mcp_tool(guide_first, topics = [LOCKS])]
fn migrate(table: String) -> String {
    format!("migrated {table}")
}

/// Takes any names. <<GUIDE>> They are kept.
#[mcp_tool(guide_first)]
fn label(#[arg(flatten)] labels: serde_json::Map<String, Value>) -> String {
    json!(labels).to_string()
}

/// Searches a log.
#[mcp_tool(read_only)]
fn search_log(
    /// The start. <<GUIDE>> Seconds since 1970.
    from: u32,
    /// The zone. <<GUIDE>> Such as Europe/Paris.
    from_zone: String,
) -> String {
    format!("{from} {from_zone}")
}

/// Cannot be served. <<GUIDE>> Its parameter's name is taken.
#[mcp_tool(guide_first, tags = ["clash"])]
fn clash(guide_key: String) -> String {
    guide_key
}

fn server() -> toolguide::Server {
    here!().without_tags(["clash"])
}

async fn refused(client: &Client, tool: &str, arguments: Value) -> String {
    let reply = client.call(tool, arguments).await.unwrap();
    assert!(reply.is_error(), "{}", reply.text());
    reply.text()
}

fn key_in(guide: &str) -> &str {
    guide.rsplit('"').nth(1).unwrap()
}

#[tokio::test]
async fn a_refusal_has_the_guide_text_of_the_parameters_at_fault() {
    let client = client(server());
    let text = refused(
        &client,
        "search_log",
        json!({ "from": "noon", "from_zone": "UTC" }),
    )
    .await;
    assert_says(&text, &["From its guide:\n- `from`: Seconds since 1970."]);
    assert!(!text.contains("Paris"), "{text}");
}

#[tokio::test]
async fn the_first_call_gets_the_guide_and_the_second_runs() {
    for server in [server(), server().full_descriptions()] {
        let client = client(server);
        let text = refused(&client, "migrate", json!({ "table": "users" })).await;
        assert_says(
            &text,
            &["did not run", "Back it up first.", "A lock lasts an hour."],
        );
        let arguments = json!({ "table": "users", "guide_key": key_in(&text) });
        let reply = client.call("migrate", arguments).await.unwrap();
        assert_eq!(reply.text(), "migrated users");
    }
}

#[tokio::test]
async fn only_the_guide_states_the_key() {
    let guide = client(server()).guide("migrate").await.unwrap().unwrap();
    let (client, key) = (client(server()), key_in(&guide));
    let listed = served(&client, "migrate").await;
    assert_eq!(
        listed["inputSchema"]["properties"]["guide_key"]["type"],
        "string"
    );
    assert!(!listed.to_string().contains(key));

    let arguments = json!({ "table": "users", "guide_key": key });
    assert!(!client.call("migrate", arguments).await.unwrap().is_error());
    for wrong in [json!(""), json!(null), json!([key]), json!(key)] {
        let text = refused(&client, "label", json!({ "guide_key": wrong })).await;
        assert_says(&text, &["They are kept."]);
    }
}

#[tokio::test]
async fn wrong_arguments_cost_no_further_call_and_the_tool_never_sees_the_key() {
    let client = client(server());
    let text = refused(&client, "migrate", json!({})).await;
    assert_says(&text, &["`table`: missing", "Back it up first."]);

    let text = refused(&client, "label", json!({})).await;
    let reply = client.call("label", json!({ "a": 1, "guide_key": key_in(&text) }));
    assert_eq!(reply.await.unwrap().text(), r#"{"a":1}"#);
}

#[test]
fn a_parameter_cannot_have_the_name_of_the_key() {
    let server = here!().with_tags(["clash"]);
    assert_says(&refusal(server), &["rename the parameter"]);
}
