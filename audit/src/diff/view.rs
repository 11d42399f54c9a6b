//! What the text and Markdown reports both say, as plain text.

use std::collections::HashSet;

use super::entries::Entry;
use super::{Diff, Side};
use crate::render::{counted, number};
use crate::{escape, sentences};

/// An example that exceeds a huge `maxLength` is itself huge. JSON output has all of it.
const LONGEST_EXAMPLE: usize = 600;
/// How many places of a repeated change are named.
const PLACES: usize = 3;

pub(super) const RENAMES: &str = "Possible renames";
pub(super) const RENAMES_CAVEAT: &str =
    "A guess from names and input schemas. Each removal still breaks.";
pub(super) const GROUPING_NOTE: &str =
    "A repeated change is listed once. `--all` lists every place.";

impl Diff {
    /// The change in tokens for a model and in tools, then that in tokens on the wire.
    pub(super) fn headlines(&self) -> [String; 2] {
        let (model, wire) = (|side: &Side| side.model_tokens, |side: &Side| side.tokens);
        [
            format!(
                "{} tokens for a model{}, {} tools",
                self.both(model),
                self.growth(model),
                self.both(|side| side.tools)
            ),
            format!("{} on the wire{}", self.both(wire), self.growth(wire)),
        ]
    }

    fn both(&self, count: fn(&Side) -> usize) -> String {
        let shown = |side: Side| {
            let at_least = if side.lower_bound { "at least " } else { "" };
            format!("{at_least}{}", number(count(&side)))
        };
        format!("{} → {}", shown(self.summary.old), shown(self.summary.new))
    }

    /// In brackets after a space; empty if a side is only one page.
    fn growth(&self, count: fn(&Side) -> usize) -> String {
        let (old, new) = (&self.summary.old, &self.summary.new);
        let sign = if count(new) < count(old) { '-' } else { '+' };
        match (count(old).abs_diff(count(new)), count(old)) {
            _ if old.lower_bound || new.lower_bound => String::new(),
            (0, _) => " (no change)".into(),
            (by, 0) => format!(" (+{})", number(by)),
            (by, of) => {
                let percent = 100.0 * by as f64 / of as f64;
                format!(" ({sign}{}, {sign}{percent:.1}%)", number(by))
            }
        }
    }

    /// What the exit code says, as a sentence.
    pub(crate) fn verdict(&self) -> String {
        let summary = &self.summary;
        let rest = format!(
            "{}, {}",
            counted(summary.warnings, "warning"),
            counted(summary.compatible, "compatible change")
        );
        let verdict = match (
            summary.lockstep,
            self.changes.len() - summary.allowed,
            summary.breaking,
        ) {
            (true, 0, _) => "The editions are in lockstep.".into(),
            (true, all, _) => format!("Out of lockstep: {}.", counted(all, "difference")),
            (false, ..) if self.changes.is_empty() => "No changes.".into(),
            (false, _, 0) if summary.allowed > 0 => format!("Nothing else breaks: {rest}."),
            (false, _, 0) => format!("Nothing breaks: {rest}."),
            (false, _, breaking) => format!("{}, {rest}.", counted(breaking, "breaking change")),
        };
        match summary.allowed {
            0 => verdict,
            allowed => format!("{} allowed. {verdict}", counted(allowed, "change")),
        }
    }
}

impl Entry<'_> {
    /// How often a repeated change was made, such as `×139 in 41 tools`.
    pub(super) fn extent(&self) -> String {
        let count = number(self.count);
        match self.tools {
            _ if self.kind.is_of_a_whole_tool() => format!("×{count}"),
            0 => format!("×{count}"),
            tools => format!("×{count} in {}", counted(tools, "tool")),
        }
    }

    /// How many places a report does not name. Every tool that comes or goes is named.
    pub(super) fn places_left_out(&self) -> usize {
        match self.kind.is_of_a_whole_tool() || self.places.len() <= PLACES + 1 {
            true => 0,
            false => self.places.len() - PLACES,
        }
    }

    /// The first places, each as `show` writes it, and the number of the others.
    pub(super) fn some_places(&self, show: fn(&str) -> String) -> String {
        let more = self.places_left_out();
        let shown = &self.places[..self.places.len() - more];
        let shown: Vec<_> = shown.iter().map(|place| show(place)).collect();
        match more {
            0 => shown.join(", "),
            more => format!("{} and {} more", shown.join(", "), number(more)),
        }
    }

    pub(super) fn short_example(&self) -> Option<String> {
        let example = self.example.as_ref()?;
        Some(escape::json(&escape::shorten(&example.json, LONGEST_EXAMPLE)).into_owned())
    }

    /// The sentences that only the old text has, marked `-`, then those of the new, marked `+`.
    pub(super) fn sentences(&self) -> Vec<(char, String)> {
        let Some(text) = self.text else {
            return Vec::new();
        };
        let [old, new] = [&text.old, &text.new].map(|text| sentences::split(text));
        let only = |mark, own: &[String], other: &[String]| -> Vec<_> {
            let other: HashSet<_> = other.iter().collect();
            let only = own.iter().filter(|sentence| !other.contains(sentence));
            only.map(|sentence| (mark, sentence.clone())).collect()
        };
        let differing = [only('-', &old, &new), only('+', &new, &old)].concat();
        match differing.is_empty() {
            true => vec![(
                '=',
                "The same sentences, spaced or ordered otherwise.".into(),
            )],
            false => differing,
        }
    }
}
