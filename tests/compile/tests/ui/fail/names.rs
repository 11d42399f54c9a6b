use toolguide::mcp_tool;

#[mcp_tool(description = "Text.", name = "db.query")]
fn dotted() {}

#[mcp_tool(description = "Text.", name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")]
fn long() {}

#[mcp_tool(description = "Text.")]
fn größe() {}

#[mcp_tool(description = "Text.")]
fn get_tool_guide() {}

const NAME: &str = "";

#[mcp_tool(description = "Text.", name = NAME)]
fn constant() {}

#[mcp_tool(description = "Text.")]
fn parameter(#[arg(rename = "$filter")] _filter: String) {}

#[mcp_tool(description = "Text.")]
fn twins(_a: u8, #[arg(alias = "_a")] _b: u8) {}

fn main() {}
