//! Guesses which added tool is a removed one under a new name.

use std::collections::HashMap;

use serde::Serialize;

use super::{schema, tool::input_schema};
use crate::{Tool, overlap};

/// The name score from which two tools with one input schema get a hint.
const THRESHOLD: f64 = 0.5;
/// How many added tools are tried for each removed one.
const MAX_CANDIDATES: usize = 200;

/// A guess that a tool was renamed. The removal still counts as breaking.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RenameHint {
    /// The removed tool.
    pub from: String,
    /// The added tool, whose input schema is identical.
    pub to: String,
    /// How alike the two names are, by [`overlap::name_score`].
    pub score: f64,
}

/// For each removed tool, the added one with the same input schema and the closest name.
pub fn hints(removed: &[&Tool], added: &[&Tool]) -> Vec<RenameHint> {
    let mut by_word: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, tool) in added.iter().enumerate() {
        for word in overlap::name_words(tool.name()) {
            by_word.entry(word).or_default().push(at);
        }
    }
    let mut hints = Vec::new();
    for from in removed {
        let words = overlap::name_words(from.name());
        let mut holders: Vec<_> = words.iter().filter_map(|word| by_word.get(word)).collect();
        // The rarest words first: a tool that shares only common ones is the least alike.
        holders.sort_by_key(|tools| tools.len());
        let mut near: Vec<_> = holders.into_iter().flatten().take(MAX_CANDIDATES).collect();
        near.sort_unstable();
        near.dedup();
        let score = |&at: &usize| {
            (
                added[at],
                overlap::name_score(from.name(), added[at].name()),
            )
        };
        let mut near: Vec<_> = near.into_iter().map(score).collect();
        near.retain(|(_, score)| *score >= THRESHOLD);
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        let same = |(to, _): &(&Tool, f64)| schema::same(input_schema(from), input_schema(to));
        hints.extend(
            near.into_iter()
                .take(16)
                .find(same)
                .map(|(to, score)| RenameHint {
                    from: from.label(),
                    to: to.label(),
                    score,
                }),
        );
    }
    hints
}
