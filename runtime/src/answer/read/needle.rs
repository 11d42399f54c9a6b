//! `find` and `~`: text to look for in any letter case.

use crate::answer::document::{Entry, Node};

pub struct Needle {
    text: String,
    /// As compact JSON would have it, if it may have been copied from JSON.
    json: Option<String>,
}

impl Needle {
    pub fn new(text: &str) -> Self {
        let text = fold_case(text);
        let compact = || text.replace("\": ", "\":").replace(", \"", ",\"");
        let json = text.contains(['"', '\\']).then(compact);
        Self { text, json }
    }

    pub fn is_in(&self, text: &str) -> bool {
        fold_case(text).contains(&self.text)
    }

    /// How many characters of `text` come before it.
    pub fn position(&self, text: &str) -> Option<usize> {
        let (start, mut end) = (fold_case(text).find(&self.text)?, 0);
        text.chars().position(|char| {
            end += folded(char).map(char::len_utf8).sum::<usize>();
            end > start
        })
    }

    /// Whether a string or a scalar anywhere in `value` has it. Keys count only as part of JSON,
    /// since every item has the same ones.
    pub fn is_within(&self, value: Node<'_>) -> bool {
        value.leaves().any(|leaf| self.is_in(&leaf.decoded())) || self.is_in_json(&[value.raw()])
    }

    /// As [`is_within`](Self::is_within), but an object's member is found by its own key too.
    pub fn is_in_entry(&self, entry: Entry<'_>) -> bool {
        self.is_within(entry.value)
            || !entry.label.is_empty()
                && (self.is_in(&entry.name()) || self.is_in_json(&[entry.label, entry.value.raw()]))
    }

    fn is_in_json(&self, parts: &[&str]) -> bool {
        self.json.as_ref().is_some_and(|compact| {
            let json = fold_case(&parts.concat());
            json.contains(compact) || json.contains(&self.text)
        })
    }
}

fn fold_case(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.chars().flat_map(folded).collect(),
    }
}

/// By way of upper case, so that `ß` meets `SS` and a final sigma any other.
fn folded(char: char) -> impl Iterator<Item = char> {
    char.to_uppercase().flat_map(char::to_lowercase)
}
