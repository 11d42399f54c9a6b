mod data;
mod inputs;
mod listen;
mod tools;

use std::sync::Arc;

use inputs::{Count, PlaceOrder, Text};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, io};
use rmcp::{ServiceExt, tool, tool_router};
use tools::Server;

#[tool_router(router = fixed)]
impl Server {
    /// Returns the text.
    #[tool]
    async fn echo(&self, Parameters(input): Parameters<Text>) -> String {
        input.text
    }

    /// Returns the text.
    #[tool]
    fn echo_plain(&self, Parameters(input): Parameters<Text>) -> String {
        input.text
    }

    /// Counts the bytes of the text.
    #[tool]
    async fn length(&self, Parameters(input): Parameters<Text>) -> String {
        input.text.len().to_string()
    }

    /// Places an order.
    #[tool]
    async fn place_order(&self, Parameters(input): Parameters<PlaceOrder>) -> String {
        input.order.summary()
    }

    /// Returns rows.
    #[tool]
    async fn report(&self, Parameters(input): Parameters<Count>) -> Json<data::Report> {
        Json(data::report(input.count))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut server = Server::new();
    server.router += Server::fixed();
    match std::env::args().nth(1).as_deref() {
        Some("http") => {
            // Shared, so that a stateless request does not copy the router.
            let server = Arc::new(server);
            let config = StreamableHttpServerConfig::default().with_json_response(true);
            let sessions = Arc::new(LocalSessionManager::default());
            let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
            listen::serve(axum::Router::new().route_service("/mcp", service)).await?;
        }
        Some("opt-in") => drop(server.serve(io::stdio_pipes()).await?.waiting().await?),
        _ => drop(server.serve(io::stdio()).await?.waiting().await?),
    }
    Ok(())
}
