//! What is searched of each tool, and the order of the tools that a query finds.

use std::collections::HashMap;

use rmcp::model;
use serde_json::Value;
use toolguide_rules::POINTER;

use super::overview::Labels;
use super::rank::{Builder, Field, Ranking};
use crate::json::Object;

/// A tool as a search reads it.
pub struct Document<'t> {
    pub labels: Labels<'t>,
    pub definition: &'t model::Tool,
    pub guide: &'t str,
}

/// Tools are known here by their place among the documents that it was built from.
pub struct Index {
    ranking: Ranking,
    /// The tools by the [`letters`] of their names.
    by_letters: HashMap<String, Vec<usize>>,
}

impl Index {
    pub fn new<'t>(documents: impl Iterator<Item = Document<'t>>) -> Self {
        let mut builder = Builder::default();
        let mut by_letters: HashMap<_, Vec<_>> = HashMap::new();
        let mut parameters = String::new();
        for (at, document) in documents.enumerate() {
            let (Labels { name, tags, module }, tool) = (document.labels, document.definition);
            let title = (tool.title.as_deref()).or(tool
                .annotations
                .as_ref()
                .and_then(|hints| hints.title.as_deref()));
            let labels = Vec::from_iter(tags.iter().copied().chain(title).chain(module));
            let description = tool.description.as_deref().unwrap_or_default();
            let (head, rest) = opening(description.strip_suffix(POINTER).unwrap_or(description));
            parameters.clear();
            collect_text(&tool.input_schema, &mut parameters);
            builder.add(&[
                (Field::Name, name),
                (Field::Labels, &labels.join(" ")),
                (Field::Head, head),
                (Field::Parameters, &parameters),
                (Field::Guide, rest),
                (Field::Guide, document.guide),
            ]);
            by_letters.entry(letters(name)).or_default().push(at);
        }
        Self {
            ranking: builder.finish(),
            by_letters,
        }
    }

    /// The tools among `shown` that match `query`, each with its score, in no order.
    ///
    /// A tool whose name the query spells out, as `list issues` or `use list_issues` does, is
    /// above all others.
    pub fn matches(&self, query: &str, shown: &[bool]) -> Vec<(usize, f32)> {
        const SPELLED_OUT: f32 = 1e4;
        let mut scores = self.ranking.scores(query, shown);
        let words = query.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'));
        // A plain word in a sentence is only a word, even if a tool has it as its name.
        let is_identifier = |word: &&str| {
            let mut rest = word.bytes().skip(1);
            word.contains(['_', '-']) || rest.any(|letter| letter.is_ascii_uppercase())
        };
        for name in words.filter(is_identifier).chain([query]) {
            for &at in self.by_letters.get(&letters(name)).into_iter().flatten() {
                scores[at] += if scores[at] < SPELLED_OUT {
                    SPELLED_OUT
                } else {
                    0.0
                };
            }
        }
        let scores = scores.into_iter().enumerate();
        scores
            .filter(|&(at, score)| score > 0.0 && shown[at])
            .collect()
    }
}

/// The places of the best `count` of `matches`, in order. Ties go to the earlier tool.
pub fn best(mut matches: Vec<(usize, f32)>, count: usize) -> Vec<usize> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if count < matches.len() {
        matches.select_nth_unstable_by(count, order);
        matches.truncate(count);
    }
    matches.sort_unstable_by(order);
    matches.into_iter().map(|(at, _)| at).collect()
}

/// A name without its case and its signs, or as it is if it has nothing else.
fn letters(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric());
    let letters: String = letters.flat_map(char::to_lowercase).collect();
    if letters.is_empty() {
        name.into()
    } else {
        letters
    }
}

/// Splits a long description where a head would end. What a tool does is said first, and must not
/// drown in the examples that follow.
fn opening(description: &str) -> (&str, &str) {
    const LEAST_BYTES: usize = 240;
    let mut rest = description
        .char_indices()
        .skip_while(|&(at, _)| at < LEAST_BYTES);
    let end = rest.find(|(_, c)| matches!(c, '.' | '\n' | '。'));
    description.split_at(end.map_or(description.len(), |(at, _)| at))
}

/// The names, docs and allowed values of a schema, at every depth.
fn collect_text(schema: &Object, text: &mut String) {
    for (key, value) in schema {
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        for value in values {
            match (key.as_str(), value) {
                ("description" | "enum" | "const", Value::String(words)) => {
                    text.extend([words, " "]);
                }
                ("properties", Value::Object(members)) => {
                    for (name, member) in members {
                        text.extend([name, " "]);
                        member
                            .as_object()
                            .inspect(|member| collect_text(member, text));
                    }
                }
                (_, Value::Object(inner)) => collect_text(inner, text),
                _ => {}
            }
        }
    }
}
