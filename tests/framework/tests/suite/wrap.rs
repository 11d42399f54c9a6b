use std::sync::{Arc, Mutex};

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::task_manager::{TaskExit, TaskManager, TaskOptions};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use toolguide::mcp_tool;

use crate::{assert_says, client, names, refusal, served};

/// Is declared.
#[mcp_tool(read_only)]
fn ours() {}

/// Lists its tools one to a page, and has a prompt.
#[derive(Clone, Default)]
pub struct Old(Arc<Mutex<Vec<Tool>>>);

impl Old {
    pub fn with(self, name: &str, description: &str) -> Self {
        let tool =
            json!({ "name": name, "description": description, "inputSchema": schema("A count.") });
        self.0
            .lock()
            .unwrap()
            .push(serde_json::from_value(tool).unwrap());
        self
    }
}

fn schema(description: &str) -> Value {
    let n = json!({ "type": ["integer", "null"], "format": "uint32", "description": description });
    json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "properties": { "n": n } })
}

impl ServerHandler for Old {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_prompts()
            .build();
        ServerConfig::new(capabilities).with_instructions("Old advice.")
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let at = page
            .and_then(|page| page.cursor)
            .map_or(0, |cursor| cursor.parse().unwrap());
        let tools = self.0.lock().unwrap();
        let mut page =
            ListToolsResult::with_all_items(tools.get(at).cloned().into_iter().collect());
        page.next_cursor = (at + 1 < tools.len()).then(|| (at + 1).to_string());
        Ok(page)
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match self
            .0
            .lock()
            .unwrap()
            .iter()
            .any(|tool| tool.name == call.name)
        {
            true => Ok(CallToolResult::structured(json!(call.arguments)).into()),
            false => Err(ErrorData::invalid_params("tool not found", None)),
        }
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![Prompt::new(
            "greet",
            None::<String>,
            None,
        )]))
    }
}

fn old() -> Old {
    Old::default()
        .with("split", "Head. <<GUIDE>> Guide.")
        .with("legacy", "Whole.")
}

#[tokio::test]
async fn markers_are_split_and_schemas_and_arguments_are_untouched() {
    let client = client(here!().wrap(old()));
    assert_eq!(
        names(&client).await,
        ["get_tool_guide", "legacy", "ours", "split"]
    );
    let split = served(&client, "split").await;
    assert_eq!(split["description"], "Head. Reading guide: get_tool_guide.");
    assert_eq!(split["inputSchema"], schema("A count."));
    assert_eq!(client.guide("split").await.unwrap().unwrap(), "Guide.");
    let arguments = json!({ "n": "5", "toolCallId": 1 });
    assert_eq!(
        client
            .call("split", arguments.clone())
            .await
            .unwrap()
            .json(),
        arguments
    );
    assert_says(
        &client.call("splat", json!({})).await.unwrap_err().message,
        &["Did you mean `split`?"],
    );
}

#[tokio::test]
async fn a_marker_in_a_field_joins_the_guide() {
    let old = old();
    old.0.lock().unwrap()[1].input_schema =
        serde_json::from_value(schema("A count. <<GUIDE>> From 0.")).unwrap();
    let client = client(here!().wrap(old));
    assert_eq!(
        served(&client, "legacy").await["inputSchema"],
        schema("A count.")
    );
    assert_eq!(
        client.guide("legacy").await.unwrap().unwrap(),
        "Parameters:\n- `n`: From 0."
    );
}

#[tokio::test]
async fn a_list_that_changes_stays_live_and_a_late_mistake_costs_one_tool() {
    let old = Old::default();
    let client = client(here!().wrap(old.clone()));
    assert_eq!(names(&client).await, ["ours"]);
    old.with("late", "Late. <<GUIDE>> News.")
        .with("bad", "Bad. <<guide>> Marker.");
    assert_eq!(names(&client).await, ["get_tool_guide", "late", "ours"]);
    assert_eq!(client.guide("late").await.unwrap().unwrap(), "News.");
}

#[tokio::test]
async fn editions_and_visibility_hold_for_wrapped_tools() {
    let hidden = here!().visible_if(|tool, _| tool.name() == "ours");
    for server in [
        here!().without_tools(["split", "legacy"]),
        here!().read_only(),
        hidden,
    ] {
        let client = client(server.wrap(old()));
        assert_eq!(names(&client).await, ["ours"]);
        assert_eq!(
            client.call("split", json!({})).await.unwrap_err().message,
            "Unknown tool `split`."
        );
    }
}

