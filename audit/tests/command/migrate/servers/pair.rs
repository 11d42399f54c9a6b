//! Two servers in one program, whose tools share a name, behind each kind of transport.

use std::sync::Arc;

use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::{ServerHandler, ServiceExt};

#[derive(Clone)]
struct Left;

#[rmcp::tool_router(server_handler)]
impl Left {
    /// Says which side this is.
    #[rmcp::tool]
    fn side(&self) -> String {
        "left".into()
    }
}

#[derive(Clone)]
struct Right;

#[rmcp::tool_router]
impl Right {
    /// Says which side this is.
    #[rmcp::tool]
    fn side(&self) -> String {
        "right".into()
    }
}

#[rmcp::tool_handler(name = "right", instructions = "Keep right.")]
impl ServerHandler for Right {}

fn shared(left: Left) -> StreamableHttpService<Left, LocalSessionManager> {
    StreamableHttpService::new(move || Ok(left.clone()), Arc::default(), Default::default())
}

fn separate() -> StreamableHttpService<Right, LocalSessionManager> {
    StreamableHttpService::new(|| Ok(Right), Arc::default(), Default::default())
}

async fn run<S: ServerHandler>(server: S) {
    let service = server.serve(rmcp::transport::stdio()).await.unwrap();
    service.waiting().await.unwrap();
}

#[tokio::main]
async fn main() {
    drop((shared(Left), separate()));
    match std::env::args().len() {
        1 => run(Left).await,
        _ => run(Right).await,
    }
}
