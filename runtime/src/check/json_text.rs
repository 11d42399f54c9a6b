//! Reads an array or an object that a client sent as a string.

use serde_json::Value;

/// Text is one value to the transport's limits, and each value in it costs about 100 bytes.
pub const MOST_VALUES: usize = 100_000;

/// Why well-formed text is not taken.
#[derive(Clone, Copy)]
pub enum Unfit {
    RepeatedKey,
    TooLarge,
}

/// The value in `text`, or `None` if it is no JSON. `room` is how many values may yet be built.
pub fn parse(text: &str, room: &mut usize) -> Option<Result<Value, Unfit>> {
    let (mut keys, mut values) = (0, 1);
    let (mut in_string, mut bytes) = (false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            b':' if !in_string => keys += 1,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    let Some(left) = room.checked_sub(values) else {
        return Some(Err(Unfit::TooLarge));
    };
    let value = serde_json::from_str(text).ok()?;
    *room = left;
    // `serde_json` keeps the last of two equal keys, so it then holds fewer than the text.
    Some(match count_keys(&value) == keys {
        true => Ok(value),
        false => Err(Unfit::RepeatedKey),
    })
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_keys).sum(),
        Value::Object(members) => members.len() + members.values().map(count_keys).sum::<usize>(),
        _ => 0,
    }
}
