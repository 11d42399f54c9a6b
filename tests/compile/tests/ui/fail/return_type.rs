use toolguide::mcp_tool;

use toolguide::Json;

#[derive(serde::Serialize)]
struct Row;

#[mcp_tool(description = "Text.")]
async fn bare() -> Row {
    Row
}

#[mcp_tool(description = "Text.")]
fn no_schema() -> Json<Row> {
    Json(Row)
}

#[mcp_tool(description = "Text.")]
fn silent_error() -> Result<String, ()> {
    Err(())
}

#[mcp_tool(description = "Text.")]
fn borrowed(text: &str) -> &str {
    text
}

#[mcp_tool(description = "Text.")]
fn unnamed() -> impl std::fmt::Display {
    1
}

fn main() {}
