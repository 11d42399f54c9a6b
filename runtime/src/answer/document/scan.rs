//! Steps over JSON text that is known to be valid.

use memchr::memchr2;

/// Where the string that opens at `start` ends, after its closing quote.
pub fn string_end(json: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    loop {
        at += memchr2(b'"', b'\\', &json[at..]).expect("a valid string is closed");
        if json[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
}

/// Where the value at `start` of compact JSON ends.
pub fn value_end(json: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start, 0_usize);
    while let Some(&byte) = json.get(at) {
        match byte {
            b',' | b']' | b'}' if depth == 0 => break,
            b'"' => at = string_end(json, at) - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// Removes the space between tokens. Numbers and escapes stay as they are written.
pub fn compact(json: String) -> String {
    let mut bytes = json.into_bytes();
    let (mut read, mut written) = (0, 0);
    while let Some(&byte) = bytes.get(read) {
        if byte == b'"' {
            let end = string_end(&bytes, read);
            bytes.copy_within(read..end, written);
            written += end - read;
            read = end;
        } else {
            bytes[written] = byte;
            written += usize::from(!is_space(byte));
            read += 1;
        }
    }
    bytes.truncate(written);
    String::from_utf8(bytes).expect("only ASCII was removed")
}
