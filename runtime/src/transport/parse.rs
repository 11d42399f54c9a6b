//! Parses one message.
//!
//! rmcp buffers a message and tries each of its many types in turn. A plain
//! `tools/call` is read here in one pass instead, and all else is left to rmcp.

use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage,
    ClientRequest, CompleteRequestParams, GetMeta, GetPromptRequestParams, InitializeRequestParams,
    JsonObject, JsonRpcVersion2_0, ReadResourceRequestParams, RequestId, RequestMetaObject,
};
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::unique::Unique;
use super::weigh::weigh;
use crate::lifecycle::Limits;
use crate::text;

pub fn message(text: &[u8], limits: &Limits) -> Result<ClientJsonRpcMessage, ErrorData> {
    if let Some(call) = plain_call(text) {
        return Ok(call);
    }
    let Unique(mut value) = serde_json::from_slice(text).map_err(unreadable)?;
    if value["method"] == "tools/call"
        && let Some(Value::Object(params)) = value.get_mut("params")
    {
        mend_call(params, limits)?;
    }
    let message = serde_json::from_value(value).map_err(unreadable)?;
    check_params(&message)?;
    Ok(message)
}

fn unreadable(error: serde_json::Error) -> ErrorData {
    let reason = text::shorten(&error.to_string(), 200);
    if reason.starts_with("recursion limit") {
        let reason = "the message nests 128 levels or more; send a flatter one";
        ErrorData::invalid_request(reason, None)
    } else if error.is_data() {
        let reason = format!("this is not one JSON-RPC 2.0 message: {reason}");
        ErrorData::invalid_request(reason, None)
    } else {
        ErrorData::parse_error(format!("the message is not JSON: {reason}"), None)
    }
}

/// Some clients send `null` for what they leave out, and the arguments as JSON text.
fn mend_call(params: &mut JsonObject, limits: &Limits) -> Result<(), ErrorData> {
    params.retain(|key, value| !value.is_null() || key == "name");
    if let Some(arguments) = params.get_mut("arguments")
        && let Value::String(text) = arguments
    {
        weigh(text.as_bytes(), limits)?;
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        let read = serde_json::from_str(text.unwrap_or("{}"));
        let Unique(parsed) = read.map_err(|error| {
            let reason = text::shorten(&error.to_string(), 200);
            ErrorData::invalid_params(format!("`arguments` must be an object: {reason}"), None)
        })?;
        *arguments = if parsed.is_null() {
            JsonObject::new().into()
        } else {
            parsed
        };
    }
    Ok(())
}

/// rmcp takes a request with wrong parameters for one of an unknown method. This names the field.
fn check_params(message: &ClientJsonRpcMessage) -> Result<(), ErrorData> {
    fn read<T: DeserializeOwned>(params: &Value) -> Option<String> {
        let error = serde_path_to_error::deserialize::<_, T>(params).err()?;
        Some(text::shorten(&error.to_string(), 300))
    }
    let ClientJsonRpcMessage::Request(sent) = message else {
        return Ok(());
    };
    let ClientRequest::CustomRequest(request) = &sent.request else {
        return Ok(());
    };
    let read = match &*request.method {
        // From 2026-07-28 on, there is indeed no such method.
        "initialize" if sent.request.get_meta().protocol_version().is_some() => return Ok(()),
        "initialize" => read::<InitializeRequestParams>,
        "tools/call" => read::<CallToolRequestParams>,
        "prompts/get" => read::<GetPromptRequestParams>,
        "resources/read" => read::<ReadResourceRequestParams>,
        "completion/complete" => read::<CompleteRequestParams>,
        _ => return Ok(()),
    };
    let none = JsonObject::new().into();
    let reason = read(request.params.as_ref().unwrap_or(&none));
    let reason = reason.as_deref().unwrap_or("they do not fit the protocol");
    let reason = format!("the `params` of `{}` are wrong: {reason}", request.method);
    Err(ErrorData::invalid_params(reason, None))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    #[expect(dead_code, reason = "reading it checks it")]
    jsonrpc: JsonRpcVersion2_0,
    #[expect(dead_code, reason = "reading it checks it")]
    method: CallToolRequestMethod,
    id: RequestId,
    #[serde(deserialize_with = "object")]
    params: Params,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params {
    name: String,
    #[serde(default, deserialize_with = "members")]
    arguments: Option<JsonObject>,
    #[serde(default, deserialize_with = "members")]
    _meta: Option<JsonObject>,
}

fn plain_call(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let line = str::from_utf8(line)
        .ok()
        .filter(|line| line.starts_with('{'))?;
    let Call { id, params, .. } = serde_json::from_str(line).ok()?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(params.name));
    request.params.arguments = params.arguments;
    if let Some(meta) = params._meta {
        request.extensions.insert(RequestMetaObject::from(meta));
    }
    Some(ClientJsonRpcMessage::request(request.into(), id))
}

