//! The three things that a server serves.

use std::fmt;

/// What a [`ToolInfo`](crate::ToolInfo) describes. It displays as a noun in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A tool.
    Tool,
    /// An [`#[mcp_prompt]`](crate::mcp_prompt).
    Prompt,
    /// An [`#[mcp_resource]`](crate::mcp_resource), with or without variables.
    Resource,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
        })
    }
}
