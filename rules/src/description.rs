//! Finds the marker, and anything that was meant to be one.

use crate::text::{char_at, holds_at, slice, trim, trim_end, trim_start};
use crate::{MARKER, Mistake};

/// A description that holds at most one marker, with text on both sides of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description<'a> {
    head: &'a str,
    guide: Option<&'a str>,
}

impl<'a> Description<'a> {
    /// Splits `text` at its marker and trims both sides. Text with no marker is kept whole.
    pub const fn parse(text: &'a str) -> Result<Self, Mistake<'a>> {
        let at = match find(text) {
            Found::Nothing if trim(text).is_empty() => return Err(Mistake::Blank),
            Found::Nothing => {
                return Ok(Self {
                    head: text,
                    guide: None,
                });
            }
            Found::NearMiss(found) => return Err(Mistake::NearMiss(found)),
            Found::Marker(at) => at,
        };
        let head = trim(text.split_at(at).0);
        let guide = trim(text.split_at(at + MARKER.len()).1);
        match find(guide) {
            Found::Marker(_) => Err(Mistake::SecondMarker),
            Found::NearMiss(found) => Err(Mistake::NearMiss(found)),
            Found::Nothing if head.is_empty() => Err(Mistake::BlankHead),
            Found::Nothing if guide.is_empty() => Err(Mistake::BlankGuide),
            Found::Nothing => Ok(Self {
                head,
                guide: Some(guide),
            }),
        }
    }

    /// The text before the marker, or all of it.
    pub const fn head(&self) -> &'a str {
        self.head
    }

    /// The text after the marker.
    pub const fn guide(&self) -> Option<&'a str> {
        self.guide
    }
}

/// Refuses a marker or a near miss in text that is served whole, such as a title.
pub const fn check_unsplit(text: &str) -> Result<(), Mistake<'_>> {
    match find(text) {
        Found::Nothing => Ok(()),
        Found::Marker(_) => Err(Mistake::NeverSplit(MARKER)),
        Found::NearMiss(found) => Err(Mistake::NeverSplit(found)),
    }
}

enum Found<'a> {
    Nothing,
    Marker(usize),
    NearMiss(&'a str),
}

const WORD: &[u8] = b"GUIDE";

/// The first marker or near miss in `text`.
const fn find(text: &str) -> Found<'_> {
    // Slice patterns make no calls, which keeps long texts cheap for the const evaluator.
    let mut rest = text.as_bytes();
    while let [_, tail @ ..] = rest {
        if let [
            b'g' | b'G',
            b'u' | b'U',
            b'i' | b'I',
            b'd' | b'D',
            b'e' | b'E',
            ..,
        ] = rest
        {
            match classify(text, text.len() - rest.len()) {
                Found::Nothing => {}
                found => return found,
            }
        }
        rest = tail;
    }
    Found::Nothing
}

/// What the word "guide" at byte `at` is part of.
const fn classify(text: &str, at: usize) -> Found<'_> {
    let (before, after) = (text.split_at(at).0, text.split_at(at + WORD.len()).1);
    let upper = holds_at(text.as_bytes(), at, WORD);
    match (before.as_bytes(), after.as_bytes()) {
        ([.., b'<', b'<', b'<'], _) | (_, [b'>', b'>', b'>', ..]) if upper => {}
        ([.., b'<', b'<'], [b'>', b'>', ..]) if upper => return Found::Marker(at - 2),
        ([.., b'<' | b'>'], _) | (_, [b'<' | b'>', ..]) if upper => {}
        _ if matches!(trim_end(before).as_bytes(), [.., b'<', b'<']) => {}
        _ => return Found::Nothing,
    }
    Found::NearMiss(with_brackets(text, at))
}

/// The word at byte `at` with the brackets around it, to quote in a message.
const fn with_brackets(text: &str, at: usize) -> &str {
    let bytes = text.as_bytes();
    let mut start = at;
    let mut left = trim_end(text.split_at(at).0).len();
    while left > 0 && matches!(bytes[left - 1], b'<' | b'>') {
        left -= 1;
        start = left;
    }
    let mut end = at;
    while end < text.len() && char_at(text, end).is_ascii_alphabetic() {
        end += 1;
    }
    let mut right = text.len() - trim_start(text.split_at(end).1).len();
    while right < text.len() && matches!(bytes[right], b'<' | b'>') {
        right += 1;
        end = right;
    }
    slice(text, start, end)
}

/// Text that is served whole says something, and has no marker.
pub const fn check_whole(text: &str) -> Result<(), Mistake<'_>> {
    match trim(text).is_empty() {
        true => Err(Mistake::Blank),
        false => check_unsplit(text),
    }
}
