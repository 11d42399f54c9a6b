//! A two-page server on the official SDK, so that the client is tested against a real peer.

use std::borrow::Cow;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, InputRequiredResult, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Server {
    /// Whether it refuses every revision that has `initialize`.
    pub stateless_only: bool,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_instructions("Be brief.")
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        match self.stateless_only {
            true => Cow::Owned(vec![ProtocolVersion::V_2026_07_28]),
            false => Cow::Borrowed(ProtocolVersion::KNOWN_VERSIONS),
        }
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        let region = json!({"type": "string", "x-mcp-header": "Region"});
        let schema = json!({"type": "object", "properties": {"region": region}});
        serde_json::from_value(json!({"name": name, "inputSchema": schema})).ok()
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let is_first = request.and_then(|request| request.cursor).is_none();
        let tool = self.get_tool(if is_first { "first" } else { "echo" });
        let mut page = ListToolsResult::with_all_items(tool.into_iter().collect());
        page.next_cursor = is_first.then(|| "2".into());
        Ok(page)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name == "ask" {
            let schema = json!({"type": "object", "properties": {}});
            let params =
                json!({"mode": "form", "message": "Which region?", "requestedSchema": schema});
            let asked = json!({"region": {"method": "elicitation/create", "params": params}});
            let result = json!({"resultType": "input_required", "inputRequests": asked});
            return Ok(serde_json::from_value::<InputRequiredResult>(result)
                .unwrap()
                .into());
        }
        Ok(CallToolResult::structured(Value::Object(request.arguments.unwrap_or_default())).into())
    }
}
