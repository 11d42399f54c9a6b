use toolguide::mcp_tool;

#[mcp_tool(description = "Text.", readonly)]
fn unknown() {}

#[mcp_tool(description = "Text.", description = "More.")]
fn twice() {}

#[mcp_tool("Text.")]
fn bare() {}

#[mcp_tool(description = "Text.", tags = "admin")]
fn no_list() {}

#[mcp_tool(description = "Text.")]
fn unknown_arg(#[arg(minimum = 1)] _rows: u8) {}

#[mcp_tool(description = "Text.")]
fn flat_default(#[arg(flatten, default)] _rows: u8) {}

#[mcp_tool(description = "Text.")]
struct NoFunction;

toolguide::topic! {
    const PARTIAL = { name: "partial", guide: "No summary." };
}

#[mcp_tool(description = "Text.", topics = [PARTIAL])]
fn names_it() {}

fn main() {}
