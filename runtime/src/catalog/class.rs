//! How much a tool may do, which decides the runner that it needs.

use rmcp::model;
use toolguide_rules::RUNNERS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Read,
    Write,
    Destructive,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Destructive];

    /// As MCP reads annotations: a tool is destructive unless it says otherwise.
    pub fn of(tool: &model::Tool) -> Self {
        match &tool.annotations {
            Some(hints) if hints.read_only_hint == Some(true) => Self::Read,
            Some(hints) if hints.destructive_hint == Some(false) => Self::Write,
            _ => Self::Destructive,
        }
    }

    /// The name of the weakest runner that runs this class.
    pub const fn runner(self) -> &'static str {
        RUNNERS[self as usize]
    }
}
