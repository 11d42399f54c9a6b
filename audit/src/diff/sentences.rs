//! "No sentence lost": follows each sentence of a tool through its head, guide and topics.

use std::collections::HashSet;

use serde_json::Value;
use toolguide_rules::POINTER;

use super::change::{Change, Kind};
use crate::{Manifest, Tool};

/// The sentences of `text`, without the pointer that follows a head.
pub fn split(text: &str) -> Vec<String> {
    crate::sentences::split(text.strip_suffix(POINTER).unwrap_or(text))
}

/// A guide puts a note on a parameter after its name, as in ``- `limit`: Rows past it…``.
fn without_name(sentence: &str) -> Option<&str> {
    Some(sentence.strip_prefix('`')?.split_once("`: ")?.1)
}

/// A set of sentences to look others up in.
#[derive(Clone, Default)]
pub struct Pool(HashSet<String>);

impl Pool {
    pub fn add(&mut self, text: &str) {
        for sentence in split(text) {
            self.0.extend(without_name(&sentence).map(String::from));
            self.0.insert(sentence);
        }
    }

    /// Adds every description in `value`, at any depth.
    fn add_descriptions(&mut self, value: &Value) {
        if let Some(text) = value["description"].as_str() {
            self.add(text);
        }
        match value {
            Value::Object(members) => members.values().for_each(|v| self.add_descriptions(v)),
            Value::Array(items) => items.iter().for_each(|v| self.add_descriptions(v)),
            _ => {}
        }
    }

    /// Adds all that `tool` says itself.
    pub fn add_tool(&mut self, tool: &Tool) {
        self.add(tool.description().unwrap_or_default());
        self.add(tool.guide.as_deref().unwrap_or_default());
        tool.definition()
            .values()
            .for_each(|v| self.add_descriptions(v));
    }

    fn has(&self, sentence: &str) -> bool {
        self.0.contains(sentence) || without_name(sentence).is_some_and(|s| self.0.contains(s))
    }

    /// The two halves of `sentence`, if a marker in its middle has made it two of these.
    fn halves<'s>(&self, sentence: &'s str) -> Option<[&'s str; 2]> {
        let gaps = sentence.match_indices(' ').take(400);
        let mut halves = gaps.map(|(at, _)| [&sentence[..at], &sentence[at + 1..]]);
        halves.find(|halves| halves.iter().all(|half| self.0.contains(*half)))
    }

    /// Learns the halves of each of its sentences that `other` holds in two.
    fn learn_halves(&mut self, other: &Self) {
        let unmatched = self.0.iter().filter(|sentence| !other.has(sentence));
        let halves = unmatched
            .filter_map(|sentence| other.halves(sentence))
            .flatten();
        let halves: Vec<_> = halves.map(String::from).collect();
        self.0.extend(halves);
    }

    /// A change of `kind` for each sentence of `text` that is not here.
    pub fn lacking(&self, text: &str, kind: Kind, field: &str) -> Vec<Change> {
        let verb = if kind == Kind::SentenceAdded {
            "Added"
        } else {
            "Dropped"
        };
        let is_heading = |sentence: &str| matches!(sentence, "Parameters:" | "Result:");
        (split(text).iter())
            .filter(|s| !self.has(s) && !is_heading(s) && self.halves(s).is_none())
            .map(|sentence| Change::new(kind, field, format!("{verb}: “{sentence}”")))
            .collect()
    }
}

/// Two versions of one tool's text.
pub struct Ledger {
    /// All that the old version said, anywhere.
    said: Pool,
    /// What the new version says in its head, its guide and its topics.
    kept: Pool,
    /// All that the new version says, anywhere.
    says: Pool,
}

impl Ledger {
    pub fn new((old_side, old): (&Manifest, &Tool), (new_side, new): (&Manifest, &Tool)) -> Self {
        let (mut said, mut kept) = (topics_of(old_side, old), topics_of(new_side, new));
        said.add_tool(old);
        kept.add(new.description().unwrap_or_default());
        kept.add(new.guide.as_deref().unwrap_or_default());
        let mut says = kept.clone();
        says.add_tool(new);
        said.learn_halves(&says);
        kept.learn_halves(&said);
        says.learn_halves(&said);
        Self { said, kept, says }
    }

    /// The sentences that a description lost and gained, counting those of its guide.
    pub fn description(&self, field: &str, old: &str, new: &str) -> Vec<Change> {
        let mut kept = self.kept.clone();
        kept.add(new);
        let dropped = kept.lacking(old, Kind::SentenceDropped, field);
        [dropped, self.said.lacking(new, Kind::SentenceAdded, field)].concat()
    }

    /// The sentences that a guide lost and gained.
    pub fn guide(&self, old: &str, new: &str) -> Vec<Change> {
        let dropped = self.says.lacking(old, Kind::SentenceDropped, "guide");
        [
            dropped,
            self.said.lacking(new, Kind::SentenceAdded, "guide"),
        ]
        .concat()
    }
}

/// The topics that come with `tool`, and those that the manifest gives to no tool.
fn topics_of(manifest: &Manifest, tool: &Tool) -> Pool {
    let mut pool = Pool::default();
    for topic in &manifest.topics {
        let is_unclaimed = || {
            !manifest
                .tools
                .iter()
                .any(|t| t.topics.contains(&topic.name))
        };
        if tool.topics.contains(&topic.name) || is_unclaimed() {
            pool.add(&topic.guide);
        }
    }
    pool
}
