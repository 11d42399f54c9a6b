use toolguide::mcp_tool;

#[mcp_tool]
fn neither() {}

#[mcp_tool(description = " ")]
fn blank() {}

fn main() {}
