//! A resource's URI: a template of RFC 6570 with `{name}` and `{+path}`, or a URI without either.

use crate::Mistake;
use crate::text::{char_at, same};

/// One part of a [`UriTemplate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UriPiece<'a> {
    /// Text that a URI holds as it stands.
    Text(&'a str),
    /// `{name}`, which stays within one segment.
    Segment(&'a str),
    /// `{+name}`, which may hold any character.
    Path(&'a str),
}

impl<'a> UriPiece<'a> {
    /// The name of its variable, if it is one.
    pub const fn variable(self) -> Option<&'a str> {
        match self {
            Self::Text(_) => None,
            Self::Segment(name) | Self::Path(name) => Some(name),
        }
    }
}

/// A template that is well formed. It iterates over its pieces.
///
/// ```
/// use toolguide_rules::{UriPiece, UriTemplate};
///
/// let pieces: Vec<_> = UriTemplate::parse("file:///{+path}")?.collect();
/// assert_eq!(pieces, [UriPiece::Text("file:///"), UriPiece::Path("path")]);
/// # Ok::<(), toolguide_rules::Mistake>(())
/// ```
#[derive(Clone, Debug)]
pub struct UriTemplate<'a> {
    rest: &'a str,
}

impl<'a> UriTemplate<'a> {
    /// Checks that `template` makes URIs, and that its variables can be read back from them.
    pub const fn parse(template: &'a str) -> Result<Self, Mistake<'a>> {
        if !has_scheme(template) {
            return Err(Mistake::NoScheme(template));
        }
        let (mut rest, mut after_variable) = (template, false);
        while !rest.is_empty() {
            let (piece, tail) = match first_piece(rest) {
                Ok(split) => split,
                Err(mistake) => return Err(mistake),
            };
            if let Some(name) = piece.variable() {
                if after_variable {
                    return Err(Mistake::AdjacentVariable(name));
                }
                if (Self { rest: tail }).has(name) {
                    return Err(Mistake::RepeatedVariable(name));
                }
            }
            (rest, after_variable) = (tail, piece.variable().is_some());
        }
        Ok(Self { rest: template })
    }

    /// Whether the variable `name` is among the pieces that are left.
    pub const fn has(&self, name: &str) -> bool {
        let mut pieces = Self { rest: self.rest };
        while let Some(piece) = pieces.next_piece() {
            if matches!(piece.variable(), Some(variable) if same(variable, name)) {
                return true;
            }
        }
        false
    }

    /// [`Iterator::next`], in constants.
    pub const fn next_piece(&mut self) -> Option<UriPiece<'a>> {
        match first_piece(self.rest) {
            Ok((piece, rest)) if !self.rest.is_empty() => {
                self.rest = rest;
                Some(piece)
            }
            _ => None,
        }
    }
}

impl<'a> Iterator for UriTemplate<'a> {
    type Item = UriPiece<'a>;

    fn next(&mut self) -> Option<UriPiece<'a>> {
        self.next_piece()
    }
}

const fn has_scheme(text: &str) -> bool {
    let [b'a'..=b'z' | b'A'..=b'Z', rest @ ..] = text.as_bytes() else {
        return false;
    };
    let mut rest = rest;
    while let [
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'+' | b'-' | b'.',
        tail @ ..,
    ] = rest
    {
        rest = tail;
    }
    matches!(rest, [b':', ..])
}

const fn first_piece(text: &str) -> Result<(UriPiece<'_>, &str), Mistake<'_>> {
    let bytes = text.as_bytes();
    let start = match bytes {
        [b'{', b'+', ..] => 2,
        [b'{', ..] => 1,
        _ => return literal(text),
    };
    let mut end = start;
    while end < bytes.len() && (bytes[end].is_ascii_alphanumeric() || bytes[end] == b'_') {
        end += 1;
    }
    if end == start || !matches!(bytes.split_at(end).1, [b'}', ..]) {
        return Err(Mistake::UriExpression(text));
    }
    let (name, rest) = (
        text.split_at(end).0.split_at(start).1,
        text.split_at(end + 1).1,
    );
    match start {
        1 => Ok((UriPiece::Segment(name), rest)),
        _ => Ok((UriPiece::Path(name), rest)),
    }
}

const fn literal(text: &str) -> Result<(UriPiece<'_>, &str), Mistake<'_>> {
    let mut end = 0;
    loop {
        end += match text.as_bytes().split_at(end).1 {
            [] | [b'{', ..] => break,
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
            [byte, ..] if is_uri_character(*byte) => 1,
            _ => {
                let from = text.split_at(end).1;
                return Err(Mistake::UriCharacter(
                    from.split_at(char_at(from, 0).len_utf8()).0,
                ));
            }
        };
    }
    let (plain, rest) = text.split_at(end);
    Ok((UriPiece::Text(plain), rest))
}

/// A reserved or unreserved character of RFC 3986.
const fn is_uri_character(byte: u8) -> bool {
    byte.is_ascii_graphic()
        && !matches!(
            byte,
            b'"' | b'%' | b'<' | b'>' | b'\\' | b'^' | b'`' | b'{' | b'|' | b'}'
        )
}
