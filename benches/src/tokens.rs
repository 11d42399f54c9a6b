//! Counts `o200k_base` tokens.

use serde_json::Value;

/// Of compact JSON.
pub fn of(value: &Value) -> usize {
    of_text(&value.to_string())
}

pub fn of_text(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len()
}
