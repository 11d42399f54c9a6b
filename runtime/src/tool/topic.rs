//! Guides that several tools share.

use toolguide_rules::{GUIDE_CAP, Mistake, chars, same};

/// A guide that several tools share. [`topic!`](crate::topic!) declares one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topic {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) guide: &'static str,
    /// Counted once here, not once for each tool that the compiler checks.
    pub(crate) chars: usize,
}

/// What `topic!` expands to.
pub const fn topic(name: &'static str, summary: &'static str, guide: &'static str) -> Topic {
    Topic {
        name,
        summary,
        guide,
        chars: chars(guide),
    }
}

/// Holds a guide of `guide` characters and its `topics` to the cap.
pub const fn check_guide(guide: usize, mut topics: &[Topic]) -> Result<(), Mistake<'static>> {
    let mut shared = 0;
    while let [topic, rest @ ..] = topics {
        // A topic that is too long by itself has its own error.
        if topic.chars <= GUIDE_CAP && !names(rest, topic.name) {
            shared += topic.chars;
        }
        topics = rest;
    }
    toolguide_rules::check_guide(guide, shared)
}

const fn names(topics: &[Topic], name: &str) -> bool {
    match topics {
        [] => false,
        [first, rest @ ..] => same(first.name, name) || names(rest, name),
    }
}
