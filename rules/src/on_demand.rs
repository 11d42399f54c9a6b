//! The names that an on-demand server and the command agree on.

/// The tool that searches an on-demand server's catalog.
pub const FIND_TOOL: &str = "find_tools";

/// The tools that call other tools, from the one that may do least to the one that may do most.
pub const RUNNERS: [&str; 3] = ["call_read_tool", "call_write_tool", "call_destructive_tool"];

/// Asks an on-demand server for its whole catalog, as `"_meta": {CATALOG_META: true}` in the
/// parameters of `tools/list`.
///
/// The answer has the same member in its own `_meta`. It lists what the server would list to this
/// caller if it were not on demand. Any other server ignores the member.
pub const CATALOG_META: &str = "toolguide/catalog";
