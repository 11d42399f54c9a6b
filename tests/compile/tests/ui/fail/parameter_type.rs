use toolguide::mcp_tool;

struct Pool;

#[derive(serde::Deserialize)]
struct NoSchema;

#[mcp_tool(description = "Text.")]
async fn neither(_pool: Pool) {}

#[mcp_tool(description = "Text.")]
fn no_schema(_filters: Vec<NoSchema>) {}

#[mcp_tool(description = "Text.")]
fn borrowed(_ids: &[u32]) {}

fn main() {}
