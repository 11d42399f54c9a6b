//! An answer's text with an index, and the values in it.
//!
//! Nothing is parsed into a tree. A value is a span of the text, so numbers keep their digits and
//! a document takes little more memory than its text.

mod index;
mod node;
mod scan;
mod text;

use serde::de::IgnoredAny;

pub use index::DEEPEST;
pub use node::{Entry, Kind, Node};
pub use text::Text;

use index::Large;

#[derive(Debug)]
pub struct Document {
    /// Compact, if it is JSON.
    text: String,
    is_json: bool,
    large: Vec<Large>,
}

impl Document {
    /// JSON if `text` is an object or an array, and otherwise plain text.
    pub fn new(mut text: String) -> Self {
        let json = text.trim_start_matches('\u{feff}');
        let is_json = json.trim_ascii_start().starts_with(['{', '['])
            && serde_json::from_str::<IgnoredAny>(json).is_ok();
        if !is_json {
            return Self::plain(text);
        }
        let mark = text.len() - json.len();
        text.replace_range(..mark, "");
        Self::json(text)
    }

    /// `text` must be valid JSON.
    pub fn json(text: String) -> Self {
        match index::of_json(&text) {
            Some(large) => Self {
                text,
                is_json: true,
                large,
            },
            None => Self::json(scan::compact(text)),
        }
    }

    pub fn plain(text: String) -> Self {
        Self {
            large: vec![Large::of_text(0, text.len(), Text::plain(&text))],
            is_json: false,
            text,
        }
    }

    /// Puts JSON that is not an object under `result`, so that a notice can stand beside it.
    pub fn into_object(mut self) -> Self {
        const OPENING: &str = r#"{"result":"#;
        if !self.is_json || self.text.starts_with('{') {
            return self;
        }
        self.text.reserve_exact(OPENING.len() + 1);
        self.text.insert_str(0, OPENING);
        self.text.push('}');
        for large in &mut self.large {
            large.start += OPENING.len();
            large.end += OPENING.len();
        }
        self
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn into_string(self) -> String {
        self.text
    }

    pub fn root(&self) -> Node<'_> {
        Node::root(self)
    }

    /// Gives back spare capacity, and says how many bytes it then holds.
    pub fn shrink(&mut self) -> usize {
        self.text.shrink_to_fit();
        let marks = self.large.iter().map(|large| size_of_val(&*large.marks));
        self.text.len() + size_of_val(&*self.large) + marks.sum::<usize>()
    }

    fn large_at(&self, start: usize) -> Option<&Large> {
        let found = self.large.binary_search_by_key(&start, |large| large.start);
        found.ok().map(|at| &self.large[at])
    }
}
