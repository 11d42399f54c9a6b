//! What each edition lists.

use serde_json::{Value, json};

use crate::{Monitor, PROGRAM};

#[test]
fn the_full_edition_keeps_its_budget() {
    monitor::full().assert_budget("mcp-budget.txt");
}

#[test]
fn the_lite_edition_keeps_its_budget() {
    monitor::lite().assert_budget("mcp-budget-lite.txt");
}

#[test]
fn the_on_demand_edition_keeps_its_budget() {
    monitor::on_demand().assert_budget("mcp-budget-on-demand.txt");
}

#[tokio::test]
async fn the_on_demand_edition_finds_a_tool_and_runs_it() {
    let client = Monitor::start(&["--on-demand"]).await.client;
    let call = async |tool: &str, arguments: Value| -> Value {
        let params = json!({ "name": tool, "arguments": arguments });
        let result = client
            .call_tool(serde_json::from_value(params).unwrap())
            .await;
        let text = &result.unwrap().content[0].as_text().unwrap().text.clone();
        serde_json::from_str(text).expect(text)
    };
    let listed = client.list_all_tools().await.unwrap();
    let listed = Vec::from_iter(listed.iter().map(|tool| &*tool.name));
    assert_eq!(
        listed,
        [
            "call_read_tool",
            "find_tools",
            "get_tool_guide",
            "read_answer"
        ]
    );

    let query = json!({ "query": "which process holds the most memory" });
    let tool = call("find_tools", query).await["tools"][0].take();
    assert_eq!(tool["name"], "largest_processes");
    let inner = json!({ "name": tool["name"], "arguments": { "limit": 1 } });
    let answer = call(tool["call_with"].as_str().unwrap(), inner).await;
    assert_eq!(answer["processes"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn the_editions_are_in_lockstep() {
    let list = async |flags| {
        Monitor::start(flags)
            .await
            .client
            .list_all_tools()
            .await
            .unwrap()
    };
    let (full, lite) = (list(&[]).await, list(&["--lite"]).await);
    assert!(lite.len() < full.len());
    for tool in &lite {
        assert_eq!(full.iter().find(|twin| twin.name == tool.name), Some(tool));
    }
}

#[test]
fn an_unknown_flag_is_refused_by_name() {
    let output = std::process::Command::new(PROGRAM)
        .arg("--light")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--light"));
}
