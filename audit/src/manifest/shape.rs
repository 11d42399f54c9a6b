//! Finds the tools in a JSON value, whichever accepted shape it has.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::tool::{has_input_schema, is_definition};
use super::{Error, MAX_TOOLS, Manifest, Tool, Topic, config, transcript};
use crate::escape;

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
    let mut manifest = Manifest::default();
    add(&mut manifest, value, None)?;
    Ok(manifest)
}

fn add(manifest: &mut Manifest, mut value: Value, server: Option<&str>) -> Result<(), Error> {
    if value["result"]["tools"].is_array() && transcript::is_message(&value) {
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
        let known = [
            "tools",
            "guides",
            "topics",
            "prompts",
            "resources",
            "resourceTemplates",
        ];
        !known.contains(&key.as_str()) && (has_input_schema(&value[0]) || value["tools"].is_array())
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
    let tools = &mut manifest.tools[first..];
    for (tool, server) in tools.iter_mut().zip(items(&listing["toolServers"])) {
        tool.server = text(server).or(tool.server.take());
    }

    let guides: HashMap<_, _> = named_guides(&listing, "guides")?
        .into_iter()
        .map(|(name, guide, entry)| ((entry["server"].as_str().or(server), name), (guide, entry)))
        .collect();
    for tool in tools {
        if let Some(&(guide, entry)) = guides.get(&(tool.server.as_deref(), tool.name())) {
            tool.topics = items(&entry["topics"]).iter().filter_map(text).collect();
            tool.guide = Some(guide.to_owned());
        }
    }
    for (name, guide, entry) in named_guides(&listing, "topics")? {
        let (name, guide) = (name.to_owned(), guide.to_owned());
        manifest.topics.push(Topic {
            name,
            summary: text(&entry["summary"]),
            guide,
        });
    }

    if let Some(instructions) = text(&listing["instructions"]) {
        manifest.instructions = Some(match manifest.instructions.take() {
            Some(earlier) => format!("{earlier}\n\n{instructions}"),
            None => instructions,
        });
    }
    manifest.partial |= transcript::has_next_page(&listing);
    Ok(())
}

/// The name, text and entry of each guide under `key`: `[{"name", "guide"}]`, or a map by name.
fn named_guides<'a>(
    listing: &'a Value,
    key: &str,
) -> Result<Vec<(&'a str, &'a str, &'a Value)>, Error> {
    let guide = |entry: &'a Value| entry.as_str().or(entry["guide"].as_str());
    let guides = match &listing[key] {
        Value::Null => Some(Vec::new()),
        Value::Array(all) => all
            .iter()
            .map(|e| Some((e["name"].as_str()?, guide(e)?, e)))
            .collect(),
        Value::Object(all) => all
            .iter()
            .map(|(name, e)| Some((&**name, guide(e)?, e)))
            .collect(),
        _ => None,
    };
    guides.ok_or_else(|| Error::Entry {
        place: quoted(key),
        problem: "is not a list of {\"name\", \"guide\"} objects, as `toolguide list` writes it",
    })
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn quoted(key: &str) -> String {
    format!("`{}`", escape::terminal(&escape::shorten(key, 64)))
}
