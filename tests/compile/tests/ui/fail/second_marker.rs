use toolguide::mcp_tool;

#[mcp_tool(description = "Head. <<GUIDE>> Guide. <<GUIDE>> More.")]
fn literal() {}

/// Head. <<GUIDE>> Guide. <<GUIDE>> More.
#[mcp_tool]
fn doc_comment() {}

const TEXT: &str = "Head. <<GUIDE>> Guide. <<GUIDE>> More.";

#[mcp_tool(description = TEXT)]
fn constant() {}

#[mcp_tool(description = "Head.")]
fn parameter(
    /// Head. <<GUIDE>> Guide. <<GUIDE>> More.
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
