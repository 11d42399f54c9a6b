//! Builds the entry of a tool that a wrapped handler lists. Only its markers change it.

use std::sync::Arc;

use rmcp::model;
use serde_json::Value;
use toolguide_rules::{Description, GUIDE_TOOL, Guide, MARKER, Mistake, plain};

use super::{Entry, Style};
use crate::json::{self, Object};
use crate::schema::{Docs, Placement};

pub fn entry(mut tool: model::Tool, style: Style) -> Result<Entry, Vec<String>> {
    if tool.name.eq_ignore_ascii_case(GUIDE_TOOL) {
        return Err(vec![Mistake::ReservedName.to_string()]);
    }
    tool.description = tool.description.map(|text| plain(&text).into());
    let text = tool.description.clone().unwrap_or_default();
    let description = Description::parse(&text);
    let has_guide = text.contains(MARKER)
        || is_marked(&tool.input_schema)
        || tool.output_schema.as_deref().is_some_and(is_marked);

    let (mut params, mut result) = (Docs::new(Placement::Split), Docs::new(Placement::Marked));
    if has_guide {
        split_descriptions(Arc::make_mut(&mut tool.input_schema), &mut params);
        if let Some(schema) = &mut tool.output_schema {
            split_descriptions(Arc::make_mut(schema), &mut result);
        }
    }
    let mut mistakes = [params.mistakes, result.mistakes].concat();
    let mut entry = Entry::unsplit(tool);
    match description {
        Ok(description) if has_guide => {
            let guide = Guide {
                params: params.notes,
                result: result.notes,
                ..Guide::default()
            };
            entry.split(description, guide, &[], style, &mut mistakes);
        }
        // rmcp allows a tool without a description.
        Ok(_) | Err(Mistake::Blank) if !has_guide => {}
        other => mistakes.extend(other.err().map(|mistake| mistake.to_string())),
    }
    if mistakes.is_empty() {
        entry.check_no_marker(&mut mistakes);
        entry.describe_answers(style);
    }
    mistakes.is_empty().then_some(entry).ok_or(mistakes)
}

/// Whether any text in a schema that we did not write holds the marker.
pub fn is_marked(schema: &Object) -> bool {
    json::find_in_text(schema, &|text| text.contains(MARKER).then_some(())).is_some()
}

/// Moves what follows a marker out of a schema that we did not write.
pub fn split_descriptions(schema: &mut Object, docs: &mut Docs) {
    split_at("", false, schema, docs);
}

fn split_at(path: &str, is_field: bool, schema: &mut Object, docs: &mut Docs) {
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("description", Value::String(text))
                if text.contains(MARKER) || is_field && !text.trim().is_empty() =>
            {
                *text = docs.place(path, Some(text), &[], None).unwrap_or_default();
            }
            ("default" | "const" | "enum" | "examples", _) => {}
            (key @ ("properties" | "$defs" | "definitions"), Value::Object(members)) => {
                for (name, member) in members {
                    if let Value::Object(member) = member {
                        let path = json::child_path(path, name);
                        split_at(&path, key == "properties", member, docs);
                    }
                }
            }
            (_, Value::Object(inner)) => split_at(path, false, inner, docs),
            (_, Value::Array(items)) => {
                for inner in items.iter_mut().filter_map(Value::as_object_mut) {
                    split_at(path, false, inner, docs);
                }
            }
            _ => {}
        }
    }
}
