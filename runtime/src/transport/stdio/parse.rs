//! Parses one message.
//!
//! rmcp buffers a message and tries each of its many types in turn. A plain
//! `tools/call` is read here in one pass instead, and all else is left to rmcp.

use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage,
    JsonObject, JsonRpcVersion2_0, RequestId, RequestMetaObject,
};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::text;

pub fn message(line: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    if let Some(call) = plain_call(line) {
        return Ok(call);
    }
    serde_json::from_slice(line).map_err(|error| {
        let reason = text::shorten(&error.to_string(), 200);
        if reason.starts_with("recursion limit") {
            ErrorData::invalid_request(
                "the message nests 128 levels or more; send a flatter one",
                None,
            )
        } else if error.is_data() {
            ErrorData::invalid_request(
                format!("the line is not one JSON-RPC 2.0 message: {reason}"),
                None,
            )
        } else {
            ErrorData::parse_error(format!("the line is not JSON: {reason}"), None)
        }
    })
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
    #[serde(default, deserialize_with = "not_null")]
    arguments: Option<JsonObject>,
    #[serde(default, deserialize_with = "not_null")]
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

fn not_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<JsonObject>, D::Error> {
    // Not `JsonObject::deserialize`, which takes `null` for an empty object.
    object(deserializer).map(Some)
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
                r#"{"a":[1.0,-0,"\u00e9"],"a":1e2,"_meta":{}}"#,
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
