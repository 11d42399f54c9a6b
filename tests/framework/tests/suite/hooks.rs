//! What hooks see, and what they may do with a call.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::task_manager::{TaskExit, TaskManager, TaskOptions};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use toolguide::{Server, mcp_tool};

use crate::wrap::Old;
use crate::{assert_says, client, refusal};

fn server() -> Server {
    here!().state(Ledger)
}

/// Takes a moment.
#[mcp_tool(read_only)]
async fn report(#[arg(alias = "db", default = "test")] database: String) -> String {
    tokio::time::sleep(Duration::from_millis(50)).await;
    database
}

#[tokio::test]
async fn a_hook_sees_the_tools_own_arguments_and_whether_it_is_listed_or_refused() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let client = client(server().wrap(Old::default()).around(move |call| {
        let database = call.arguments().and_then(|all| all.get("database"));
        let database = database.filter(|_| !call.is_refused());
        log.lock()
            .unwrap()
            .push(json!([call.is_listed(), call.is_refused(), database]));
        call.run()
    }));
    for (tool, arguments) in [
        ("report", json!({ "db": "prod" })),
        ("report", json!({})),
        ("report", json!({ "table": 1 })),
        ("made_up", json!({})),
    ] {
        let _ = client.call(tool, arguments).await;
    }
    let expected = json!([
        [true, false, "prod"],
        [true, false, "test"],
        [true, true, null],
        [false, false, null],
    ]);
    assert_eq!(json!(*seen.lock().unwrap()), expected);
}

#[tokio::test]
async fn a_hook_can_borrow_its_call_while_it_waits() {
    async fn allows(call: &toolguide::Call) -> bool {
        tokio::task::yield_now().await;
        call.tool().is_read_only()
    }
    let client = client(server().around(async |call| {
        assert!(allows(&call).await);
        call.run().await
    }));
    assert_eq!(
        client.call("report", json!({})).await.unwrap().text(),
        "test"
    );
}

struct Ledger;

/// Takes state that is slow to make.
#[mcp_tool]
async fn pay(_ledger: toolguide::State<Ledger>) -> &'static str {
    "paid"
}

#[tokio::test]
async fn a_write_that_is_cancelled_while_its_state_is_made_does_not_start() {
    let client = client(here!().state_per_call(async |call: toolguide::Context| {
        call.request().ct.cancel();
        Ok::<_, String>(Ledger)
    }));
    assert_says(
        &client.call("pay", json!({})).await.unwrap().text(),
        &["did not run"],
    );
}

/// Serves `tasks/get`.
struct Tasks(TaskManager);

impl ServerHandler for Tasks {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tasks().build())
    }

    async fn get_task(
        &self,
        asked: GetTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        self.0.get_task(&asked.task_id).map(GetTaskResult::new)
    }
}

/// Runs every call as a task.
fn in_background(tasks: TaskManager) -> Server {
    server().around(move |call| {
        let task = tasks.spawn(TaskOptions::new(), |_| {
            Box::pin(async move {
                match call.run().await {
                    Ok(CallToolResponse::Complete(result)) => Ok(result),
                    _ => Err(TaskExit::Cancelled),
                }
            })
        });
        async move { Ok(CreateTaskResult::new(task).into()) }
    })
}

#[tokio::test]
async fn a_read_that_a_hook_runs_as_a_task_completes_if_tasks_are_served() {
    for is_served in [true, false] {
        let tasks = TaskManager::new();
        let mut server = in_background(tasks.clone());
        if is_served {
            server = server.wrap(Tasks(tasks));
        }
        let (ours, theirs) = tokio::io::duplex(4_096);
        let capabilities = ClientCapabilities::builder().enable_tasks().build();
        let (_server, client) = tokio::join!(
            server.into_handler().unwrap().serve(ours),
            ClientConfig::new(capabilities, Implementation::default()).serve(theirs)
        );
        let client = client.unwrap();
        let started = client
            .call_tool_once(CallToolRequestParams::new("report"))
            .await;
        let Ok(CallToolResponse::Task(CreateTaskResult { task, .. })) = started else {
            assert!(!is_served);
            assert_says(
                &started.unwrap_err().to_string(),
                &["does not serve `tasks/get`"],
            );
            continue;
        };
        assert!(is_served);
        let ended = tokio::time::timeout(crate::process::PATIENCE, async {
            loop {
                let asked = client
                    .get_task(GetTaskParams::new(&task.task_id))
                    .await
                    .unwrap();
                if asked.task.status() != TaskStatus::Working {
                    break json!(asked);
                }
            }
        });
        assert_eq!(ended.await.unwrap()["result"]["content"][0]["text"], "test");
    }
}

#[tokio::test]
async fn cache_hints_are_settable_and_never_public_for_a_list_that_differs_by_caller() {
    let cached = || server().list_cache(Duration::from_secs(60), CacheScope::Public);
    let handler = cached().into_handler().unwrap();
    let request = toolguide::testing::context().request().clone();
    let list = handler.list_tools(None, request).await.unwrap();
    assert_eq!(
        (list.ttl_ms, list.cache_scope),
        (Some(60_000), Some(CacheScope::Public))
    );
    assert_says(
        &refusal(cached().visible_if(|_, _| true)),
        &["make it private"],
    );
}
