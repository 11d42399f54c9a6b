mod $part;

use rmcp::handler::server::router::tool::ToolRouter;

/// The router is kept in a field, since the shortest form builds it again for every request.
pub struct Server {
    pub router: ToolRouter<Self>,
}

impl Server {
    pub fn new() -> Self {
        let mut router = ToolRouter::new();
        router += Self::$part();
        Self { router }
    }
}

#[rmcp::tool_handler(router = self.router)]
impl rmcp::ServerHandler for Server {}

fn default_limit() -> u32 {
    20
}
