use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};

$arguments
#[tool_router(router = $part, vis = "pub")]
impl super::Server {
$items
}
