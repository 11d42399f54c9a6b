use toolguide::mcp_tool;

#[mcp_tool(description = "<<GUIDE>> Guide.")]
fn literal() {}

/// <<GUIDE>> Guide.
#[mcp_tool]
fn doc_comment() {}

const TEXT: &str = "<<GUIDE>> Guide.";

#[mcp_tool(description = TEXT)]
fn constant() {}

#[mcp_tool(description = "Head.")]
fn parameter(
    /// <<GUIDE>> Guide.
    _rows: u8,
) {
}

// The functions are still there, so this raises no error.
fn main() {
    literal();
    doc_comment();
    constant();
    parameter(1);
}
