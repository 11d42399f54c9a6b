//! Who is measured.

use std::fmt;

use clap::ValueEnum;

/// A framework, and how its server opens standard input and output.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Contender {
    Toolguide,
    Rmcp,
    TowerMcp,
    /// rmcp on `stdio_pipes()`
    RmcpPipes,
    /// tower-mcp on `StdioPipes::Shared`, which also covers sockets
    TowerMcpShared,
}

impl Contender {
    /// The same framework with its default I/O. The two share one binary.
    pub fn framework(self) -> Self {
        match self {
            Self::RmcpPipes => Self::Rmcp,
            Self::TowerMcpShared => Self::TowerMcp,
            other => other,
        }
    }

    pub fn is_opt_in(self) -> bool {
        self != self.framework()
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.to_possible_value().ok_or(fmt::Error)?;
        f.write_str(value.get_name())
    }
}
