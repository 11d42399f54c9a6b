//! "No sentence lost": follows each sentence of a tool through its head, guide and topics.

use std::collections::HashSet;

use serde_json::Value;
use toolguide_rules::POINTER;

use super::change::{Change, Kind};
use crate::{Tool, params};

/// The sentences of `text`, without the pointer that follows a head.
pub fn split(text: &str) -> Vec<String> {
    crate::sentences::split(text.strip_suffix(POINTER).unwrap_or(text))
}

/// A guide puts a note on a parameter after its name, as in ``- `limit`: Rows past it…``.
fn without_name(sentence: &str) -> Option<&str> {
    Some(sentence.strip_prefix('`')?.split_once("`: ")?.1)
}

/// A note on one value of an enum follows that value, as in `open: Not done yet.`
fn without_value(sentence: &str) -> Option<&str> {
    let (value, note) = sentence.split_once(": ")?;
    (!value.contains(' ')).then_some(note)
}

/// A set of sentences to look others up in.
#[derive(Clone, Default)]
pub struct Pool(HashSet<String>);

impl Pool {
    pub fn add(&mut self, text: &str) {
        for sentence in split(text) {
            let note = without_name(&sentence);
            let of_value = without_value(note.unwrap_or(&sentence));
            self.0
                .extend(note.into_iter().chain(of_value).map(String::from));
            self.0.insert(sentence);
        }
    }

    /// Adds every description in `value`, at any depth.
    fn add_descriptions(&mut self, value: &Value) {
        if let Some(text) = value["description"].as_str() {
            self.add(text);
            if let Some(Value::String(only)) = params::only_value(value, value) {
                self.add(&format!("{only}: {text}"));
            }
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

    /// Learns the halves of each of its sentences that `other` holds in two.
    fn learn_halves(&mut self, other: &Self) {
        let unmatched = self.0.iter().filter(|sentence| !other.has(sentence));
        let halves = unmatched
            .filter_map(|sentence| halves(&[other], sentence))
            .flatten();
        let halves: Vec<_> = halves.map(String::from).collect();
        self.0.extend(halves);
    }

    /// A change of `kind` for each sentence of `text` that is not here.
    pub fn lacking(&self, text: &str, kind: Kind, field: &str) -> Vec<Change> {
        lacking(&[self], text, kind, field)
    }
}

/// The two halves of `sentence`, if a marker in its middle has made it two of those in `pools`.
fn halves<'s>(pools: &[&Pool], sentence: &'s str) -> Option<[&'s str; 2]> {
    let is_held = |half: &&str| pools.iter().any(|pool| pool.0.contains(*half));
    let gaps = sentence.match_indices(' ').take(400);
    let mut halves = gaps.map(|(at, _)| [&sentence[..at], &sentence[at + 1..]]);
    halves.find(|halves| halves.iter().all(is_held))
}

/// A change of `kind` for each sentence of `text` that is in none of `pools`.
fn lacking(pools: &[&Pool], text: &str, kind: Kind, field: &str) -> Vec<Change> {
    let verb = match kind {
        Kind::SentenceAdded => "Added",
        _ => "Dropped",
    };
    let is_heading = |sentence: &str| matches!(sentence, "Parameters:" | "Result:");
    let is_held = |s: &str| pools.iter().any(|pool| pool.has(s)) || halves(pools, s).is_some();
    (split(text).iter())
        .filter(|sentence| !is_heading(sentence) && !is_held(sentence))
        .map(|sentence| Change::new(kind, field, format!("{verb}: “{sentence}”")))
        .collect()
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
    /// Each version comes with the sentences of its topics.
    pub fn new((mut said, old): (Pool, &Tool), (mut kept, new): (Pool, &Tool)) -> Self {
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
        let mut in_place = Pool::default();
        in_place.add(new);
        let dropped = lacking(&[&self.kept, &in_place], old, Kind::SentenceDropped, field);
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
