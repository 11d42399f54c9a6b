//! Notes where the large values of a document lie, so that a reader can jump over and into them.
//!
//! Small values are not noted. Scanning one is cheap, and noting each would take more memory than
//! the text does.

use super::scan;
use super::text::Text;

/// A value longer than this is large, and has a [`Mark`] about this often.
pub const BLOCK: usize = 4096;

/// Arrays and objects that lie within this many others are read as text, not by their members.
pub const DEEPEST: usize = 120;

/// A place to resume from: the item or character with this number starts at this byte.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub ordinal: usize,
    /// From the first item or character of the value.
    pub offset: usize,
}

#[derive(Debug, Default)]
pub struct Large {
    pub start: usize,
    pub end: usize,
    /// Its items, members or characters.
    pub len: usize,
    /// In bytes, with the quotes.
    pub longest_key: usize,
    pub marks: Vec<Mark>,
}

impl Large {
    pub fn of_text(start: usize, end: usize, text: Text<'_>) -> Self {
        Self {
            start,
            end,
            len: text.len(),
            longest_key: 0,
            marks: text.into_marks(),
        }
    }

    fn count_comma(&mut self, at: usize) {
        let (ordinal, offset) = (self.len, at - self.start);
        if offset >= self.marks.last().map_or(0, |mark| mark.offset) + BLOCK {
            self.marks.push(Mark { ordinal, offset });
        }
        self.len += 1;
    }
}

/// The large values of valid `json` by where they start, unless it is not compact.
pub fn of_json(json: &str) -> Option<Vec<Large>> {
    let bytes = json.as_bytes();
    let (mut large, mut open) = (Vec::new(), Vec::<Large>::new());
    let (mut at, mut too_deep) = (0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => {
                let end = scan::string_end(bytes, at);
                if bytes.get(end) == Some(&b':') {
                    if let (0, Some(object)) = (too_deep, open.last_mut()) {
                        object.longest_key = object.longest_key.max(end - at);
                    }
                } else if end - at > BLOCK {
                    large.push(Large::of_text(
                        at,
                        end,
                        Text::escaped(&json[at + 1..end - 1]),
                    ));
                }
                at = end - 1;
            }
            b'[' | b'{' if open.len() > DEEPEST => too_deep += 1,
            b'[' | b'{' => open.push(Large {
                start: at,
                len: 1,
                ..Large::default()
            }),
            b']' | b'}' if too_deep > 0 => too_deep -= 1,
            b']' | b'}' => {
                let end = at + 1;
                let closed = open.pop().filter(|closed| end - closed.start > BLOCK);
                large.extend(closed.map(|closed| Large { end, ..closed }));
            }
            b',' if too_deep == 0 => open.last_mut()?.count_comma(at),
            _ if scan::is_space(byte) => return None,
            _ => {}
        }
        at += 1;
    }
    large.sort_unstable_by_key(|value| value.start);
    Some(large)
}
