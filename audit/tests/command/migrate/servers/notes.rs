//! A server as it was written for rmcp 0.3.

use std::future::Future;

use rmcp::handler::server::{router::tool::ToolRouter, tool::Parameters};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::stdio;
use rmcp::{Error as McpError, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Note {
    /// What to write down.
    text: String,
}

#[derive(Clone)]
struct Notes {
    tool_router: ToolRouter<Notes>,
}

#[tool_router]
impl Notes {
    fn new() -> Self {
        let tool_router = Self::tool_router();
        Self { tool_router }
    }

    #[tool(description = "Writes a note down.")]
    async fn add(&self, Parameters(note): Parameters<Note>) -> Result<CallToolResult, McpError> {
        Ok(CallToolResult::success(vec![Content::text(note.text)]))
    }
}

#[tool_handler]
impl ServerHandler for Notes {
    fn get_info(&self) -> ServerInfo {
        ServerInfo {
            capabilities: ServerCapabilities::builder().enable_tools().enable_resources().build(),
            server_info: Implementation { name: "jotter".into(), version: "1.2.3".into() },
            // Clients show this.
            instructions: Some("Keep notes short.".into()),
            ..Default::default()
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParam>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, McpError> {
        Ok(ListResourcesResult {
            resources: vec![RawResource::new("note://1", "first").no_annotation()],
            next_cursor: None,
        })
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParam { uri }: ReadResourceRequestParam,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResult, McpError> {
        match uri.as_str() {
            "note://1" => Ok(ReadResourceResult { contents: vec![ResourceContents::text("milk", uri)] }),
            _ => Err(McpError::resource_not_found("no such note", None)),
        }
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Notes::new().serve(stdio()).await?.waiting().await?;
    Ok(())
}
