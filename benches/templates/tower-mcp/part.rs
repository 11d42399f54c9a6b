use tower_mcp::{CallToolResult, Tool, ToolBuilder};

$arguments
pub fn tools() -> Vec<Tool> {
    vec![
$items
    ]
}
