use toolguide::mcp_tool;

#[mcp_tool(description = "Head. <<guide>> Guide.")]
fn literal() {}

/// Head. <<guide>> Guide.
#[mcp_tool]
fn doc_comment() {}

const TEXT: &str = "Head. <<guide>> Guide.";

#[mcp_tool(description = TEXT)]
fn constant() {}

#[mcp_tool(description = "Head.")]
fn parameter(
    /// Head. <<guide>> Guide.
    _rows: u8,
) {
}

#[mcp_tool(description = "Head. << GUIDE >> Guide.")]
fn spaced() {}

#[mcp_tool(description = "Head. <<GUIDE> Guide.")]
fn unclosed() {}

#[mcp_tool(description = "Head. <<GUIDES>> Guide.")]
fn plural() {}

#[mcp_tool(description = "Head. <GUIDE> Guide.")]
fn single() {}

#[mcp_tool(description = "Head. <<<GUIDE>>> Guide.")]
fn triple() {}

// The functions are still there, so this raises no error.
fn main() {
    literal();
    doc_comment();
    constant();
    parameter(1);
}
