use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolguide::mcp_tool;
use toolguide::testing::Client;

use crate::{client, served};

macro_rules! tenfold {
    ($text:expr) => {
        concat!(
            $text, $text, $text, $text, $text, $text, $text, $text, $text, $text
        )
    };
}

macro_rules! thousand_times {
    ($text:expr) => {
        tenfold!(tenfold!(tenfold!($text)))
    };
}

toolguide::topic! {
    const SMALL = { name: "small", summary: "A small topic.", guide: "Little to say." };
    const LARGE = { name: "large", summary: "A large topic.", guide: thousand_times!("éééééééééé") };
}

#[mcp_tool(description = "A. <<GUIDE>> Guide of a.", topics = [SMALL, SMALL])]
fn slow_a() {}

#[mcp_tool(description = "B. <<GUIDE>> Guide of b.", topics = [SMALL])]
fn b() {}

#[mcp_tool(description = "Plain.")]
fn plain() {}

#[mcp_tool(description = concat!("At the cap. <<GUIDE>>", thousand_times!("éééééééééééééé")), topics = [LARGE])]
fn at_cap() {}

#[mcp_tool(description = concat!("Long. <<GUIDE>>", thousand_times!("ééééééééééééé")))]
fn long() {}

#[mcp_tool(description = concat!("Longer. <<GUIDE>>", thousand_times!("ééééééééééééééé")), topics = [SMALL])]
fn longer() {}

async fn ask(client: &Client, arguments: Value) -> Value {
    let reply = client.call("get_tool_guide", arguments).await.unwrap();
    assert!(
        !reply.is_error() && reply.0.content.len() == 1 && reply.0.structured_content.is_none()
    );
    reply.json()
}

#[tokio::test]
async fn the_guide_tool_is_read_only_and_always_loaded() {
    let tool = served(&client(here!()), "get_tool_guide").await;
    assert_eq!(tool["annotations"], json!({ "readOnlyHint": true }));
    assert_eq!(tool["_meta"], json!({ "anthropic/alwaysLoad": true }));
    assert_eq!(tool["inputSchema"].get("required"), None);
}

#[tokio::test]
async fn no_names_give_the_index() {
    let expected = json!({
        "tools_with_guides": ["at_cap", "b", "long", "longer", "slow_a"],
        "topics": [{ "name": "large", "summary": "A large topic." }, { "name": "small", "summary": "A small topic." }],
    });
    for arguments in [json!({}), json!({ "tools": [], "topics": null })] {
        assert_eq!(ask(&client(here!()), arguments).await, expected);
    }
}

#[tokio::test]
async fn names_are_read_once_in_the_order_asked() {
    let tools = json!([
        " SLOW_A ",
        "b",
        "mcp__db__slow_a",
        "plain",
        "nope",
        "NOPE",
        "x".repeat(500)
    ]);
    let answer = ask(
        &client(here!()),
        json!({ "tools": tools, "topics": ["Small", "none"] }),
    )
    .await;
    let expected = json!({
        "tools": [{ "name": "slow_a", "guide": "Guide of a." }, { "name": "b", "guide": "Guide of b." }],
        "topics": [{ "name": "small", "guide": "Little to say." }],
        "no_separate_guide": ["plain"],
        "unknown_tools": ["nope", "x".repeat(128)],
        "unknown_topics": ["none"],
        "available_topics": ["large", "small"],
    });
    assert_eq!(answer, expected);
}

#[tokio::test]
async fn a_prefix_is_dropped_only_when_a_client_would_add_it() {
    let client = client(here!());
    for name in [
        "mcp__db__b",
        "db.b",
        "db:b",
        "db/b",
        "mcp_db_b",
        "framework-tests_b",
    ] {
        assert_eq!(
            ask(&client, json!({ "tools": [name] })).await["tools"][0]["name"],
            "b",
            "{name}"
        );
    }
    for name in ["delete_b", "web", "éb"] {
        assert_eq!(
            ask(&client, json!({ "tools": [name] })).await["unknown_tools"],
            json!([name])
        );
    }
}

#[tokio::test]
async fn names_past_fifty_are_counted() {
    let mut tools = vec!["plain"; 50];
    tools.extend(["b", "b"]);
    let answer = ask(
        &client(here!()),
        json!({ "tools": tools, "topics": vec!["small"; 51] }),
    )
    .await;
    assert_eq!(
        (&answer["names_not_read"], &answer["tools"]),
        (&json!(3), &json!([]))
    );
}

#[tokio::test]
async fn following_deferred_reaches_every_guide() {
    let client = client(here!());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut deferrals = 0;
    for _ in 0..60 {
        let (tools, topics) = (rng.usize(1..=5), rng.usize(..=2));
        let mut tools = rng.choose_multiple(["slow_a", "b", "at_cap", "long", "longer"], tools);
        rng.shuffle(&mut tools);
        let topics = rng.choose_multiple(["small", "large"], topics);
        let mut wanted: BTreeSet<_> = tools
            .iter()
            .chain(&topics)
            .map(|name| name.to_string())
            .collect();

        let mut request = json!({ "tools": tools, "topics": topics });
        while !request.is_null() {
            let answer = ask(&client, request).await;
            let guides = ["tools", "topics"]
                .iter()
                .flat_map(|key| answer[key].as_array().unwrap());
            let sizes = guides
                .clone()
                .map(|guide| guide["guide"].as_str().unwrap().chars().count());
            assert!(
                sizes.clone().all(|size| size < 20 || size % 1_000 == 0),
                "a guide was cut"
            );
            assert!(sizes.sum::<usize>() <= 24_000);
            let read = guides.filter(|guide| wanted.remove(guide["name"].as_str().unwrap()));
            assert!(read.count() > 0, "no progress");
            request = answer["deferred"].clone();
            deferrals += usize::from(!request.is_null());
        }
        assert_eq!(wanted, BTreeSet::new());
    }
    assert!(deferrals > 20);
}
