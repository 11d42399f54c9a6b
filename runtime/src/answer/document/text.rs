//! Text addressed by character, whether it is plain or the inside of a JSON string.

use std::borrow::Cow;

use super::index::{BLOCK, Large, Mark};

#[derive(Debug)]
pub struct Text<'a> {
    raw: &'a str,
    is_escaped: bool,
    len: usize,
    marks: Cow<'a, [Mark]>,
}

impl<'a> Text<'a> {
    pub fn plain(raw: &'a str) -> Self {
        Self::counted(raw, false)
    }

    /// What stands between the quotes of a valid JSON string.
    pub fn escaped(raw: &'a str) -> Self {
        Self::counted(raw, true)
    }

    pub(super) fn indexed(raw: &'a str, is_escaped: bool, large: &'a Large) -> Self {
        Self {
            raw,
            is_escaped,
            len: large.len,
            marks: Cow::Borrowed(&large.marks),
        }
    }

    fn counted(raw: &'a str, is_escaped: bool) -> Self {
        let (mut marks, mut end) = (Vec::new(), Mark::default());
        while end.offset < raw.len() {
            if end.offset >= marks.last().map_or(0, |mark: &Mark| mark.offset) + BLOCK {
                marks.push(end);
            }
            let block = floor_to_char(&raw[end.offset..], BLOCK);
            let escape = is_escaped.then(|| memchr::memchr(b'\\', block.as_bytes()));
            let (chars, bytes) = match escape.flatten().unwrap_or(block.len()) {
                0 => (1, unescape(block).1),
                run => (block[..run].chars().count(), run),
            };
            end.ordinal += chars;
            end.offset += bytes;
        }
        Self {
            raw,
            is_escaped,
            len: end.ordinal,
            marks: marks.into(),
        }
    }

    pub(super) fn into_marks(self) -> Vec<Mark> {
        self.marks.into_owned()
    }

    /// How many characters it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Its first characters as they are written, in at most `bytes`, and how many those are.
    pub fn head(&self, bytes: usize) -> (&'a str, usize) {
        let end = self.seek(|mark, width| mark.offset + width > bytes);
        (&self.raw[..end.offset], end.ordinal)
    }

    /// As [`head`](Self::head), from the other end.
    pub fn tail(&self, bytes: usize) -> (&'a str, usize) {
        let start = self.seek(|mark, _| self.raw.len() - mark.offset <= bytes);
        (&self.raw[start.offset..], self.len - start.ordinal)
    }

    /// Its characters from number `from` on.
    pub fn chars(&self, from: usize) -> impl Iterator<Item = char> {
        let mut offset = self.seek(|mark, _| mark.ordinal >= from).offset;
        std::iter::from_fn(move || {
            let (char, width) = self.char_at(offset)?;
            offset += width;
            Some(char)
        })
    }

    /// The first character that is `reached`, given its place and its width, or else the end.
    fn seek(&self, reached: impl Fn(Mark, usize) -> bool) -> Mark {
        let is_before = |mark: &Mark| {
            let found = self.char_at(mark.offset);
            found.filter(|&(_, width)| !reached(*mark, width))
        };
        let passed = self.marks.partition_point(|mark| is_before(mark).is_some());
        let mut mark = self.marks[..passed].last().copied().unwrap_or_default();
        while let Some((_, width)) = is_before(&mark) {
            mark.ordinal += 1;
            mark.offset += width;
        }
        mark
    }

    fn char_at(&self, offset: usize) -> Option<(char, usize)> {
        let rest = &self.raw[offset..];
        match rest.chars().next()? {
            '\\' if self.is_escaped => Some(unescape(rest)),
            char => Some((char, char.len_utf8())),
        }
    }
}

/// The text that the inside of a valid JSON string stands for.
pub fn decode(mut raw: &str) -> Cow<'_, str> {
    let mut decoded = String::new();
    while let Some(at) = raw.find('\\') {
        let (char, width) = unescape(&raw[at..]);
        decoded.push_str(&raw[..at]);
        decoded.push(char);
        raw = &raw[at + width..];
    }
    match decoded.is_empty() {
        true => raw.into(),
        false => (decoded + raw).into(),
    }
}

/// The character that the escape at the start of `raw` stands for, and the escape's width.
fn unescape(raw: &str) -> (char, usize) {
    let char = match raw.as_bytes()[1] {
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => {
            let units = [0, 6].into_iter().map_while(|at| {
                let digits = raw.get(at..at + 6)?.strip_prefix("\\u")?;
                u16::from_str_radix(digits, 16).ok()
            });
            // JSON allows half a surrogate pair, which is no character.
            let decoded = char::decode_utf16(units).next().and_then(Result::ok);
            let char = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return (char, 6 * char.len_utf16());
        }
        other => other.into(),
    };
    (char, 2)
}

fn floor_to_char(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}
