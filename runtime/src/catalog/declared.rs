//! Builds the entry of a tool that `#[mcp_tool]` declares.

use std::sync::Arc;

use rmcp::model::{self, MetaObject, ToolAnnotations};
use serde::de::DeserializeOwned;
use toolguide_rules::{Description, Guide, MARKER, check_question};

use super::entry::ALWAYS_LOAD;
use super::types::Types;
use super::{Builtin, Entry, Kind, Runner, Signature, Style, ToolInfo, wrapped};
use crate::json::Object;
use crate::schema::{Docs, OutputSchema, Placement, Renderer, Shape, make_patterns_portable};
use crate::tool::descriptor::{Tool, Wire};

pub fn entry(
    tool: &'static Tool,
    builtin: Option<Builtin>,
    style: Style,
    types: &mut Types,
) -> Result<Entry, Vec<String>> {
    let one = |mistake: String| vec![mistake];
    let description =
        Description::parse(tool.description).map_err(|mistake| one(mistake.to_string()))?;
    let mut definition = definition(tool).map_err(one)?;
    let given: Option<Object> = given(tool.input_schema, "input_schema").map_err(one)?;
    let mut signature = Signature::new(tool, given.as_ref(), types)?;
    let output_schema = tool.body.output_schema().map(OutputSchema::new);
    let output = output_schema.as_ref();
    let output = output
        .map(|it| it.shape(&mut types.definitions))
        .transpose();
    let output = output.map_err(|mistake| one(format!("in its result, {mistake}")))?;

    let marked = |shape: &Shape| shape.any_doc(|doc| doc.contains(MARKER));
    let has_guide = description.guide().is_some()
        || !tool.topics.is_empty()
        || marked(&signature.shape)
        || given.as_ref().is_some_and(wrapped::is_marked)
        || output.as_ref().is_some_and(marked);
    let renderer = |placement| Renderer {
        definitions: &types.definitions,
        docs: Docs::new(if has_guide {
            placement
        } else {
            Placement::Marked
        }),
        strip_defaults: style.strip_defaults,
    };

    let (mut params, mut result) = (renderer(Placement::Split), renderer(Placement::Guide));
    definition.input_schema = Arc::new(match given {
        Some(mut schema) => {
            // The parameters' own docs have no place in it, so only a guide can hold them.
            let mut unserved = renderer(Placement::Guide);
            unserved.root(&signature.shape);
            params.docs.notes = unserved.docs.notes;
            params.docs.mistakes = unserved.docs.mistakes;
            wrapped::split_descriptions(&mut schema, &mut params.docs);
            make_patterns_portable(&mut schema, true);
            schema
        }
        None => params.root(&signature.shape),
    });
    signature
        .read_headers(&definition.input_schema)
        .map_err(one)?;
    if let Some((schema, shape)) = output_schema.zip(output.as_ref()) {
        let is_object = types.definitions.is_object(shape);
        definition.output_schema = Some(schema.served(is_object, !has_guide).into());
        if has_guide {
            result.schema(if is_object { "" } else { "result" }, shape, None);
        }
    }

    let mut mistakes = [params.docs.mistakes, result.docs.mistakes].concat();
    let mut entry = Entry {
        info: ToolInfo {
            definition,
            tags: tool.tags,
            kind: Kind::Tool,
        },
        guide: None,
        notes: Vec::new(),
        guide_key: None,
        runner: Runner::Declared {
            tool,
            signature: Box::new(signature),
            output: output.map(Box::new),
            builtin,
        },
    };
    if has_guide {
        let guide = Guide {
            params: params.docs.notes,
            result: result.docs.notes,
            ..Guide::default()
        };
        entry.split(description, guide, tool.topics, style, &mut mistakes);
    }
    mistakes.extend(question_mistake(&entry));
    entry.check_no_marker(&mut mistakes);
    entry.describe_answers(style);
    mistakes.is_empty().then_some(entry).ok_or(mistakes)
}

/// The macro cannot see the names that a flattened parameter brings.
fn question_mistake(entry: &Entry) -> Option<String> {
    let question = entry.question()?;
    let properties = entry.info.definition.input_schema.get("properties");
    let properties = properties.and_then(|properties| properties.as_object());
    let names = properties.into_iter().flat_map(Object::keys);
    let names = Vec::from_iter(names.map(String::as_str));
    Some(check_question(question, Some(&names)).err()?.to_string())
}

/// Everything but the schemas.
fn definition(tool: &Tool) -> Result<model::Tool, String> {
    let mut definition = model::Tool::new(tool.name, tool.description, Object::new());
    definition.title = tool.title.map(str::to_owned);
    let hints = ToolAnnotations::from_raw(
        None,
        tool.read_only,
        tool.destructive,
        tool.idempotent,
        tool.open_world,
    );
    definition.annotations = Some(hints).filter(|hints| *hints != ToolAnnotations::default());
    definition.icons = given(tool.icons, "icons")?;
    definition.meta = given::<MetaObject>(tool.meta, "meta")?;
    if tool.always_load {
        definition
            .meta
            .get_or_insert_default()
            .insert(ALWAYS_LOAD.into(), true.into());
    }
    Ok(definition)
}

fn given<T: DeserializeOwned>(value: Option<Wire>, key: &str) -> Result<Option<T>, String> {
    let read = |value: Wire| {
        serde_json::from_value(value.value(key)?)
            .map_err(|error| format!("`{key}` has the wrong shape: {error}"))
    };
    value.map(read).transpose()
}
