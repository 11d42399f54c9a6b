//! Servers whose tools are searched, and called through runners.

mod list;
mod runners;
mod search;
mod served;

use std::sync::{Arc, Mutex};

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::{Value, json};
use toolguide::testing::Client;

/// A handler whose list can change. A tool answers with its name, unless it gets no `id`.
#[derive(Clone, Default)]
struct Shelf(Arc<Mutex<Vec<Tool>>>);

impl Shelf {
    fn of(tools: impl IntoIterator<Item = Tool>) -> Self {
        let shelf = Self::default();
        shelf.set(tools);
        shelf
    }

    fn set(&self, tools: impl IntoIterator<Item = Tool>) {
        *self.0.lock().unwrap() = tools.into_iter().collect();
    }
}

impl ServerHandler for Shelf {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.lock().unwrap().clone();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match call.arguments.unwrap_or_default().contains_key("id") {
            true => CallToolResult::success(vec![ContentBlock::text(call.name)]),
            false => CallToolResult::error(vec![ContentBlock::text("Bad call.")]),
        };
        Ok(result.into())
    }
}

fn tool(name: &str, description: &str, annotations: Value) -> Tool {
    let properties = json!({ "id": { "type": "integer" } });
    let schema = json!({ "type": "object", "properties": properties, "required": ["id"] });
    let tool = json!({
        "name": name, "description": description, "inputSchema": schema, "annotations": annotations,
    });
    serde_json::from_value(tool).unwrap()
}

fn reader(name: &str, description: &str) -> Tool {
    tool(name, description, json!({ "readOnlyHint": true }))
}

async fn find(client: &Client, arguments: Value) -> Value {
    let reply = client.call("find_tools", arguments).await.unwrap();
    assert!(!reply.is_error(), "{}", reply.text());
    assert!(reply.0.content.len() == 1 && reply.0.structured_content.is_none());
    reply.json()
}

/// The names that `query` finds, in order.
async fn found(client: &Client, query: &str) -> Vec<String> {
    let answer = find(client, json!({ "query": query })).await;
    let tools = answer["tools"].as_array().unwrap().iter();
    let names = tools.map(|tool| tool["name"].as_str().unwrap().to_owned());
    names.collect()
}
