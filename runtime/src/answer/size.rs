//! The sizes that a limit bounds: that of an answer's text, and that of its structured content.

use rmcp::model::{CallToolResponse, CallToolResult};
use serde_json::Value;

use super::blocks;
use crate::json;
use crate::tool::output::Outcome;

/// Whether anything in `outcome` is longer than `limit`.
pub fn exceeds(outcome: &Outcome, limit: usize) -> bool {
    let (text, structured) = match outcome {
        Ok(CallToolResponse::Complete(result)) => {
            (blocks::size(&result.content), &result.structured_content)
        }
        Ok(_) => return false,
        Err(error) => (error.message.len(), &error.data),
    };
    text > limit || structured.as_ref().is_some_and(|value| !fits(value, limit))
}

/// The larger of the two sizes.
pub fn of_result(result: &CallToolResult) -> usize {
    let structured = result.structured_content.as_ref().map_or(0, json::size);
    blocks::size(&result.content).max(structured)
}

/// Whether `value` is at most `limit` bytes as compact JSON. Every call asks, so the value is
/// written out only if adding up its parts leaves a doubt.
pub fn fits(value: &Value, limit: usize) -> bool {
    let mut bounds = Bounds::default();
    bounds.add(value, limit);
    bounds.most() <= limit || bounds.least <= limit && json::size(value) <= limit
}

#[derive(Default)]
struct Bounds {
    least: usize,
    /// Each may take up to 5 more bytes.
    escapes: usize,
    /// Each may take up to 23 more bytes.
    floats: usize,
}

impl Bounds {
    fn most(&self) -> usize {
        self.least + 5 * self.escapes + 23 * self.floats
    }

    /// It stops adding once it is past `limit`.
    fn add(&mut self, value: &Value, limit: usize) {
        match value {
            Value::Null | Value::Bool(true) => self.least += 4,
            Value::Bool(false) => self.least += 5,
            Value::Number(number) => match number.as_i128() {
                Some(whole) => {
                    let digits = (whole.unsigned_abs() as u64).checked_ilog10().unwrap_or(0) + 1;
                    self.least += digits as usize + usize::from(whole < 0);
                }
                None => (self.least, self.floats) = (self.least + 1, self.floats + 1),
            },
            Value::String(text) => self.add_text(text, limit),
            Value::Array(items) => {
                self.least += 1 + items.len().max(1);
                for item in items {
                    if self.least > limit {
                        return;
                    }
                    self.add(item, limit);
                }
            }
            Value::Object(members) => {
                self.least += 1 + (2 * members.len()).max(1);
                for (key, member) in members {
                    if self.least > limit {
                        return;
                    }
                    self.add_text(key, limit);
                    self.add(member, limit);
                }
            }
        }
    }

    fn add_text(&mut self, text: &str, limit: usize) {
        self.least += text.len() + 2;
        if self.least <= limit {
            let is_escaped = |byte: &u8| matches!(byte, ..b' ' | b'"' | b'\\');
            self.escapes += text.bytes().filter(is_escaped).count();
        }
    }
}
