//! The ratchet: where a file and a server differ.

use std::collections::HashSet;
use std::fmt;

use super::file::File;
use super::sizes::{INSTRUCTIONS, Pin, TOTAL};
use crate::POINTER;

/// `total` moves in steps, so that edits to different tools seldom both touch it.
const TOTAL_STEP: usize = 1_024;
const TOTAL_SLACK: usize = 4_096;

/// One pin that does not hold. `Display` gives the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The pin's line without its number, such as `tool slow_queries`.
    pub key: String,
    /// The line's number, if the file has it.
    pub line: Option<usize>,
    /// The size in the file, if the file has it.
    pub pinned: Option<usize>,
    /// The size that is served, if the server still serves this.
    pub served: Option<usize>,
    /// Where the tool is declared.
    pub location: Option<String>,
}

impl Difference {
    /// The line that would hold, or `None` when the line must go.
    pub fn replacement(&self) -> Option<String> {
        let size = settle(&self.key, self.pinned, self.served?);
        Some(format!("{} {size}", self.key))
    }
}

/// The size that an update pins.
pub(super) fn settle(key: &str, pinned: Option<usize>, served: usize) -> usize {
    match pinned {
        _ if key != TOTAL => served,
        Some(ceiling) if (served..=served + TOTAL_SLACK).contains(&ceiling) => ceiling,
        _ => served.next_multiple_of(TOTAL_STEP),
    }
}

pub(super) fn differences(file: &File, pins: &[Pin]) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut matched = 0;
    for (index, pin) in pins.iter().enumerate() {
        // A file is usually in order, and reading it so is faster than a look-up in a large table.
        let in_order = file.lines.get(index).filter(|line| line.key == pin.key);
        let line = in_order.or_else(|| file.get(&pin.key));
        matched += usize::from(line.is_some());
        let pinned = line.map(|line| line.size);
        if pinned != Some(settle(&pin.key, pinned, pin.size)) {
            found.push(Difference {
                key: pin.key.clone(),
                line: line.map(|line| line.number),
                pinned,
                served: Some(pin.size),
                location: pin.location.map(str::to_owned),
            });
        }
    }
    if matched == file.lines.len() {
        return found;
    }
    let served: HashSet<_> = pins.iter().map(|pin| &pin.key).collect();
    let stale = file.lines.iter().filter(|line| !served.contains(&line.key));
    found.extend(stale.map(|line| Difference {
        key: line.key.clone(),
        line: Some(line.number),
        pinned: Some(line.size),
        served: None,
        location: None,
    }));
    found
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let growth = self
            .served
            .zip(self.pinned)
            .and_then(|(now, before)| now.checked_sub(before));
        let (unit, advice) = match self.key.split(' ').next() {
            Some(TOTAL) => ("bytes", "trim the list"),
            Some(INSTRUCTIONS) => ("characters", "move the text into a topic"),
            Some("schema") => ("bytes", "simplify the types"),
            Some("tool") if growth == Some(POINTER.len()) => (
                "characters",
                "that is the size of the pointer to a guide; remove the guide",
            ),
            _ => ("characters", "move the text after `<<GUIDE>>`"),
        };
        match self.served {
            Some(_) => write!(f, "`{}`", self.key)?,
            // Nobody has checked a stale key: it is whatever the file holds.
            None => write!(f, "`{}`", self.key.escape_debug())?,
        }
        if let Some(location) = &self.location {
            write!(f, " ({location})")?;
        }
        let line = self.replacement().unwrap_or_default();
        match (self.pinned, self.served) {
            (_, None) => write!(f, " is no longer served; delete the line"),
            (None, _) => write!(f, " has no pin; add `{line}`"),
            (Some(pinned), Some(served)) if served > pinned => write!(
                f,
                " grew from {pinned} to {served} {unit}; {advice}, or accept it with `{line}`"
            ),
            (Some(pinned), Some(served)) => write!(
                f,
                " shrank from {pinned} to {served} {unit}; bank the saving with `{line}`"
            ),
        }
    }
}
