//! Finds the tools in saved JSON-RPC traffic: one response, curl's `data:` lines, or a stdio log.

use serde_json::{Value, json};

use super::{Error, Manifest, config, shape};
use crate::escape;

pub(super) fn is_message(value: &Value) -> bool {
    value["jsonrpc"].is_string()
        || (value["result"]["tools"].is_array()
            && value
                .as_object()
                .is_some_and(|members| members.keys().all(|key| key == "result" || key == "id")))
}

pub(crate) fn has_next_page(listing: &Value) -> bool {
    // The Python SDK saves its field names, and some servers end the list with an empty cursor.
    ["nextCursor", "next_cursor"]
        .iter()
        .any(|key| !listing[key].is_null() && listing[key] != "")
}

/// Reads text that is not one JSON value. `error` is the answer if it is not a transcript either.
pub(super) fn read(text: &str, error: serde_json::Error) -> Result<Manifest, Error> {
    let values = serde_json::Deserializer::from_str(text).into_iter();
    if let Ok(values) = values.collect::<Result<Vec<Value>, _>>() {
        return match values
            .iter()
            .any(|value| is_message(value) || value["tools"].is_array())
        {
            true => from_messages(values),
            false => shape::read(Value::Array(values)),
        };
    }
    // One JSON document that is damaged must not pass for a log of the lines that survive.
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    if matches!(first_line.trim(), "{" | "[") {
        return Err(Error::syntax(&error, 0));
    }

    let mut messages = Vec::new();
    let mut lines = text.lines().enumerate().peekable();
    while let Some((number, line)) = lines.next() {
        let mut line = line.to_owned();
        if line.starts_with("data:")
            && serde_json::from_str::<serde::de::IgnoredAny>(&line[5..]).is_err_and(|e| e.is_eof())
        {
            // The rest of the event belongs to the same message.
            while let Some((_, more)) = lines.next_if(|(_, next)| next.starts_with("data:")) {
                line.push_str(&more[5..]);
            }
        }
        // Whatever precedes the message is a field name, a time or an arrow.
        let Some(start) = line.find('{') else {
            continue;
        };
        match serde_json::Deserializer::from_str(&line[start..])
            .into_iter()
            .next()
        {
            Some(Ok(value)) if is_message(&value) => messages.push(value),
            Some(Err(error)) if line.contains("\"tools\"") && line.contains("\"result\"") => {
                return Err(Error::syntax(&error, number));
            }
            _ => {}
        }
    }
    match messages.is_empty() {
        true => Err(Error::syntax(&error, 0)),
        false => from_messages(messages),
    }
}

/// Joins the pages of the last listing in `messages`.
pub(super) fn from_messages(messages: Vec<Value>) -> Result<Manifest, Error> {
    let mut tools: Option<Vec<Value>> = None;
    let (mut instructions, mut failure) = (Value::Null, None);
    let (mut more_follow, mut start_missing) = (false, false);
    let mut asked_with_cursor = None;
    for mut message in messages {
        if !is_message(&message) {
            config::refuse(&message)?;
            message = json!({"result": message});
        }
        if message["method"] == "tools/list" {
            asked_with_cursor = Some(!message["params"]["cursor"].is_null());
        }
        if let Some(text) = message["error"]["message"].as_str() {
            failure = Some(escape::terminal(&escape::shorten(text, 200)).into_owned());
        }
        let Some(result) = message.get_mut("result") else {
            continue;
        };
        if result["instructions"].is_string() {
            instructions = result["instructions"].take();
        }
        if let Some(Value::Array(page)) = result.get_mut("tools") {
            let continues = asked_with_cursor.take().unwrap_or(more_follow);
            match &mut tools {
                Some(tools) if continues => tools.append(page),
                _ => (tools, start_missing) = (Some(std::mem::take(page)), continues),
            }
            more_follow = has_next_page(result);
        }
    }
    let tools = tools.ok_or_else(|| failure.map_or(Error::NoListResponse, Error::ErrorResponse))?;
    let mut manifest = shape::read(Value::Array(tools))?;
    manifest.instructions = instructions.as_str().map(str::to_owned);
    manifest.partial = more_follow || start_missing;
    Ok(manifest)
}
