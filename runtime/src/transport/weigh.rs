//! Tells from a message's text how much memory it will take, before any is spent.

use rmcp::ErrorData;

use crate::lifecycle::Limits;

/// About what one parsed key or value takes.
const VALUE_BYTES: usize = 200;

/// The bytes that `text` takes once parsed, unless it holds too many values.
pub fn weigh(text: &[u8], limits: &Limits) -> Result<usize, ErrorData> {
    match count_values(text) {
        values if values > limits.message_values => {
            let reason = format!(
                "the message holds {values} JSON keys and values, and the limit is {}; send fewer \
                 at a time",
                limits.message_values
            );
            Err(ErrorData::invalid_request(reason, None))
        }
        values => {
            // A string may be JSON text that is parsed as well.
            let quoted = memchr::memchr_iter(b',', text).count();
            let values = values.max(quoted.min(limits.message_values));
            Ok(2 * text.len() + VALUE_BYTES * values)
        }
    }
}

pub fn too_long(limits: &Limits) -> ErrorData {
    let reason = format!(
        "the message is over the limit of {} bytes; send less at a time",
        limits.message_bytes
    );
    ErrorData::invalid_request(reason, None)
}

/// Every key and value but the first follows a comma, a colon or an opening bracket.
fn count_values(mut text: &[u8]) -> usize {
    let (mut values, mut is_opening) = (1, false);
    while let [byte, rest @ ..] = text {
        text = rest;
        if byte.is_ascii_whitespace() {
            continue;
        }
        values += usize::from(is_opening && !matches!(byte, b']' | b'}'));
        is_opening = matches!(byte, b'[' | b'{');
        match byte {
            b',' | b':' => values += 1,
            b'"' => text = after_string(text),
            _ => {}
        }
    }
    values
}

fn after_string(mut text: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', text) {
        if text[at] == b'"' {
            return &text[at + 1..];
        }
        text = text.get(at + 2..).unwrap_or_default();
    }
    &[]
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// A value, and how many keys and values are in it.
    fn generate(rng: &mut fastrand::Rng, depth: usize) -> (Value, usize) {
        let noise = |rng: &mut fastrand::Rng| -> String {
            let signs = ["\"", "\\", ",", ":", "[", "{", "}", "é", " "];
            (0..rng.usize(..6))
                .map(|_| rng.choice(signs).unwrap())
                .collect()
        };
        let kind = rng.u8(..if depth == 0 { 2 } else { 4 });
        let size = if kind < 2 { 0 } else { rng.usize(..4) };
        let (items, counts): (Vec<_>, Vec<_>) = (0..size).map(|_| generate(rng, depth - 1)).unzip();
        let count = 1 + counts.iter().sum::<usize>();
        match kind {
            0 => (rng.i8(..).into(), 1),
            1 => (noise(rng).into(), 1),
            2 => (items.into(), count),
            _ => {
                let keys = (0..size).map(|index| format!("{index}{}", noise(rng)));
                (keys.zip(items).collect(), count + size)
            }
        }
    }

    #[test]
    fn the_count_is_that_of_the_parsed_tree() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let (value, count) = generate(&mut rng, 4);
            for text in [format!("{value}"), format!("{value:#}")] {
                assert_eq!(count_values(text.as_bytes()), count, "{text}");
            }
        }
    }
}
