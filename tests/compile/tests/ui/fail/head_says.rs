use toolguide::mcp_tool;

#[mcp_tool(description = "Lists queries. <<GUIDE>> None under 500 ms.", head_says = ["queries", "under 500 ms", " "])]
fn literal() {}

const TEXT: &str = "Lists queries. <<GUIDE>> None under 500 ms.";

#[mcp_tool(description = TEXT, head_says = ["queries", "under 500 ms"])]
fn constant() {}

fn main() {}
