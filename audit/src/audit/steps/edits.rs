//! The edits that a step would make to one definition.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use toolguide_rules::{POINTER, chars};

use crate::params::{self, is_number_format, list};
use crate::subschemas;
use crate::{Tool, sentences};

/// The characters of whole sentences that stay in a tool's description, and in a parameter's.
pub const HEAD_CHARS: usize = 300;
pub const PARAM_CHARS: usize = 100;

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// The members of a definition that are replaced or, with `None`, left out.
pub type Edit = Vec<(&'static str, Option<Value>)>;

/// Makes an edit from a tool and its canonical JSON, unless it is plain that nothing would change.
pub type Editor = fn(&Tool, &str) -> Option<Edit>;

pub fn short_head(tool: &Tool, _: &str) -> Option<Edit> {
    let head = opening(tool.head()?, HEAD_CHARS)?;
    Some(vec![with_pointer(&head)])
}

pub fn short_parameters(tool: &Tool, _: &str) -> Option<Edit> {
    let schema = tool.input_schema()?;
    let mut texts = subschemas::descriptions(schema).into_iter();
    texts.find_map(|text| opening(text, PARAM_CHARS))?;
    let mut schema = schema.clone();
    subschemas::edit_each(&mut schema, |keywords| {
        if let Some(Value::String(text)) = keywords.get_mut("description")
            && let Some(short) = opening(text, PARAM_CHARS)
        {
            *text = short;
        }
    });
    let head = with_pointer(tool.head().unwrap_or_default());
    Some(vec![head, ("inputSchema", Some(schema))])
}

fn with_pointer(head: &str) -> (&'static str, Option<Value>) {
    ("description", Some(format!("{head}{POINTER}").into()))
}

/// The first sentence of `text`, and those after it that end within `limit` characters. `None` if
/// that is all of it.
fn opening(text: &str, limit: usize) -> Option<String> {
    if text.len() <= limit {
        return None;
    }
    let sentences = sentences::split(text);
    let mut length = 0;
    let too_far = sentences.iter().position(|sentence| {
        length += chars(sentence) + 1;
        length > limit + 1
    });
    let kept = too_far?.max(1);
    (kept < sentences.len()).then(|| sentences[..kept].join(" "))
}

pub fn without_generated_keywords(tool: &Tool, json: &str) -> Option<Edit> {
    let signs = ["\"$schema\"", "\"title\"", "\"format\"", "null"];
    signs.iter().find(|&sign| json.contains(sign))?;
    let mut schema = tool.input_schema()?.clone();
    subschemas::edit_each(&mut schema, |keywords| {
        keywords.retain(|key, value| match key.as_str() {
            "$schema" | "title" => false,
            "format" => !value.as_str().is_some_and(is_number_format),
            "default" => !value.is_null(),
            _ => true,
        });
        let required = keywords.get("required").into_iter().flat_map(list);
        let required: HashSet<_> = required
            .filter_map(|name| name.as_str().map(String::from))
            .collect();
        let properties = keywords
            .get_mut("properties")
            .and_then(Value::as_object_mut);
        for (name, property) in properties.into_iter().flatten() {
            if let Some(property) = property
                .as_object_mut()
                .filter(|_| !required.contains(name))
            {
                drop_null(property);
            }
        }
    });
    Some(vec![("inputSchema", Some(schema))])
}

/// Leaves one type where `null` is the only other.
fn drop_null(property: &mut Map<String, Value>) {
    if let Some(types) = property.get_mut("type")
        && let Some([first, second]) = types.as_array().map(Vec::as_slice)
        && (first == "null" || second == "null")
    {
        *types = if first == "null" { second } else { first }.clone();
    }
    let union = property.get("anyOf").and_then(Value::as_array);
    if let Some(Value::Object(other)) = union.and_then(|union| params::nullable(union)).cloned() {
        property.shift_remove("anyOf");
        for (key, value) in other {
            property.entry(key).or_insert(value);
        }
    }
}

pub fn without_unused_definitions(tool: &Tool, _: &str) -> Option<Edit> {
    let root = tool.input_schema()?;
    DEFINITIONS.iter().find(|&key| root[key].is_object())?;
    let used = used_definitions(root)?;
    let mut schema = root.as_object()?.clone();
    schema.retain(|key, value| match value {
        Value::Object(all) if DEFINITIONS.contains(&key.as_str()) => {
            all.retain(|name, _| used.contains(&std::ptr::from_ref(&root[key][name])));
            !all.is_empty()
        }
        _ => true,
    });
    Some(vec![("inputSchema", Some(schema.into()))])
}

/// The definitions that `root` reaches. `None` if it has a reference that is no plain pointer.
fn used_definitions(root: &Value) -> Option<HashSet<*const Value>> {
    let mut used = HashSet::new();
    let own = root.as_object()?.iter();
    let mut pending: Vec<_> = own
        .filter(|(key, _)| !DEFINITIONS.contains(&key.as_str()))
        .map(|(key, value)| (key.as_str(), value))
        .collect();
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::String(reference)
                if key.starts_with('$') && key.to_lowercase().ends_with("ref") =>
            {
                let pointer = percent_decode_str(reference.strip_prefix('#')?)
                    .decode_utf8()
                    .ok()?;
                // A pointer into a definition uses all of it.
                let end = pointer
                    .match_indices('/')
                    .nth(2)
                    .map_or(pointer.len(), |(at, _)| at);
                let target = root.pointer(&pointer[..end])?;
                if !pointer.is_empty() && used.insert(std::ptr::from_ref(target)) {
                    pending.push(("", target));
                }
            }
            Value::Object(members) => {
                pending.extend(members.iter().map(|(key, value)| (key.as_str(), value)))
            }
            Value::Array(items) => pending.extend(items.iter().map(|item| ("", item))),
            _ => {}
        }
    }
    Some(used)
}

pub fn without_output_schema(tool: &Tool, _: &str) -> Option<Edit> {
    tool.output_schema().map(|_| vec![("outputSchema", None)])
}

pub fn without_icons(tool: &Tool, _: &str) -> Option<Edit> {
    tool.definition()
        .get("icons")
        .map(|_| vec![("icons", None)])
}
