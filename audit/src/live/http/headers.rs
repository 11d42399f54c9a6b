//! The HTTP headers in which a stateless request repeats its body.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::live::message::Request;

/// The headers that let a gateway route `request` without reading it.
pub(super) fn for_routing(request: &Request) -> Vec<(String, String)> {
    let params = &request.params;
    let mut headers = vec![("Mcp-Method".into(), request.method.into())];
    let name = params.members["name"].as_str();
    headers.extend(name.map(|name| ("Mcp-Name".into(), encode(name))));
    if let (Some(schema), Some(arguments)) = (params.input_schema, params.arguments) {
        add_arguments(schema, arguments, &mut headers);
    }
    headers
}

/// Adds each argument whose schema names a header in `x-mcp-header`.
fn add_arguments(schema: &Value, value: &RawValue, headers: &mut Vec<(String, String)>) {
    let value = value.get().trim();
    if let Some(name) = schema["x-mcp-header"].as_str() {
        let text = match serde_json::from_str(value) {
            Ok(Value::String(text)) => Some(encode(&text)),
            Ok(Value::Bool(_) | Value::Number(_)) => Some(value.to_owned()),
            _ => None,
        };
        headers.extend(text.map(|text| (format!("Mcp-Param-{name}"), text)));
    }
    if schema["properties"].is_object() {
        let members: HashMap<String, &RawValue> = serde_json::from_str(value).unwrap_or_default();
        for (key, member) in members {
            add_arguments(&schema["properties"][&key], member, headers);
        }
    }
}

fn encode(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    if is_plain {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}
