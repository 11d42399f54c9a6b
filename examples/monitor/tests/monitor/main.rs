//! The monitor, as a real process on the real machine.

mod editions;
mod readings;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::process::Command;

const PROGRAM: &str = env!("CARGO_BIN_EXE_monitor");

struct Monitor {
    client: RunningService<RoleClient, ()>,
    pid: u32,
}

impl Monitor {
    async fn start(flags: &[&str]) -> Self {
        let mut command = Command::new(PROGRAM);
        command.args(flags);
        Self::spawn(command).await
    }

    async fn spawn(command: Command) -> Self {
        let child = TokioChildProcess::new(command).unwrap();
        let pid = child.id().unwrap();
        let client = ().serve(child).await.unwrap();
        Self { client, pid }
    }

    async fn call(&self, tool: &str, arguments: Value) -> CallToolResult {
        let arguments = serde_json::from_value(arguments).unwrap();
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        self.client.call_tool(params).await.unwrap()
    }

    async fn read(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments).await;
        assert_ne!(result.is_error, Some(true), "{tool}: {result:?}");
        result.structured_content.unwrap()
    }
}