fn members<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<JsonObject>, D::Error> {
    match Unique::deserialize(deserializer)? {
        Unique(Value::Object(members)) => Ok(Some(members)),
        _ => Err(D::Error::custom("not an object")),
    }
}

/// Reads `T` from an object only, where `serde` would take other values too.
fn object<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct Object<T>(std::marker::PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(members))
        }
    }

    deserializer.deserialize_map(Object(std::marker::PhantomData))
}

#[cfg(test)]
mod tests {
    use rmcp::model::GetMeta;

    use super::*;

    fn object_of(rng: &mut fastrand::Rng, members: &[(&str, &[&str])]) -> String {
        let mut written = Vec::new();
        for (key, values) in members {
            // Mostly the first value, once; sometimes another, none or two.
            for _ in 0..[0, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1][rng.usize(..12)] {
                let value = values[if rng.u8(..4) == 0 {
                    rng.usize(..values.len())
                } else {
                    0
                }];
                written.extend((!value.is_empty()).then(|| format!("\"{key}\":{value}")));
            }
        }
        rng.shuffle(&mut written);
        format!("{{{}}}", written.join(","))
    }

    #[test]
    fn the_fast_path_agrees_with_rmcp() {
        let mut rng = fastrand::Rng::with_seed(1);
        let deep = |levels| format!("{{\"a\":{}{}}}", "[".repeat(levels), "]".repeat(levels));
        let mut fast = 0;
        for _ in 0..20_000 {
            let arguments = [
                r#"{"a":[1.0,-0,"\u00e9"],"b":1e2,"_meta":{}}"#,
                "{}",
                "null",
                "[]",
                "7",
                &deep(124),
                &deep(125),
            ];
            let params = object_of(
                &mut rng,
                &[
                    ("name", &["\"t\"", r#""\u0074""#, "5", "null"]),
                    ("arguments", &arguments),
                    ("_meta", &["", r#"{"progressToken":1}"#, "{}", "null", "3"]),
                    ("requestState", &["", "\"s\"", "null"]),
                ],
            );
            let mut line = object_of(
                &mut rng,
                &[
                    ("jsonrpc", &["\"2.0\"", "\"1.0\"", "2"]),
                    (
                        "id",
                        &["1", "\"a\"", "1.0", "1.5", "null", "18446744073709551615"],
                    ),
                    (
                        "method",
                        &[
                            "\"tools/call\"",
                            r#""tools\/call""#,
                            "\"prompts/get\"",
                            r#"{"tools/call":null}"#,
                        ],
                    ),
                    ("params", &[&params, r#"["t",{}]"#, "null"]),
                    ("result", &["", "{}"]),
                ],
            )
            .into_bytes();
            if rng.u8(..10) == 0 {
                let at = rng.usize(..line.len());
                line[at] = rng.u8(..);
            }
            let Some(ours) = plain_call(&line) else {
                continue;
            };
            fast += 1;
            let shown = String::from_utf8_lossy(&line);
            let theirs: ClientJsonRpcMessage = serde_json::from_slice(&line).expect(&shown);
            let [ours, theirs] = [ours, theirs].map(|message| {
                let (request, id) = message.into_request().expect(&shown);
                format!("{id:?} {request:?} {:?}", request.get_meta())
            });
            assert_eq!(ours, theirs, "{shown}");
        }
        assert!(fast > 1_000, "only {fast} messages took the fast path");
    }
}