#[test]
fn a_mistyped_tag_is_caught_though_the_handler_lists_only_for_real_callers() {
    struct Guarded;

    impl ServerHandler for Guarded {
        async fn list_tools(
            &self,
            _: Option<PaginatedRequestParams>,
            _: RequestContext<RoleServer>,
        ) -> Result<ListToolsResult, ErrorData> {
            Err(ErrorData::invalid_request("who are you?", None))
        }
    }

    assert!(
        here!()
            .wrap(Guarded)
            .without_tools(["theirs"])
            .into_handler()
            .is_ok()
    );
    assert_says(
        &refusal(here!().wrap(Guarded).without_tags(["admn"])),
        &["names `admn`"],
    );
}

#[test]
fn mistakes_stop_the_server() {
    let old = Old::default()
        .with("long", &format!("{} <<GUIDE>> x", "é".repeat(970)))
        .with("OURS", "Twin.");
    assert_says(
        &refusal(here!().wrap(old)),
        &[
            "wrapped tool `long`: the served head is 1001",
            "`OURS` (wrapped) have one name",
        ],
    );
    assert_says(
        &refusal(here!().wrap(Old::default()).wrap(Old::default())),
        &["`wrap` is called twice"],
    );
}

#[tokio::test]
async fn everything_else_passes_through_on_any_transport() {
    let (ours, theirs) = tokio::io::duplex(4_096);
    let handler = here!().wrap(old()).into_handler().unwrap();
    let (_server, client) = tokio::join!(handler.serve(ours), ().serve(theirs));
    let client = client.unwrap();
    assert_eq!(client.list_all_prompts().await.unwrap()[0].name, "greet");
    assert_eq!(
        client.peer_info().unwrap().instructions.as_deref(),
        Some("Old advice.")
    );
}

#[tokio::test]
async fn a_wrapped_tool_starts_a_task_that_the_client_follows_and_cancels() {
    struct Jobs(TaskManager);

    impl ServerHandler for Jobs {
        fn get_info(&self) -> ServerConfig {
            ServerConfig::new(ServerCapabilities::builder().enable_tasks().build())
        }

        async fn call_tool(
            &self,
            _: CallToolRequestParams,
            _: RequestContext<RoleServer>,
        ) -> Result<CallToolResponse, ErrorData> {
            let task = self.0.spawn(TaskOptions::new(), |job| {
                Box::pin(async move {
                    job.cancelled().await;
                    Err(TaskExit::Cancelled)
                })
            });
            Ok(CreateTaskResult::new(task).into())
        }

        async fn get_task(
            &self,
            asked: GetTaskParams,
            _: RequestContext<RoleServer>,
        ) -> Result<GetTaskResult, ErrorData> {
            self.0.get_task(&asked.task_id).map(GetTaskResult::new)
        }

        async fn cancel_task(
            &self,
            asked: CancelTaskParams,
            _: RequestContext<RoleServer>,
        ) -> Result<(), ErrorData> {
            self.0.cancel_task(&asked.task_id)
        }
    }

    let (ours, theirs) = tokio::io::duplex(4_096);
    let server = here!().wrap(Jobs(TaskManager::new()));
    let capabilities = ClientCapabilities::builder().enable_tasks().build();
    let (_server, client) = tokio::join!(
        server.into_handler().unwrap().serve(ours),
        ClientConfig::new(capabilities, Implementation::default()).serve(theirs)
    );
    let client = client.unwrap();

    let started = client.call_tool_once(CallToolRequestParams::new("export"));
    let CallToolResponse::Task(CreateTaskResult { task, .. }) = started.await.unwrap() else {
        panic!("the call did not become a task");
    };
    let status = async || {
        let asked = client.get_task(GetTaskParams::new(&task.task_id));
        asked.await.unwrap().task.status()
    };
    assert_eq!(status().await, TaskStatus::Working);
    let cancelled = client.cancel_task(CancelTaskParams::new(&task.task_id));
    cancelled.await.unwrap();
    let ended = async { while status().await == TaskStatus::Working {} };
    tokio::time::timeout(crate::process::PATIENCE, ended)
        .await
        .unwrap();
    assert_eq!(status().await, TaskStatus::Cancelled);
}
