//! The table of a schema's fields: their types, their limits, and the variants that they are in.

use std::collections::{HashMap, HashSet};
use std::ptr;
use std::rc::Rc;

use serde_json::Value;

use super::one_line;
use crate::escape::{markdown, markdown_code};
use crate::params::{self, Param, Variant, join, list, meanings, nullable, only_value, parts};
use crate::render::Column::Left;
use crate::render::markdown_table;

const KEYWORDS: [(&str, &str); 15] = [
    ("default", "Default"),
    ("minimum", "Minimum"),
    ("exclusiveMinimum", "Greater than"),
    ("maximum", "Maximum"),
    ("exclusiveMaximum", "Less than"),
    ("multipleOf", "Multiple of"),
    ("minLength", "Minimum length"),
    ("maxLength", "Maximum length"),
    ("pattern", "Pattern"),
    ("format", "Format"),
    ("minItems", "Minimum items"),
    ("maxItems", "Maximum items"),
    ("uniqueItems", "Unique items"),
    ("minProperties", "Minimum entries"),
    ("maxProperties", "Maximum entries"),
];

/// The table for the schema `root`, under these two headings. `None` if it has no fields.
pub(super) fn table(root: &Value, name: &str, required: &str) -> Option<String> {
    let params = params::all(root);
    // Variants share a row for their tag, and for any field that they declare alike.
    let mut rows: Vec<Vec<&Param>> = Vec::new();
    let mut positions = HashMap::new();
    for param in &params {
        let schema = param.tag(root).is_none().then(|| param.schema.to_string());
        let key = (&param.path, param.required, schema);
        let position = *positions.entry(key).or_insert(rows.len());
        match rows.get_mut(position) {
            Some(row) => row.push(param),
            None => rows.push(vec![param]),
        }
    }
    let columns = [name, "Type", required, "Description"].map(Left);
    (!rows.is_empty()).then(|| markdown_table(columns, rows.iter().map(|all| row(root, all))))
}

fn row(root: &Value, declared: &[&Param]) -> [String; 4] {
    let first = declared[0];
    let kinds = distinct(
        declared.iter().flat_map(|param| kinds(root, param.schema)),
        ", ",
    );
    let required = if first.required { "yes" } else { "no" };
    let notes = declared.iter().flat_map(|param| {
        let variant = param.variants.last().and_then(|variant| {
            let (name, value) = tag(root, variant.union, variant.index)?;
            let text = description(root, &variant.union[variant.index])?;
            (join(&variant.path, name) == param.path).then(|| format!("{}: {text}", code(value)))
        });
        notes(root, param.schema).into_iter().chain(variant)
    });
    [
        markdown_code(&first.path),
        if kinds.is_empty() {
            "any".into()
        } else {
            kinds
        },
        match condition(root, declared) {
            Some(condition) => format!("{required}, where {condition}"),
            None => required.into(),
        },
        distinct(notes, " "),
    ]
}

/// The variants that have these declarations, in words. `None` if all of them do.
fn condition(root: &Value, declared: &[&Param]) -> Option<String> {
    let mut chains: Vec<_> = declared.iter().map(|param| &param.variants[..]).collect();
    // A union whose every variant has the field is no condition, so the next one out is tried.
    loop {
        let innermost: Vec<_> = chains
            .iter()
            .map(|chain| chain.last())
            .collect::<Option<_>>()?;
        let first = innermost[0];
        let indices: HashSet<_> = innermost.iter().map(|variant| variant.index).collect();
        let is_one_union = innermost
            .iter()
            .all(|other| ptr::eq(other.union, first.union));
        if !is_one_union || indices.len() < first.shapes {
            break;
        }
        chains
            .iter_mut()
            .for_each(|chain| *chain = &chain[..chain.len() - 1]);
    }
    let words = chains.iter().map(|chain| {
        let values = chain.chunk_by(|a, b| a.path == b.path);
        distinct(values.map(|nested| chosen(root, nested)), " and ")
    });
    Some(distinct(words, " or "))
}

