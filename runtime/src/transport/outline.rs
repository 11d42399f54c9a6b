//! Finds out whom to tell about a message that cannot be parsed.

use rmcp::ErrorData;
use rmcp::model::{ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::Value;

/// What a message that is refused with `error` seems to have been.
pub enum Kind {
    /// It is answered with the error.
    Request(Option<RequestId>),
    /// It is never answered.
    Notification,
    /// The tool that waits for it gets the error.
    Response(Option<RequestId>),
}

/// The outermost object of a message with everything nested in it left out.
///
/// A refusal needs the message's `id`, which some clients write last.
#[derive(Default)]
pub struct Outline {
    text: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Outline {
    const MOST_BYTES: usize = 4_096;

    pub fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                b'\\' => self.escaped = self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                b' ' | b'\t' => continue,
                _ => {}
            }
            if before.min(self.depth) <= 1 && self.text.len() < Self::MOST_BYTES {
                self.text.push(byte);
            }
        }
    }

    pub fn of(text: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(text);
        outline
    }

    pub fn kind(&self, error: &ErrorData) -> Kind {
        let outline: Value = serde_json::from_slice(&self.text).unwrap_or_default();
        let has = |key| outline.get(key).is_some();
        let id = RequestId::deserialize(&outline["id"]).ok();
        if outline["method"].is_string() && !has("id") && error.code != ErrorCode::PARSE_ERROR {
            Kind::Notification
        } else if !has("method") && (has("result") || has("error")) {
            Kind::Response(id)
        } else {
            Kind::Request(id)
        }
    }
}
