//! Replacements in a text, and where they move its positions.

use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { range, text }
    }
}

/// Edits in the order of the text, none overlapping another.
pub struct Patch(Vec<Edit>);

impl Patch {
    /// An edit inside another is dropped. Insertions at one place keep their order.
    pub fn new(mut edits: Vec<Edit>) -> Self {
        edits
            .sort_by_key(|Edit { range, .. }| (range.start, !range.is_empty(), Reverse(range.end)));
        let mut kept: Vec<Edit> = Vec::new();
        for edit in edits {
            match kept.last_mut() {
                Some(last) if edit.range.start < last.range.end => {
                    last.range.end = last.range.end.max(edit.range.end);
                }
                _ => kept.push(edit),
            }
        }
        Self(kept)
    }

    /// The part of `text` that is `within`, which holds every edit, as edited.
    pub fn apply(&self, text: &str, within: Range<usize>) -> String {
        let mut edited = String::new();
        let mut done = within.start;
        for edit in &self.0 {
            edited += &text[done..edit.range.start];
            edited += &edit.text;
            done = edit.range.end;
        }
        edited + &text[done..within.end]
    }

    /// Where a position of the old text is in the new one.
    pub fn forward(&self, at: usize) -> usize {
        follow(at, self.pairs())
    }

    /// Where a position of the new text was in the old one.
    pub fn back(&self, at: usize) -> usize {
        follow(at, self.pairs().map(|(old, new)| (new, old)))
    }

    /// Each edit's range in the old text and in the new.
    fn pairs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.0.iter().scan((0, 0), |(old_end, new_end), edit| {
            let start = *new_end + edit.range.start - *old_end;
            (*old_end, *new_end) = (edit.range.end, start + edit.text.len());
            Some((edit.range.clone(), start..*new_end))
        })
    }
}

fn follow(at: usize, pairs: impl Iterator<Item = (Range<usize>, Range<usize>)>) -> usize {
    match pairs.take_while(|(from, _)| from.start <= at).last() {
        Some((from, to)) if at < from.end => to.start,
        Some((from, to)) => to.end + at - from.end,
        None => at,
    }
}

/// The line that holds byte `at`, counted from 1.
pub fn line_of(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count()
}

/// `text` with the line endings that `file` starts with.
pub fn with_endings_of(file: &str, text: &str) -> String {
    match file.find('\n') {
        Some(at) if file[..at].ends_with('\r') => text.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => text.into(),
    }
}
