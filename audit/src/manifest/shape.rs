//! Finds the tools in a JSON value, whichever accepted shape it has.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::error::quoted;
use super::tool::{has_input_schema, is_definition};
use super::{Error, MAX_TOOLS, Manifest, Tool, config, saved};

/// The members in which other results than that of `tools/list` hold things with names.
const OTHER_LISTS: [&str; 5] = [
    "prompts",
    "resources",
    "resourceTemplates",
    "resource_templates",
    "roots",
];

/// Whether `value` is a JSON-RPC message, or a response that has lost its `jsonrpc`.
pub(super) fn is_message(value: &Value) -> bool {
    value["jsonrpc"].is_string()
        || (value["result"]["tools"].is_array()
            && value
                .as_object()
                .is_some_and(|members| members.keys().all(|key| key == "result" || key == "id")))
}

/// Refuses too many tools without building them, which could take gigabytes.
pub(super) fn refuse_long_list(text: &str) -> Result<(), Error> {
    // Short text is cheap to build, and is counted then.
    match text.len() > 1 << 20 && count_unbuilt(text, 0) > MAX_TOOLS {
        true => Err(Error::TooManyTools),
        false => Ok(()),
    }
}

/// At least how many tools `text` holds.
fn count_unbuilt(text: &str, depth: usize) -> usize {
    if let Ok(tools) = serde_json::from_str::<Vec<IgnoredAny>>(text) {
        return tools.len();
    }
    let members: HashMap<&str, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    let count = |member: &RawValue| count_unbuilt(member.get(), depth + 1);
    match members.get("tools").or(members.get("result")) {
        Some(tools) if depth < 3 => count(tools),
        None if depth == 0 => members.into_values().map(count).sum(),
        _ => usize::from(!members.is_empty()),
    }
}

pub(super) fn read(value: Value) -> Result<Manifest, Error> {
    config::refuse(&value)?;
    if let Some(kind) = value.as_array().and_then(|entries| other_kind(entries)) {
        return Err(Error::NotTools(kind));
    }
    let mut manifest = Manifest::default();
    add(&mut manifest, value, None)?;
    Ok(manifest)
}

/// What `entries` are, if they have names as tools do, but are known to be something else.
fn other_kind(entries: &[Value]) -> Option<&'static str> {
    let is_prompt_argument = |argument: &Value| {
        let keys = argument.as_object().into_iter().flat_map(Map::keys);
        argument["name"].is_string()
            && keys
                .into_iter()
                .all(|key| ["name", "title", "description", "required"].contains(&key.as_str()))
    };
    let kind = |entry: &Value| match entry["arguments"].as_array() {
        _ if entry["uri"].is_string() => Some("resources"),
        _ if entry["uriTemplate"].is_string() => Some("resourceTemplates"),
        Some(arguments) if arguments.iter().all(is_prompt_argument) => Some("prompts"),
        _ => None,
    };
    entries
        .iter()
        .find_map(kind)
        .filter(|_| !entries.iter().any(has_input_schema))
}

fn add(manifest: &mut Manifest, mut value: Value, server: Option<&str>) -> Result<(), Error> {
    if value["result"]["tools"].is_array() && is_message(&value) {
        value = value["result"].take();
    }
    let is_one_tool =
        is_definition(&value) && (has_input_schema(&value) || value["type"] == "function");
    match value {
        Value::Array(tools) => add_array(manifest, tools, server),
        _ if is_one_tool => add_array(manifest, vec![value], server),
        Value::Object(members) if is_listing(&members) => add_listing(manifest, members, server),
        Value::Object(members) if !members.is_empty() => add_map(manifest, members, server),
        Value::Object(_) => Err(Error::Shape("the object is empty".into())),
        _ => Err(Error::Shape("the input is a single value".into())),
    }
}

/// Tells `{"tools": […]}` from a map in which a server or a tool is named `tools`.
fn is_listing(members: &Map<String, Value>) -> bool {
    let is_server = |(key, value): (&String, &Value)| {
        let is_known = ["tools", "guides", "topics"].contains(&key.as_str())
            || OTHER_LISTS.contains(&key.as_str());
        !is_known && (has_input_schema(&value[0]) || value["tools"].is_array())
    };
    let holds_tools = |tools: &Value| {
        let is_map = |map: &Map<_, _>| map.values().all(is_definition) && !is_definition(tools);
        tools.is_array() || tools.as_object().is_some_and(is_map)
    };
    members.get("tools").is_some_and(holds_tools) && !members.iter().any(is_server)
}

fn add_map(
    manifest: &mut Manifest,
    members: Map<String, Value>,
    server: Option<&str>,
) -> Result<(), Error> {
    // A server may have such a name too, but then its entries have schemas.
    let is_other_list = |key: &&str| {
        let entries = members.get(*key).and_then(Value::as_array);
        entries.is_some_and(|entries| {
            !entries
                .iter()
                .any(|entry| has_input_schema(entry) || entry["function"].is_object())
        })
    };
    if let Some(kind) = OTHER_LISTS.into_iter().find(is_other_list) {
        return Err(Error::NotTools(kind));
    }
    for (key, member) in members {
        if is_definition(&member) {
            add_tool(manifest, member, Some(&key), server, || {
                format!("the tool {}", quoted(&key))
            })?;
        } else if server.is_none()
            && (member.is_array() || member.as_object().is_some_and(|all| !all.is_empty()))
        {
            add(manifest, member, Some(&key))?;
        } else {
            let key = quoted(&key);
            return Err(Error::Shape(match server {
                Some(server) => format!("{key} under {} is not a tool", quoted(server)),
                None => format!("{key} holds neither a tool nor a server's tools"),
            }));
        }
    }
    Ok(())
}

pub(super) fn add_array(
    manifest: &mut Manifest,
    tools: Vec<Value>,
    server: Option<&str>,
) -> Result<(), Error> {
    if manifest.tools.len() + tools.len() > MAX_TOOLS {
        return Err(Error::TooManyTools);
    }
    tools.into_iter().zip(1..).try_for_each(|(tool, number)| {
        add_tool(manifest, tool, None, server, || match server {
            Some(server) => format!("entry {number} of {}", quoted(server)),
            None => format!("entry {number} of the list"),
        })
    })
}

fn add_tool(
    manifest: &mut Manifest,
    definition: Value,
    key: Option<&str>,
    server: Option<&str>,
    place: impl Fn() -> String,
) -> Result<(), Error> {
    if manifest.tools.len() == MAX_TOOLS {
        return Err(Error::TooManyTools);
    }
    let mut tool = Tool::new(definition, key).map_err(|problem| Error::Entry {
        place: place(),
        problem,
    })?;
    tool.server = server.map(str::to_owned);
    manifest.tools.push(tool);
    Ok(())
}

/// Adds `{"tools": […]}` and what `toolguide list` saves beside it.
fn add_listing(
    manifest: &mut Manifest,
    members: Map<String, Value>,
    server: Option<&str>,
) -> Result<(), Error> {
    let mut listing = Value::Object(members);
    let first = manifest.tools.len();
    match listing["tools"].take() {
        Value::Object(tools) => tools.into_iter().try_for_each(|(key, tool)| {
            add_tool(manifest, tool, Some(&key), server, || {
                format!("the tool {}", quoted(&key))
            })
        })?,
        tools => add(manifest, tools, server)?,
    }
    saved::add_extras(manifest, &listing, first, server)
}
