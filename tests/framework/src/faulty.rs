//! Tools, hooks and handlers for the faults of serving.

use std::time::Duration;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use toolguide::{Call, Context, Outcome, mcp_tool};

/// Takes a few numbers.
#[mcp_tool(read_only)]
async fn sum(#[arg(max = 10)] numbers: Vec<u32>) -> u32 {
    numbers.iter().sum()
}

/// Writes for a while, whatever it is told.
#[mcp_tool]
async fn slow_write(ms: u64) -> &'static str {
    eprintln!("write started");
    tokio::time::sleep(Duration::from_millis(ms)).await;
    eprintln!("write finished for {:?}", TENANT.try_get().ok());
    "written"
}

/// Blocks a thread of the runtime, as no async function should.
#[mcp_tool]
async fn hog() {
    eprintln!("hog started");
    std::thread::sleep(Duration::from_secs(600));
}

/// Asks for a name without looking at what the client can do.
#[mcp_tool(read_only)]
async fn wants_input() -> InputRequiredResult {
    let request = serde_json::json!({ "inputRequests": { "name": {
        "method": "elicitation/create",
        "params": { "message": "Name?", "requestedSchema": { "type": "object", "properties": {} } },
    } }, "resultType": "input_required" });
    serde_json::from_value(request).unwrap()
}

tokio::task_local! {
    static TENANT: &'static str;
}

pub async fn with_tenant(call: Call) -> Outcome {
    TENANT.scope("acme", call.run()).await
}

pub fn panics_for_count(tool: &toolguide::ToolInfo, _: &Context) -> bool {
    assert!(tool.name() != "count");
    true
}

/// Its one tool, `late`, reports progress after it is cancelled.
pub struct Late;

impl ServerHandler for Late {
    fn get_tool(&self, name: &str) -> Option<Tool> {
        (name == "late").then(|| Tool::new("late", "Is late.", JsonObject::new()))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        eprintln!("late started");
        request.ct.cancelled().await;
        let token = request.meta.get_progress_token().unwrap();
        let progress = ProgressNotificationParam::new(token, 1.0);
        let _ = request.peer.notify_progress(progress).await;
        eprintln!("late reported");
        Ok(CallToolResult::success(Vec::new()).into())
    }
}
