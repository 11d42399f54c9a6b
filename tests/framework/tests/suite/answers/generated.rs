//! Seeded JSON and text, made to be awkward to cut.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const PIECES: [&str; 14] = [
    "word", " ", "é", "名前", "🦀", "\"", "\\", "\n", "\r\n", "\t", "\u{1}", "\u{2028}", "/", "}",
];
const KEYS: [&str; 12] = [
    "a/b", "~", "~1", "_partial", "", "0", "result", "id", "名前", "\"", "a.b", "items",
];

/// About `bytes` of text.
pub fn text(rng: &mut Rng, bytes: usize) -> String {
    let pieces = &PIECES[..rng.usize(1..=PIECES.len())];
    let mut text = String::new();
    while text.len() < bytes {
        text += pieces[rng.usize(..pieces.len())];
    }
    text
}

/// An array or an object of about `bytes`.
pub fn collection(rng: &mut Rng, bytes: usize) -> Value {
    let mut value = within(rng, bytes, 5);
    let levels = if rng.u8(..8) == 0 {
        rng.usize(..100)
    } else {
        0
    };
    for _ in 0..levels + usize::from(!value.is_array() && !value.is_object()) {
        value = match rng.bool() {
            true => json!([value]),
            false => json!({ KEYS[rng.usize(..KEYS.len())]: value }),
        };
    }
    value
}

fn within(rng: &mut Rng, bytes: usize, depth: usize) -> Value {
    if bytes < 16 {
        return match rng.u8(..6) {
            0 => Value::Null,
            1 => rng.bool().into(),
            2 => rng.i64(..).into(),
            3 => (rng.f64() * 1e20).into(),
            4 => json!([[], {}])[rng.usize(..2)].take(),
            _ => text(rng, bytes).into(),
        };
    }
    if depth == 0 || rng.u8(..5) == 0 {
        return text(rng, bytes).into();
    }
    // A few parts or many, of one size or with a giant among them.
    let count = match rng.bool() {
        true => rng.usize(1..6),
        false => rng.usize(1..=bytes / 16),
    };
    let giant = rng.usize(..2 * count);
    let part = |rng: &mut Rng, at: usize| {
        let bytes = if at == giant {
            bytes / 2
        } else {
            rng.usize(..=2 * bytes / count)
        };
        within(rng, bytes, depth - 1)
    };
    if rng.bool() {
        return (0..count).map(|at| part(rng, at)).collect();
    }
    let member = |at| {
        let key = match rng.u16(..400) {
            0 => text(rng, 3_000),
            1..200 => KEYS[rng.usize(..KEYS.len())].into(),
            _ => format!("key {at}"),
        };
        (key, part(rng, at))
    };
    Value::Object((0..count).map(member).collect())
}

/// A schema that `value` only just satisfies. Some of its parts go to `definitions`.
pub fn tight_schema(rng: &mut Rng, value: &Value, definitions: &mut Map<String, Value>) -> Value {
    let mut of = |rng: &mut Rng, value: &Value| match tight_schema(rng, value, definitions) {
        schema if rng.u8(..8) == 0 => {
            let name = format!("d{}", definitions.len());
            definitions.insert(name.clone(), schema);
            json!({ "$ref": format!("#/$defs/{name}") })
        }
        schema if rng.u8(..8) == 0 => json!({ "oneOf": [schema, false] }),
        schema => schema,
    };
    match value {
        Value::String(text) if rng.bool() => json!({ "type": "string", "enum": [text] }),
        Value::String(text) => json!({ "type": "string", "minLength": text.chars().count() }),
        Value::Array(items) if items.len() > 8 || items.is_empty() => {
            json!({ "type": "array", "minItems": items.len() })
        }
        Value::Array(items) => {
            let items = Vec::from_iter(items.iter().map(|item| of(rng, item)));
            json!({ "type": "array", "prefixItems": items, "contains": {} })
        }
        Value::Object(members) if members.len() > 40 => {
            let names = Vec::from_iter(members.keys().rev().take(rng.usize(..60)));
            json!({ "type": "object", "minProperties": members.len(), "required": names })
        }
        Value::Object(members) => {
            let each = members
                .iter()
                .map(|(key, value)| (key.clone(), of(rng, value)));
            json!({
                "type": "object",
                "properties": Map::from_iter(each),
                "required": Vec::from_iter(members.keys()),
                "additionalProperties": false,
            })
        }
        scalar => json!({ "const": scalar }),
    }
}
