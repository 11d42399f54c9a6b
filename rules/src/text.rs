//! The `str` methods that are not `const` in the standard library.

/// The length that every cap is stated in: Unicode scalar values.
pub const fn chars(text: &str) -> usize {
    let mut bytes = text.as_bytes();
    let mut count = 0;
    while let [byte, rest @ ..] = bytes {
        count += (*byte & 0xC0 != 0x80) as usize;
        bytes = rest;
    }
    count
}

/// `a == b`, in constants.
pub const fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && holds_at(a.as_bytes(), 0, b.as_bytes())
}

/// Whether `text` has the words of `phrase`, however its lines are wrapped.
pub(crate) const fn says(text: &str, phrase: &str) -> bool {
    let mut rest = text.as_bytes();
    while let [_, tail @ ..] = rest {
        if starts_with_words(rest, phrase.as_bytes()) {
            return true;
        }
        rest = tail;
    }
    false
}

const fn starts_with_words(mut text: &[u8], mut phrase: &[u8]) -> bool {
    loop {
        (text, phrase) = match (text, phrase) {
            (_, []) => return true,
            ([a, ..], [b, ..]) if a.is_ascii_whitespace() && b.is_ascii_whitespace() => {
                (text.trim_ascii_start(), phrase.trim_ascii_start())
            }
            ([a, text @ ..], [b, phrase @ ..]) if *a == *b => (text, phrase),
            _ => return false,
        };
    }
}

pub(crate) const fn holds_at(text: &[u8], at: usize, part: &[u8]) -> bool {
    let mut i = 0;
    while i < part.len() {
        if at + i >= text.len() || text[at + i] != part[i] {
            return false;
        }
        i += 1;
    }
    true
}

pub(crate) const fn slice(text: &str, start: usize, end: usize) -> &str {
    text.split_at(end).0.split_at(start).1
}

pub(crate) const fn trim(text: &str) -> &str {
    trim_start(trim_end(text))
}

pub(crate) const fn trim_start(mut text: &str) -> &str {
    while !text.is_empty() && char_at(text, 0).is_whitespace() {
        text = text.split_at(char_at(text, 0).len_utf8()).1;
    }
    text
}

pub(crate) const fn trim_end(mut text: &str) -> &str {
    while !text.is_empty() {
        let mut last = text.len() - 1;
        while !text.is_char_boundary(last) {
            last -= 1;
        }
        if !char_at(text, last).is_whitespace() {
            break;
        }
        text = text.split_at(last).0;
    }
    text
}

/// The character that starts at byte `at`.
pub(crate) const fn char_at(text: &str, at: usize) -> char {
    let bytes = text.as_bytes();
    let width = bytes[at].leading_ones() as usize;
    let mut code = (bytes[at] & (0x7F >> width)) as u32;
    let mut i = 1;
    while i < width {
        code = code << 6 | (bytes[at + i] & 0x3F) as u32;
        i += 1;
    }
    char::from_u32(code).expect("a `str` holds UTF-8")
}
