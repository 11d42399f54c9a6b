//! MCP's own headers, which must agree with the body: a proxy may have acted on them alone.

use std::borrow::Cow;

use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, HeaderName};
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientRequest, GetMeta, JsonObject, ProtocolVersion,
    RequestMetaObject,
};
use serde_json::Value;

use crate::text;

pub const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
pub const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub const LAST_EVENT: HeaderName = HeaderName::from_static("last-event-id");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// The protocol revision that a request says it speaks.
pub struct Revision {
    pub version: ProtocolVersion,
    /// Whether the request stands for itself, as from 2026-07-28 on, and so has no session.
    pub is_self_contained: bool,
    /// Whether such a request lacks some of the `_meta` that it needs.
    pub is_incomplete: bool,
}

/// What a client takes as a response.
#[derive(Clone, Copy)]
pub struct Accept {
    pub json: bool,
    pub events: bool,
    /// Whether it asks for events by name, and does not merely take anything.
    pub names_events: bool,
}

impl Accept {
    pub fn of(headers: &HeaderMap) -> Self {
        let takes = |wanted: &str| {
            let lines = headers.get_all(header::ACCEPT).iter();
            let mut kinds = lines.flat_map(|line| line.to_str().unwrap_or("").split(','));
            kinds.any(|kind| is_kind(kind, wanted))
        };
        let (json, names_events) = (takes("application/json"), takes("text/event-stream"));
        let anything = || !headers.contains_key(header::ACCEPT) || takes("*/*");
        Self {
            json: json || anything() || takes("application/*"),
            events: names_events || anything() || takes("text/*"),
            names_events,
        }
    }
}

/// Whether a media type, which may have parameters, is `wanted`.
pub fn is_kind(sent: &str, wanted: &str) -> bool {
    let essence = sent.split(';').next().unwrap_or(sent);
    essence.trim().eq_ignore_ascii_case(wanted)
}

/// The value of a header that may come only once.
pub fn single(
    headers: &HeaderMap,
    name: impl AsHeaderName + AsRef<str> + Copy,
) -> Result<Option<&str>, ErrorData> {
    let mut values = headers.get_all(name).into_iter();
    match (values.next().map(|value| value.to_str()), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(value)), None) => Ok(Some(value)),
        _ => Err(mismatch(format!(
            "send the {} header once, in ASCII",
            name.as_ref()
        ))),
    }
}

/// Checks the headers of a request with this body, or with none.
pub fn check(headers: &HeaderMap, message: Option<&Message>) -> Result<Revision, ErrorData> {
    let request = match message {
        Some(Message::Request(sent)) => Some(&sent.request),
        _ => None,
    };
    let revision = revision(single(headers, &VERSION)?, request)?;
    if revision.version.as_str() < ProtocolVersion::STANDARD_HEADERS.as_str() {
        return Ok(revision);
    }
    let is_optional = |method: &str| request.is_none() || method == "initialize";
    let method = match message {
        Some(Message::Request(sent)) => Cow::from(sent.request.method()),
        Some(Message::Notification(sent)) => field(&sent.notification, "/method").into(),
        _ => return Ok(revision),
    };
    let sent = single(headers, &METHOD)?;
    if sent.map_or(!is_optional(&method), |sent| sent != method) {
        return Err(differs("Mcp-Method", sent, Some(&method)));
    }
    if let Some(name) = request.and_then(name) {
        let sent = single(headers, &NAME)?.map(decode).transpose()?;
        if sent.as_deref() != Some(&name) {
            return Err(differs("Mcp-Name", sent.as_deref(), Some(&name)));
        }
    }
    Ok(revision)
}

