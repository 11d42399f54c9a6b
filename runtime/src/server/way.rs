//! The ways of serving, and the settings that only some of them can honour.

use std::time::Duration;

use super::Server;
use crate::lifecycle::Plan;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Stdio,
    Http,
    /// HTTP, in the author's own router.
    Mounted,
    /// A transport of the author's own.
    Handler,
    /// It takes any setting, so that a test can use the server that is deployed.
    Testing,
}

impl Way {
    fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "`serve_http`",
            Self::Mounted => "a mounted service",
            Self::Handler => "`into_handler`",
            Self::Testing => "`testing::Client`",
        }
    }

    /// How many requests run at once by default.
    pub fn requests(self) -> usize {
        match self {
            Self::Http | Self::Mounted => 1_024,
            _ => 256,
        }
    }

    /// How a stop that is asked for goes.
    pub fn plan(self, drain: Option<Duration>) -> Plan {
        match self {
            // A client that signals its server is about to kill it.
            Self::Stdio => Plan::AT_ONCE,
            _ => Plan::after(drain.unwrap_or(Duration::from_secs(5))),
        }
    }
}

impl Server {
    /// Notes that `setting` was used, which only these ways can honour.
    pub(super) fn only_for(mut self, setting: &'static str, ways: &'static [Way]) -> Self {
        self.particular.push((setting, ways));
        self
    }

    /// What `way` would ignore, as an error's words.
    pub(super) fn ignored_by(&self, way: Way) -> Option<String> {
        let mut particular = self.particular.iter();
        let (setting, ways) =
            particular.find(|(_, ways)| way != Way::Testing && !ways.contains(&way))?;
        let ways = Vec::from_iter(ways.iter().map(|way| way.name())).join(" or ");
        Some(format!(
            "{} would ignore `{setting}`; set it only for {ways}",
            way.name(),
        ))
    }
}
