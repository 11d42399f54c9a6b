//! One value of a document.

use std::borrow::Cow;

use super::index::Mark;
use super::text::{self, Text};
use super::{Document, scan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    /// A JSON string, or all of a document that is not JSON.
    String,
    /// A number, `true`, `false` or `null`.
    Scalar,
}

#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    document: &'a Document,
    start: usize,
    end: usize,
}

/// An item of an array, or a member of an object.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub ordinal: usize,
    /// A member's `"key":`, as it is written. It is empty for an item.
    pub label: &'a str,
    pub value: Node<'a>,
}

impl<'a> Node<'a> {
    pub(super) fn root(document: &'a Document) -> Self {
        Self {
            document,
            start: 0,
            end: document.text.len(),
        }
    }

    fn at(document: &'a Document, start: usize) -> Self {
        let bytes = document.text.as_bytes();
        let may_be_large = matches!(bytes[start], b'{' | b'[' | b'"');
        let large = may_be_large.then(|| document.large_at(start)).flatten();
        Self {
            document,
            start,
            end: large.map_or_else(|| scan::value_end(bytes, start), |large| large.end),
        }
    }

    /// As it is written.
    pub fn raw(self) -> &'a str {
        &self.document.text[self.start..self.end]
    }

    /// In bytes.
    pub fn size(self) -> usize {
        self.end - self.start
    }

    pub fn kind(self) -> Kind {
        match self.raw().as_bytes().first() {
            _ if !self.document.is_json => Kind::String,
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'"') => Kind::String,
            _ => Kind::Scalar,
        }
    }

    pub fn has_entries(self) -> bool {
        matches!(self.kind(), Kind::Object | Kind::Array)
    }

    /// How many items or members it has, or else how many characters.
    pub fn len(self) -> usize {
        match self.document.large_at(self.start) {
            Some(large) => large.len,
            None if self.has_entries() => self.entries(0).count(),
            None => self.text().len(),
        }
    }

    /// An upper bound on the bytes of its keys.
    pub fn longest_key(self) -> usize {
        let scanned = || self.entries(0).map(|entry| entry.label.len()).max();
        let large = self.document.large_at(self.start);
        large.map_or_else(|| scanned().unwrap_or(0), |large| large.longest_key)
    }

    /// A string's characters. Any other value gives those of its JSON.
    pub fn text(self) -> Text<'a> {
        let is_escaped = self.document.is_json;
        match (self.kind(), self.document.large_at(self.start)) {
            (Kind::String, Some(large)) => Text::indexed(self.inside(), is_escaped, large),
            (Kind::String, None) => Text::escaped(self.inside()),
            _ => Text::plain(self.raw()),
        }
    }

    /// All of [`text`](Self::text).
    pub fn decoded(self) -> Cow<'a, str> {
        match self.kind() {
            Kind::String if self.document.is_json => text::decode(self.inside()),
            _ => self.raw().into(),
        }
    }

    fn inside(self) -> &'a str {
        match self.document.is_json {
            true => &self.document.text[self.start + 1..self.end - 1],
            false => self.raw(),
        }
    }

    /// Its items or members from number `from` on. Other values have none.
    pub fn entries(self, from: usize) -> impl Iterator<Item = Entry<'a>> {
        let large = (from > 0).then(|| self.document.large_at(self.start));
        let marks = large.flatten().map_or(&[][..], |large| &large.marks);
        let passed = marks.partition_point(|mark| mark.ordinal <= from);
        let resumed = marks[..passed].last().copied().unwrap_or_default();
        let Mark { ordinal, offset } = resumed;

        let (json, kind) = (&self.document.text, self.kind());
        let mut at = match self.has_entries() {
            true => self.start + 1 + offset,
            false => self.end,
        };
        let entries = (ordinal..).map_while(move |ordinal| {
            (at + 1 < self.end).then(|| {
                let start = match kind {
                    Kind::Object => scan::string_end(json.as_bytes(), at) + 1,
                    _ => at,
                };
                let (label, value) = (&json[at..start], Self::at(self.document, start));
                at = value.end + 1;
                Entry {
                    ordinal,
                    label,
                    value,
                }
            })
        });
        entries.skip(from - ordinal)
    }

    /// The strings and scalars in it at any depth, but for keys.
    pub fn leaves(self) -> impl Iterator<Item = Self> {
        let (json, mut at) = (self.document.text.as_bytes(), self.start);
        std::iter::from_fn(move || {
            while at < self.end {
                let start = at;
                at = match json[at] {
                    b'{' | b'}' | b'[' | b']' | b',' | b':' => {
                        at += 1;
                        continue;
                    }
                    b'"' => scan::string_end(json, at),
                    _ => scan::value_end(json, at),
                };
                if json.get(at) != Some(&b':') {
                    return Some(Self {
                        start,
                        end: at,
                        ..self
                    });
                }
            }
            None
        })
    }

    /// The member or item called `name`. Of two members with one name it is the last, as in parsers.
    pub fn child(self, name: &str) -> Option<Self> {
        let entry = match self.kind() {
            Kind::Array => self.entries(name.parse().ok()?).next(),
            _ => self.entries(0).filter(|entry| entry.name() == name).last(),
        };
        entry.map(|entry| entry.value)
    }

    /// What lies at the end of a path of names.
    pub fn descendant(self, names: &[String]) -> Option<Self> {
        names.iter().try_fold(self, |node, name| node.child(name))
    }
}

impl<'a> Entry<'a> {
    /// Its key, or its number.
    pub fn name(self) -> Cow<'a, str> {
        match self.label.len() {
            0 => self.ordinal.to_string().into(),
            len => text::decode(&self.label[1..len - 2]),
        }
    }

    /// The bytes that it takes among others, with a comma.
    pub fn size(self) -> usize {
        self.label.len() + self.value.size() + 1
    }
}
