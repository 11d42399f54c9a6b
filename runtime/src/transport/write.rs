//! A message as the bytes that a client gets.

use rmcp::model::{JsonRpcResponse, ServerJsonRpcMessage as Outgoing, ServerResult};

use crate::dispatch::unparsed::{self, STAND_IN};

/// Appends `message` as one line of JSON, without the line end.
pub fn write(bytes: &mut Vec<u8>, message: &Outgoing) {
    let unparsed = match message {
        Outgoing::Response(JsonRpcResponse {
            result: ServerResult::CallToolResult(result),
            ..
        }) => unparsed::text_of(result),
        _ => None,
    };
    // The text comes twice, once with its quotes escaped.
    bytes.reserve(unparsed.map_or(0, |text| text.len() * 9 / 4) + 128);
    serde_json::to_writer(&mut *bytes, message).expect("rmcp's messages are JSON");
    if let Some(text) = unparsed {
        let stand_in = STAND_IN.to_string();
        let mut windows = bytes.windows(stand_in.len());
        let at = windows.rposition(|window| window == stand_in.as_bytes());
        let tail = bytes.split_off(at.expect("it was just written"));
        bytes.extend_from_slice(text.as_bytes());
        bytes.extend_from_slice(&tail[stand_in.len()..]);
    }
}
