//! HTTP headers: the user's own, and those in which a stateless request repeats its body.

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use ureq::http::{HeaderName, HeaderValue};

use super::{Error, Request, is_stateless};

/// An HTTP header, parsed from `Name: value`. Its `Debug` form hides the value.
#[derive(Clone, Debug)]
pub struct Header {
    pub(super) name: HeaderName,
    pub(super) value: HeaderValue,
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        let (name, value) = line.split_once(':').ok_or(Error::Header)?;
        let name = name.trim().parse().map_err(|_| Error::Header)?;
        let mut value: HeaderValue = value.trim().parse().map_err(|_| Error::Header)?;
        value.set_sensitive(true);
        Ok(Self { name, value })
    }
}

/// The headers that the protocol revision in use asks for.
pub(super) fn for_request(request: &Request) -> Vec<(String, String)> {
    let Some(version) = request.version else {
        return Vec::new();
    };
    let mut headers = vec![("MCP-Protocol-Version".to_owned(), version.to_owned())];
    if is_stateless(version) && !request.method().is_empty() {
        let params = &request.message["params"];
        headers.push(("Mcp-Method".into(), request.method().into()));
        headers.extend(
            params["name"]
                .as_str()
                .map(|name| ("Mcp-Name".into(), encode(name))),
        );
        if let Some(schema) = request.input_schema {
            add_arguments(schema, &params["arguments"], &mut headers);
        }
    }
    headers
}

/// Adds each argument whose schema names a header in `x-mcp-header`.
fn add_arguments(schema: &Value, value: &Value, headers: &mut Vec<(String, String)>) {
    let text = match value {
        Value::Object(members) => {
            return members.iter().for_each(|(key, member)| {
                add_arguments(&schema["properties"][key], member, headers)
            });
        }
        Value::String(text) => encode(text),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Null | Value::Array(_) => return,
    };
    headers.extend(
        schema["x-mcp-header"]
            .as_str()
            .map(|name| (format!("Mcp-Param-{name}"), text)),
    );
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
