//! Lists a tool's parameters at any depth, by the path that a caller would use: `filter.tags[]`.
//!
//! Each `$ref` target is entered once, so cycles and references that multiply cost nothing extra.

use std::collections::{HashMap, HashSet, VecDeque};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::escape::shorten;

pub(crate) const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// Longer paths are cut at the front, or a long chain of references would take quadratic memory.
const LONGEST_PATH: usize = 400;
/// How many references and branches are searched for what a parameter does not say itself.
const LOOKUPS: usize = 32;

pub(crate) struct Param<'a> {
    pub path: String,
    pub required: bool,
    /// Its own description, or else that of its type. Never blank.
    pub description: Option<&'a str>,
    pub schema: &'a Value,
}

/// The parameters of the input schema `root`, shallow ones first.
pub(crate) fn all(root: &Value) -> Vec<Param<'_>> {
    let mut params: Vec<Param> = Vec::new();
    let mut positions = HashMap::new();
    let mut entered = HashSet::from([std::ptr::from_ref(root)]);
    let mut queue = VecDeque::from([(String::new(), root, false)]);
    while let Some((path, schema, is_alternative)) = queue.pop_front() {
        let required: HashSet<_> = list(&schema["required"])
            .filter_map(Value::as_str)
            .collect();
        for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
            let path = join(&path, name);
            let description = meanings(root, schema).find_map(|s| written(&s["description"]));
            let position = *positions.entry(path.clone()).or_insert(params.len());
            let required = !is_alternative && required.contains(name.as_str());
            // The branches of a union may each declare the same parameter.
            match params.get_mut(position) {
                Some(known) => known.description = known.description.or(description),
                None => params.push(Param {
                    path: path.clone(),
                    required,
                    description,
                    schema,
                }),
            }
            queue.push_back((path, schema, false));
        }

        let mut visit = |path: &str, inner, is_alternative| {
            queue.push_back((path.to_owned(), inner, is_alternative))
        };
        for key in COMBINATORS.into_iter().chain(["then", "else"]) {
            list(&schema[key])
                .for_each(|branch| visit(&path, branch, is_alternative || key != "allOf"));
        }
        for item in list(&schema["items"]).chain(list(&schema["prefixItems"])) {
            visit(&format!("{path}[]"), item, false);
        }
        let patterns = schema["patternProperties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.values());
        for value in patterns.chain(list(&schema["additionalProperties"])) {
            visit(&join(&path, "*"), value, false);
        }
        if let Some(target) = target(root, schema).filter(|&target| entered.insert(target)) {
            visit(&path, target, is_alternative);
        }
    }
    params
}

/// `schema`, then what it stands for by way of references and combinators.
pub(crate) fn meanings<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
    let mut queue = VecDeque::new();
    let next = move |&last: &&'a Value| {
        let branches = COMBINATORS.iter().flat_map(|key| list(&last[key]));
        queue.extend(target(root, last).into_iter().chain(branches).take(LOOKUPS));
        queue.pop_front()
    };
    std::iter::successors(Some(schema), next).take(LOOKUPS)
}

/// What the `$ref` of `schema` points at, if that is inside `root`.
fn target<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
    let pointer = schema["$ref"].as_str()?.strip_prefix('#')?;
    root.pointer(&percent_decode_str(pointer).decode_utf8().ok()?)
}

/// The items of an array, or any other value by itself; nothing for `null`.
pub(crate) fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    match value {
        Value::Null => [].iter(),
        Value::Array(items) => items.iter(),
        one => std::slice::from_ref(one).iter(),
    }
}

fn written(description: &Value) -> Option<&str> {
    description.as_str().filter(|text| !text.trim().is_empty())
}

/// The path of the member `name` of `path`.
pub(crate) fn join(path: &str, name: &str) -> String {
    let name = shorten(name, LONGEST_PATH);
    match path.char_indices().nth_back(LONGEST_PATH) {
        _ if path.is_empty() => name.into_owned(),
        Some((start, _)) => format!("…{}.{name}", &path[start..]),
        None => format!("{path}.{name}"),
    }
}

/// Calls `visit` on `schema` and each schema written inside it, with its place in the definition.
pub(crate) fn each_schema<'a>(
    schema: &'a Value,
    place: &str,
    role: Role,
    visit: &mut impl FnMut(&'a Value, &str, Role),
) {
    visit(schema, place, role);
    for (key, value) in schema.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            (key, Value::Object(members)) if SCHEMA_MAPS.contains(&key) => {
                let place = join(place, key);
                for (name, member) in members {
                    let role = if key == "properties" && role != Role::Condition {
                        Role::Property
                    } else {
                        role.inner(key)
                    };
                    each_schema(member, &join(&place, name), role, visit);
                }
            }
            (key, Value::Array(items)) if SCHEMA_HOLDERS.contains(&key) => {
                for (index, item) in items.iter().enumerate() {
                    each_schema(
                        item,
                        &join(place, &format!("{key}[{index}]")),
                        role.inner(key),
                        visit,
                    );
                }
            }
            (key, _) if SCHEMA_HOLDERS.contains(&key) => {
                each_schema(value, &join(place, key), role.inner(key), visit)
            }
            _ => {}
        }
    }
}

/// The keywords whose value maps names to schemas.
pub(crate) const SCHEMA_MAPS: [&str; 5] = [
    "properties",
    "$defs",
    "definitions",
    "patternProperties",
    "dependentSchemas",
];
/// The keywords whose value is a schema, or an array of them.
pub(crate) const SCHEMA_HOLDERS: [&str; 12] = [
    "items",
    "prefixItems",
    "additionalProperties",
    "propertyNames",
    "contains",
    "anyOf",
    "oneOf",
    "allOf",
    "not",
    "if",
    "then",
    "else",
];

/// What a schema is to the one that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Root,
    Property,
    /// It tests or refines what is declared elsewhere, so it need not state types.
    Condition,
    Other,
}

impl Role {
    fn inner(self, key: &str) -> Self {
        let is_condition = matches!(key, "not" | "if" | "then" | "else" | "dependentSchemas");
        if is_condition || self == Self::Condition {
            Self::Condition
        } else {
            Self::Other
        }
    }
}
