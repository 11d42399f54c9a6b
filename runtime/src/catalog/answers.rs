//! What a tool's definition says of its answers: their limit, and their shape.

use std::sync::Arc;

use toolguide_rules::{GUIDE_CAP, chars};

use super::entry::ServedGuide;
use super::{Entry, Runner, Style};
use crate::answer::{self, Limit};
use crate::search::signature;

/// Claude Code moves an answer of more characters to a file, unless its tool says otherwise.
const CLIENTS_OWN_LIMIT: usize = 50_000;
const RAISED_LIMIT: &str = "anthropic/maxResultSizeChars";

impl Style {
    /// The limit on the answers of `entry`, or on those that come from no tool.
    pub fn limit(self, entry: Option<&Entry>) -> Option<Limit> {
        let (own, newest_last) = match entry.map(|entry| &entry.runner) {
            Some(Runner::Declared { tool, .. }) => (tool.answer_limit, tool.newest_last),
            _ => (None, false),
        };
        let bytes = own.or(self.answer_limit)?;
        Some(Limit {
            bytes,
            page_bytes: bytes.min(self.answer_limit.unwrap_or(CLIENTS_OWN_LIMIT)),
            newest_last,
        })
    }
}

impl Entry {
    /// The last step in building an entry, once its guide is settled.
    pub(super) fn describe_answers(&mut self, style: Style) {
        if style.without_output_schemas
            && let Some(schema) = self.info.definition.output_schema.take()
        {
            self.add_to_guide(format!("Result type: {}", signature(&schema)), style);
        }
        let Some(limit) = style.limit(Some(self)) else {
            return;
        };
        let definition = &mut self.info.definition;
        if let Some(schema) = &mut definition.output_schema {
            *schema = Arc::new(answer::relax(schema, limit));
        }
        if let Runner::Declared { tool, .. } = self.runner
            && tool.answer_limit.is_some_and(|own| own > CLIENTS_OWN_LIMIT)
        {
            let meta = definition.meta.get_or_insert_default();
            meta.entry(RAISED_LIMIT).or_insert(limit.bytes.into());
        }
    }

    /// The caps are on what an author writes, so they do not hold for `text`.
    fn add_to_guide(&mut self, text: String, style: Style) {
        let append = |to: &mut String| to.extend([if to.is_empty() { "" } else { "\n\n" }, &text]);
        if style.full_descriptions {
            return append(
                self.info
                    .definition
                    .description
                    .get_or_insert_default()
                    .to_mut(),
            );
        }
        let guide = self.guide.get_or_insert(ServedGuide {
            text: String::new(),
            chars: 0,
            topics: &[],
        });
        append(&mut guide.text);
        // A guide that counted as more would be deferred even when it is asked for alone.
        let of_topics: usize = guide.topics.iter().map(|topic| topic.chars).sum();
        guide.chars = chars(&guide.text).min(GUIDE_CAP.saturating_sub(of_topics));
    }
}
