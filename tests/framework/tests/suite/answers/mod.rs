//! Answer limits: first parts, `read_answer`, and where answers are kept.

mod filling;
mod first_parts;
mod generated;
mod loose_queries;
mod owners;
mod queries;
mod rebuilding;
#[cfg(feature = "redis")]
mod redis;
mod refused_calls;
mod schemas;
mod sizes;
mod stores;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::{Value, json};
use toolguide::testing::{Client, Reply};
use toolguide::{Json, Server, mcp_tool};

const LIMIT: usize = 4_096;

#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tasks {
    #[schemars(length(min = 100))]
    tasks: Vec<Task>,
    count: usize,
    cursor: String,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Task {
    id: usize,
    /// What is to be done.
    title: String,
    done: bool,
    owner: Owner,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Owner {
    name: &'static str,
}

fn tasks(count: usize) -> Tasks {
    let task = |id| Task {
        id,
        title: format!("Task {id}"),
        done: id % 5 == 0,
        owner: Owner {
            name: ["Ada", "Grace"][id % 2],
        },
    };
    Tasks {
        tasks: (0..count).map(task).collect(),
        count,
        cursor: "next-page".into(),
    }
}

/// The tools that every test here has.
mod tools {
    use super::*;

    /// Lists tasks.
    #[mcp_tool(read_only, tags = ["tasks"])]
    async fn list_tasks(#[arg(default = 500)] count: usize) -> Json<Tasks> {
        Json(tasks(count))
    }

    /// Returns its text.
    #[mcp_tool(read_only)]
    async fn say(text: String) -> String {
        text
    }

    /// Returns its text, as a log.
    #[mcp_tool(newest_last, scopes = ["log"])]
    async fn append(text: String) -> String {
        text
    }

    pub fn unlimited() -> Server {
        here!()
    }
}

fn limited() -> Server {
    tools::unlimited().answer_limit(LIMIT)
}

/// A wrapped handler with this output schema, whose one tool answers with what it is sent.
struct Mirror(Option<Value>);

impl ServerHandler for Mirror {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = json!({ "name": "mirror", "inputSchema": {}, "outputSchema": self.0 });
        Ok(ListToolsResult::with_all_items(vec![wire(tool)]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match json!(call.arguments) {
            error if error.get("code").is_some() => Err(wire(error)),
            result => Ok(wire::<CallToolResult>(result).into()),
        }
    }
}

fn wire<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

async fn call(client: &Client, tool: &str, arguments: Value) -> Reply {
    client.call(tool, arguments).await.unwrap()
}

async fn say(client: &Client, text: impl ToString) -> Reply {
    call(client, "say", json!({ "text": text.to_string() })).await
}

/// The `_partial` that leads `text`.
#[track_caller]
fn notice(text: &str) -> Value {
    assert!(text.starts_with(r#"{"_partial":"#), "{text:.200}");
    text.lines().next().unwrap().parse::<Value>().unwrap()["_partial"].take()
}

/// Asks `query` of the answer that `first` is the first part of.
async fn read(client: &Client, first: &Reply, mut query: Value) -> Reply {
    query["answer"] = notice(&first.text())["answer"].take();
    call(client, "read_answer", query).await
}

async fn page(client: &Client, first: &Reply, query: Value) -> Value {
    let reply = read(client, first, query.clone()).await;
    assert!(!reply.is_error(), "{query}: {}", reply.text());
    reply.json()
}

async fn refusal(client: &Client, first: &Reply, query: Value) -> String {
    let reply = read(client, first, query.clone()).await;
    assert!(reply.is_error(), "{query}: {}", reply.text());
    reply.text()
}
