//! The wrapped server as a real process, beside the same handler served by rmcp alone.

#[path = "../src/stockroom.rs"]
mod stockroom;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};

type Client = RunningService<RoleClient, ()>;

async fn wrapped() -> Client {
    let command = tokio::process::Command::new(env!("CARGO_BIN_EXE_wrap"));
    ().serve(TokioChildProcess::new(command).unwrap())
        .await
        .unwrap()
}

async fn plain() -> Client {
    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async {
        stockroom::Stockroom::default()
            .serve(far)
            .await
            .unwrap()
            .waiting()
            .await
    });
    ().serve(near).await.unwrap()
}

async fn call(client: &Client, tool: &'static str, arguments: &Value) -> CallToolResult {
    let arguments = arguments.as_object().unwrap().clone();
    let params = CallToolRequestParams::new(tool).with_arguments(arguments);
    client.call_tool(params).await.unwrap()
}

async fn definition(client: &Client, name: &str) -> Value {
    let tools = client.list_all_tools().await.unwrap();
    json!(tools.iter().find(|tool| tool.name == name).unwrap())
}

#[tokio::test]
async fn the_list_loses_only_what_follows_a_marker() {
    let (wrapped, plain) = (wrapped().await, plain().await);

    let mut expected = definition(&plain, "move_stock").await;
    expected["description"] = json!(
        "Records units in or out, and returns the new level. Calling twice counts twice. \
         Reading guide: get_tool_guide."
    );
    expected["inputSchema"]["properties"]["item"]["description"] = json!("The item's code.");
    assert_eq!(definition(&wrapped, "move_stock").await, expected);

    assert_eq!(
        definition(&wrapped, "count_items").await,
        definition(&plain, "count_items").await
    );
}

#[tokio::test]
async fn the_guides_have_the_rest() {
    let names = json!({ "tools": ["move_stock", "running_low", "count_items"] });
    let result = call(&wrapped().await, "get_tool_guide", &names).await;
    let answer: Value = serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
    let first = answer["tools"][0]["guide"].as_str().unwrap();
    assert!(first.starts_with("A new code starts at zero."), "{first}");
    assert!(
        first.contains("`item`: Codes that differ in letter case"),
        "{first}"
    );
    assert_eq!(
        answer["tools"][1]["guide"],
        "An item that has sold out stays, with zero units. Levels are lost on restart."
    );
    assert_eq!(answer["no_separate_guide"], json!(["count_items"]));
}

#[tokio::test]
async fn calls_and_instructions_are_what_they_were() {
    let (wrapped, plain) = (wrapped().await, plain().await);
    for (tool, arguments) in [
        ("move_stock", json!({ "item": "M4", "units": 7 })),
        ("move_stock", json!({ "item": "M4", "units": -8 })),
        ("move_stock", json!({ "item": "M4", "units": "many" })),
        ("running_low", json!({ "unknown": true })),
    ] {
        assert_eq!(
            call(&wrapped, tool, &arguments).await,
            call(&plain, tool, &arguments).await
        );
    }
    let low = call(&wrapped, "running_low", &json!({})).await;
    assert_eq!(
        low.structured_content,
        Some(json!({ "units": { "M4": 7 } }))
    );
    assert_eq!(
        wrapped.peer_info().unwrap().instructions.as_deref(),
        Some("Keeps the stock levels of one room.")
    );
}
