//! Finds the tools in saved JSON-RPC traffic: one response, curl's `data:` lines, or a stdio log.

use std::collections::HashSet;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::json::{self, Parser};
use super::saved::has_next_page;
use super::shape::{self, is_message};
use super::tool::is_definition;
use super::{Error, Manifest, ServerInfo, config, note_flaws};
use crate::escape;

/// Reads text that is not one JSON value. `error` is the answer if it is not a transcript either.
pub(super) fn read(text: &str, error: json::Error) -> Result<Manifest, Error> {
    let pieces = || Deserializer::from_str(text).into_iter::<&RawValue>();
    if pieces().all(|piece| piece.is_ok()) {
        return read_sequence(text, pieces().flatten().map(RawValue::get));
    }
    // One JSON document that is damaged must not pass for a log of the lines that survive.
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let messages = match first_line.trim() {
        "{" | "[" => Vec::new(),
        _ => logged_messages(text)?,
    };
    match messages.is_empty() {
        true => Err(Error::json(error, 0)),
        false => from_messages(messages),
    }
}

/// Reads `text`, which is the JSON values `pieces`, one after another.
fn read_sequence<'a>(text: &str, pieces: impl Iterator<Item = &'a str>) -> Result<Manifest, Error> {
    let lines_before = |piece: &str| {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        text[..start].matches('\n').count()
    };
    let mut parser = Parser::default();
    let (mut sources, mut values) = (Vec::new(), Vec::new());
    for piece in pieces {
        let value = parser.parse(piece);
        values.push(value.map_err(|error| Error::json(error, lines_before(piece)))?);
        sources.push(piece);
    }
    if let Some(second) = second_document(&values) {
        let line = lines_before(sources[second]) + 1;
        return Err(Error::SeveralDocuments { line });
    }
    match values
        .iter()
        .any(|value| is_message(value) || value["tools"].is_array())
    {
        true => from_messages(values),
        false => shape::read(Value::Array(values)),
    }
}

/// Where a second manifest starts, unless `values` are one: the pages of a list, a tool a line,
/// or traffic, in which a list may be asked for again.
fn second_document(values: &[Value]) -> Option<usize> {
    let is_traffic = |value| is_message(value) && !result(value)["tools"].is_array();
    if values.iter().any(is_traffic) || values.iter().all(is_definition) {
        return None;
    }
    let mut first_list = HashSet::new();
    let mut is_first_list = true;
    (1..values.len()).find(|&at| {
        let (last, next) = (result(&values[at - 1]), result(&values[at]));
        if !last["tools"].is_array() || !next["tools"].is_array() {
            return values[at].is_object() || values[at].is_array();
        }
        if is_first_list {
            first_list.insert(&last["tools"]);
        }
        is_first_list &= has_next_page(last) || last["nextCursor"] == "";
        // The same list a second time loses nothing.
        !is_first_list && !first_list.contains(&next["tools"])
    })
}

fn result(value: &Value) -> &Value {
    if is_message(value) {
        &value["result"]
    } else {
        value
    }
}

/// The messages in a log, whatever else its lines hold.
fn logged_messages(text: &str) -> Result<Vec<Value>, Error> {
    let mut parser = Parser::default();
    let mut messages = Vec::new();
    let mut lines = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .enumerate()
        .peekable();
    while let Some((number, line)) = lines.next() {
        let mut line = line.to_owned();
        if line.starts_with("data:")
            && serde_json::from_str::<IgnoredAny>(&line[5..]).is_err_and(|e| e.is_eof())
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
        let Some(piece) = Deserializer::from_str(&line[start..])
            .into_iter::<&RawValue>()
            .next()
        else {
            continue;
        };
        let is_list = line.contains("\"tools\"") && line.contains("\"result\"");
        match piece
            .map_err(json::Error::Syntax)
            .and_then(|piece| parser.parse(piece.get()))
        {
            Ok(value) if is_message(&value) => messages.push(value),
            Err(json::Error::TooManyValues) => return Err(Error::TooManyValues),
            Err(error) if is_list => return Err(Error::json(error, number)),
            _ => {}
        }
    }
    Ok(messages)
}

/// Joins the pages of the last listing in `messages`.
pub(super) fn from_messages(messages: Vec<Value>) -> Result<Manifest, Error> {
    let mut tools: Option<Vec<Value>> = None;
    let (mut instructions, mut failure) = (Value::Null, None);
    let (mut more_follow, mut start_missing, mut had_empty_cursor) = (false, false, false);
    let mut asked_with_cursor = None;
    let (mut server, mut flaws) = (None, Vec::new());
    for mut message in messages {
        if !is_message(&message) {
            config::refuse(&message)?;
            message = Value::from_iter([("result", message)]);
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
        server = ServerInfo::find(result).or(server);
        if result["instructions"].is_string() {
            instructions = result["instructions"].take();
        }
        if let Some(Value::Array(page)) = result.get_mut("tools") {
            // After an empty cursor, only the next page tells whether the list went on.
            let starts_over = tools
                .as_ref()
                .is_some_and(|tools| tools.first() == page.first());
            let asked = asked_with_cursor.take();
            let continues = match had_empty_cursor {
                true => !starts_over && asked != Some(false),
                false => asked.unwrap_or(more_follow),
            };
            match &mut tools {
                Some(tools) if continues => tools.append(page),
                _ => (tools, start_missing) = (Some(std::mem::take(page)), continues),
            }
            more_follow = has_next_page(result);
            had_empty_cursor = result["nextCursor"] == "";
            note_flaws(result, false, &mut flaws);
        }
    }
    let tools = tools.ok_or_else(|| failure.map_or(Error::NoListResponse, Error::ErrorResponse))?;
    let tools = Value::Array(tools);
    let mut manifest = shape::read(Value::from_iter([("tools", tools)]))?;
    manifest.instructions = instructions.as_str().map(str::to_owned);
    manifest.partial = more_follow || start_missing;
    (manifest.server, manifest.flaws) = (server, flaws);
    Ok(manifest)
}
