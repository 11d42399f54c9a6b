//! JSON values as JSON Schema sees them, and as an error message shows them.

use std::cmp::Ordering;
use std::io;

use serde::Serialize;
use serde_json::{Map, Number, Value};
pub use toolguide_rules::budget::json_bytes as size;

pub type Object = Map<String, Value>;

/// The number's value, if it has no fraction.
pub fn whole(number: &Number) -> Option<i128> {
    let float = || {
        number
            .as_f64()
            .filter(|f| f.fract() == 0.0 && f.abs() < 1e38)
    };
    number.as_i128().or_else(|| float().map(|f| f as i128))
}

/// Compares exactly, where `f64` would take 2^53 and 2^53 + 1 for one number.
pub fn compare(a: &Number, b: &Number) -> Ordering {
    match (whole(a), whole(b)) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => a
            .as_f64()
            .partial_cmp(&b.as_f64())
            .unwrap_or(Ordering::Equal),
    }
}

/// Equality in which `1` is `1.0`.
pub fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a == b,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b) && normal(a) == normal(b),
    }
}

/// A copy on which `==` and `Hash` agree with [`equal`].
pub fn normal(value: &Value) -> Value {
    match value {
        Value::Number(number) => whole(number)
            .and_then(Number::from_i128)
            .map_or_else(|| value.clone(), Value::Number),
        Value::Array(items) => items.iter().map(normal).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (key.clone(), normal(value)))
            .collect(),
        _ => value.clone(),
    }
}

/// How many arrays and objects lie around the deepest value.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// By way of text, since `serde_json::to_value` turns `0.1_f32` into 0.10000000149011612.
pub fn to_value(value: impl Serialize) -> serde_json::Result<Value> {
    serde_json::to_string(&value)?.parse()
}

/// `name` as a member of whatever is at `path`.
pub fn child_path(path: &str, name: &str) -> String {
    [path, if path.is_empty() { "" } else { "." }, name].concat()
}

/// The first thing that `find` finds in any key or string of `members`.
pub fn find_in_text<T>(members: &Object, find: &impl Fn(&str) -> Option<T>) -> Option<T> {
    fn search<T>(value: &Value, find: &impl Fn(&str) -> Option<T>) -> Option<T> {
        match value {
            Value::String(text) => find(text),
            Value::Array(items) => items.iter().find_map(|item| search(item, find)),
            Value::Object(members) => find_in_text(members, find),
            _ => None,
        }
    }
    members
        .iter()
        .find_map(|(key, value)| find(key).or_else(|| search(value, find)))
}

/// The start of `value` as JSON, at a cost that does not depend on its size.
pub fn excerpt(value: &(impl Serialize + ?Sized), most_bytes: usize) -> String {
    let mut start = io::Cursor::new(vec![0; most_bytes].into_boxed_slice());
    let fits = serde_json::to_writer(&mut start, value).is_ok();
    let written = &start.get_ref()[..start.position() as usize];
    let text = written
        .utf8_chunks()
        .next()
        .map_or("", |chunk| chunk.valid());
    format!("{text}{}", if fits { "" } else { "…" })
}