/// Names the variant of one value by its tags, or else by its place in each of the `nested` unions.
fn chosen(root: &Value, nested: &[Rc<Variant>]) -> String {
    let path = &nested[0].path;
    let tags = nested
        .iter()
        .filter_map(|variant| tag(root, variant.union, variant.index));
    let tags = tags
        .map(|(name, value)| format!("{} is {}", markdown_code(&join(path, name)), code(value)));
    let tags = distinct(tags, " and ");
    let place: Vec<_> = nested
        .iter()
        .map(|variant| (variant.index + 1).to_string())
        .collect();
    match (place.join("."), path.as_str()) {
        _ if !tags.is_empty() => tags,
        (place, "") => format!("the whole is alternative {place}"),
        (place, path) => format!("{} is alternative {place}", markdown_code(path)),
    }
}

/// The name and the value of the property that tells a branch of `union` from its neighbour.
fn tag<'a>(root: &'a Value, union: &'a [Value], index: usize) -> Option<(&'a str, &'a Value)> {
    let value = |branch: &'a Value, name: &str| {
        parts(root, branch).find_map(|part| only_value(root, part["properties"].get(name)?))
    };
    let (branch, neighbour) = (&union[index], &union[(index + 1) % union.len()]);
    let required = parts(root, branch).flat_map(|part| list(&part["required"]));
    required
        .filter_map(|name| name.as_str().zip(value(branch, name.as_str()?)))
        .find(|&(name, own)| value(neighbour, name) != Some(own))
}

/// The values that `schema` lists, or else its types.
fn kinds<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = String> {
    meanings(root, schema).flat_map(move |schema| {
        let values: Vec<_> = params::values(schema).map(code).collect();
        if !values.is_empty() {
            return values;
        }
        let item = meanings(root, &schema["items"]).find_map(|item| item["type"].as_str());
        let name = |kind| match item {
            Some(item) if kind == "array" => markdown(&format!("array of {item}")),
            _ => markdown(kind),
        };
        list(&schema["type"])
            .filter_map(Value::as_str)
            .map(name)
            .collect()
    })
}

/// What `schema` says of a value, then of its items, then of each alternative that has no tag.
fn notes(root: &Value, schema: &Value) -> Vec<String> {
    let mut notes = own_notes(root, schema);
    let mut add = |label: String, said: Vec<String>| {
        notes.extend((!said.is_empty()).then(|| format!("{label}: {}", said.join(" "))));
    };
    for part in parts(root, schema) {
        let item = &part["items"];
        let values = distinct(
            meanings(root, item).flat_map(params::values).map(code),
            ", ",
        );
        let values = (!values.is_empty()).then(|| format!("{values}."));
        add(
            "Each item".into(),
            values.into_iter().chain(own_notes(root, item)).collect(),
        );
        for union in params::unions(part).filter(|union| nullable(union).is_none()) {
            for index in (0..union.len()).filter(|&index| tag(root, union, index).is_none()) {
                let branch = &union[index];
                let label = only_value(root, branch)
                    .map_or_else(|| format!("Alternative {}", index + 1), code);
                add(label, own_notes(root, branch));
            }
        }
    }
    notes
}

fn own_notes(root: &Value, schema: &Value) -> Vec<String> {
    let keywords = KEYWORDS.iter().filter_map(|(key, words)| {
        let shown = match parts(root, schema).find_map(|part| part.get(key))? {
            Value::String(text) if *key != "default" => markdown_code(text),
            value => code(value),
        };
        Some(format!("{words}: {shown}."))
    });
    description(root, schema)
        .into_iter()
        .chain(keywords)
        .collect()
}

fn description(root: &Value, schema: &Value) -> Option<String> {
    parts(root, schema)
        .find_map(params::description)
        .map(one_line)
}

fn code(value: &Value) -> String {
    markdown_code(&value.to_string())
}

/// Joins `texts` without their repeats.
fn distinct(texts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut seen = HashSet::new();
    let texts: Vec<_> = texts.filter(|text| seen.insert(text.clone())).collect();
    texts.join(separator)
}