fn revision(header: Option<&str>, request: Option<&ClientRequest>) -> Result<Revision, ErrorData> {
    let known = |sent| {
        let mut known = ProtocolVersion::KNOWN_VERSIONS.iter();
        known.find(|known| known.as_str() == sent).cloned()
    };
    let revision = |version: ProtocolVersion, is_self_contained| Revision {
        is_self_contained,
        is_incomplete: false,
        version,
    };
    if let Some(ClientRequest::InitializeRequest(initialize)) = request {
        let version = &initialize.params.protocol_version;
        if header.is_some_and(|header| header != version.as_str()) {
            let error = differs("MCP-Protocol-Version", header, Some(version.as_str()));
            return Err(ErrorData::invalid_request(error.message, None));
        }
        return Ok(revision(version.clone(), false));
    }

    let meta = request.map(GetMeta::get_meta);
    if let Some(meta) = meta
        && let Some(own) = meta.get(VERSION_KEY).and_then(Value::as_str)
    {
        if header != Some(own) {
            return Err(differs("MCP-Protocol-Version", header, Some(own)));
        }
        // The handler refuses a version that it does not know, and says which it does.
        let version = known(own)
            .or_else(|| meta.protocol_version())
            .unwrap_or_default();
        let is_complete = meta.get(CAPABILITIES_KEY).is_some_and(Value::is_object);
        let is_self_contained = is_complete || !version.has_initialize() || known(own).is_none();
        return Ok(Revision {
            is_incomplete: !is_complete,
            ..revision(version, is_self_contained)
        });
    }

    // Clients before 2025-06-18 send no such header.
    let sent = header.unwrap_or("2025-03-26");
    let version = known(sent).ok_or_else(|| {
        let version = serde_json::from_value(text::cut(sent, 64).into()).unwrap_or_default();
        ErrorData::unsupported_protocol_version(version, ProtocolVersion::KNOWN_VERSIONS)
    })?;
    let is_self_contained = !version.has_initialize();
    match meta {
        Some(meta)
            if is_self_contained || matches!(request, Some(ClientRequest::DiscoverRequest(_))) =>
        {
            Err(lacks(meta))
        }
        _ => Ok(revision(version, is_self_contained)),
    }
}

fn lacks(meta: &RequestMetaObject) -> ErrorData {
    let missing = meta.missing_required_keys(&ProtocolVersion::V_2026_07_28);
    let reason = format!(
        "the request's `_meta` lacks a valid {}",
        missing.join(" and ")
    );
    ErrorData::invalid_params(reason, None)
}

/// What `Mcp-Name` must say, if the request has such a thing.
fn name(request: &ClientRequest) -> Option<Cow<'_, str>> {
    Some(match (request, request.method()) {
        (ClientRequest::CallToolRequest(call), _) => Cow::from(&*call.params.name),
        (ClientRequest::GetPromptRequest(get), _) => Cow::from(&get.params.name),
        (_, "resources/read") => field(request, "/params/uri").into(),
        (_, "tasks/get" | "tasks/update" | "tasks/cancel") => {
            field(request, "/params/taskId").into()
        }
        _ => return None,
    })
}

fn field(message: &impl serde::Serialize, pointer: &str) -> String {
    let message = serde_json::to_value(message).unwrap_or_default();
    let field = message.pointer(pointer).and_then(Value::as_str);
    field.unwrap_or_default().into()
}

/// Checks the header of each property of `schema` that has `x-mcp-header`.
pub fn check_parameters(
    headers: &HeaderMap,
    schema: &JsonObject,
    arguments: Option<&JsonObject>,
) -> Result<(), ErrorData> {
    let properties = schema.get("properties").and_then(Value::as_object);
    for (key, property) in properties.into_iter().flatten() {
        let Some(property) = property.as_object() else {
            continue;
        };
        let argument = || arguments?.get(key);
        if let Some(Value::String(name)) = property.get("x-mcp-header") {
            let name = format!("Mcp-Param-{name}");
            let sent = single(headers, &*name)?.map(decode).transpose()?;
            let expected = match argument() {
                Some(Value::String(text)) => Some(text.clone()),
                Some(plain @ (Value::Bool(_) | Value::Number(_))) => Some(plain.to_string()),
                _ => None,
            };
            let [sent, expected] =
                [sent.as_deref(), expected.as_deref()].map(|text| {
                    match argument().is_some_and(Value::is_number) {
                        true => text.map(without_zero_fraction),
                        false => text,
                    }
                });
            if sent != expected {
                return Err(differs(&name, sent, expected));
            }
        }
        if property.contains_key("properties") {
            check_parameters(headers, property, argument().and_then(Value::as_object))?;
        }
    }
    Ok(())
}

/// `42.0` is `42`.
fn without_zero_fraction(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, zeros)) if !zeros.is_empty() && zeros.bytes().all(|b| b == b'0') => whole,
        _ => number,
    }
}

/// Text that a header cannot hold comes as `=?base64?…?=`.
fn decode(sent: &str) -> Result<Cow<'_, str>, ErrorData> {
    let Some(encoded) = sent
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    else {
        return Ok(sent.into());
    };
    let bytes = BASE64_STANDARD.decode(encoded).ok();
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    text.map(Cow::Owned)
        .ok_or_else(|| mismatch(format!("{} is not Base64 of UTF-8", text::quote(sent))))
}

fn differs(name: &str, header: Option<&str>, body: Option<&str>) -> ErrorData {
    let [header, body] = [header, body].map(|text| text.map_or("nothing".into(), text::quote));
    mismatch(format!(
        "the {name} header has {header} where the body has {body}; send the same in both"
    ))
}

fn mismatch(reason: String) -> ErrorData {
    ErrorData::header_mismatch(reason, None)
}
