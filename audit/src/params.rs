//! Lists a tool's parameters at any depth, by the path that a caller would use: `filter.tags[]`.
//!
//! Each `$ref` target is entered once, so cycles and references that multiply cost nothing extra.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::escape::shorten;

pub(crate) const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// Longer paths are cut at the front, or a long chain of references would take quadratic memory.
const LONGEST_PATH: usize = 400;
/// How many references and branches are searched for what a parameter does not say itself.
const LOOKUPS: usize = 32;
/// How many of the unions around a parameter are remembered, from the inside out.
const NESTED_UNIONS: usize = 8;

/// One declaration of a parameter. The variants of a union may each have one for the same path.
pub(crate) struct Param<'a> {
    pub path: String,
    /// Whether the object that declares it requires it.
    pub required: bool,
    pub schema: &'a Value,
    /// The variants that it is declared in, outermost first.
    pub variants: Vec<Rc<Variant<'a>>>,
}

/// One of the shapes that the value at `path` may have.
pub(crate) struct Variant<'a> {
    pub path: String,
    /// Every branch of its union.
    pub union: &'a [Value],
    /// Its own place among them.
    pub index: usize,
    /// How many of them can have fields.
    pub shapes: usize,
}

impl<'a> Param<'a> {
    /// Its value, if it only names a variant: it must be sent, and has no other.
    pub fn tag(&self, root: &'a Value) -> Option<&'a Value> {
        self.required.then(|| only_value(root, self.schema))?
    }

    /// Whether it, or its type, has a description that is not blank.
    pub fn is_described(&self, root: &Value) -> bool {
        meanings(root, self.schema).any(|schema| description(schema).is_some())
    }
}

/// The parameters of the schema `root`, shallow ones first.
pub(crate) fn all(root: &Value) -> Vec<Param<'_>> {
    let mut params = Vec::new();
    let mut entered = HashSet::from([std::ptr::from_ref(root)]);
    let mut queue = VecDeque::from([(String::new(), root, Vec::new(), false)]);
    while let Some((path, schema, variants, is_conditional)) = queue.pop_front() {
        let required: HashSet<_> = list(&schema["required"])
            .filter_map(Value::as_str)
            .collect();
        for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
            let path = join(&path, name);
            queue.push_back((path.clone(), schema, variants.clone(), false));
            params.push(Param {
                path,
                required: !is_conditional && required.contains(name.as_str()),
                schema,
                variants: variants.clone(),
            });
        }

        for union in unions(schema) {
            let shapes = union.iter().filter(|branch| !is_scalar(branch)).count();
            for (index, branch) in union.iter().enumerate() {
                let variant = (shapes > 1).then(|| {
                    let path = path.clone();
                    Rc::new(Variant {
                        path,
                        union,
                        index,
                        shapes,
                    })
                });
                let outer = &variants[variants.len().saturating_sub(NESTED_UNIONS)..];
                let variants = outer.iter().cloned().chain(variant).collect();
                queue.push_back((path.clone(), branch, variants, is_conditional));
            }
        }
        let mut visit = |path: &str, inner, is_conditional| {
            queue.push_back((path.to_owned(), inner, variants.clone(), is_conditional))
        };
        for key in ["allOf", "then", "else"] {
            list(&schema[key])
                .for_each(|part| visit(&path, part, is_conditional || key != "allOf"));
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
            visit(&path, target, is_conditional);
        }
    }
    params
}

/// The branches of `anyOf`, and those of `oneOf`.
pub(crate) fn unions(schema: &Value) -> impl Iterator<Item = &[Value]> {
    let unions = ["anyOf", "oneOf"].into_iter();
    unions.filter_map(|key| Some(schema[key].as_array()?.as_slice()))
}

/// The other branch of a union that only adds `null` to it.
pub(crate) fn nullable(union: &[Value]) -> Option<&Value> {
    match union {
        [null, other] | [other, null] if null["type"] == "null" => Some(other),
        _ => None,
    }
}

fn is_scalar(schema: &Value) -> bool {
    let kind = schema["type"].as_str();
    kind.is_some_and(|kind| kind != "object" && kind != "array")
}

/// The values that `schema` itself lists.
pub(crate) fn values(schema: &Value) -> impl Iterator<Item = &Value> {
    list(&schema["enum"]).chain(schema.get("const"))
}

/// The one value that `schema` allows, if there is no other.
pub(crate) fn only_value<'a>(root: &'a Value, schema: &'a Value) -> Option<&'a Value> {
    [schema]
        .into_iter()
        .chain(target(root, schema))
        .find_map(|schema| {
            let mut values = values(schema);
            values
                .next()
                .filter(|&first| values.all(|value| value == first))
        })
}

/// `schema`, then what it stands for by way of references and combinators.
pub(crate) fn meanings<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
    follow(root, schema, |schema| {
        COMBINATORS.iter().flat_map(|key| list(&schema[key]))
    })
}

/// The [`meanings`] that hold for every value but `null`, so not the branches of a real union.
pub(crate) fn parts<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
    follow(root, schema, |schema| {
        list(&schema["allOf"]).chain(unions(schema).filter_map(nullable))
    })
}

fn follow<'a, I: Iterator<Item = &'a Value>>(
    root: &'a Value,
    schema: &'a Value,
    inner: impl Fn(&'a Value) -> I,
) -> impl Iterator<Item = &'a Value> {
    let mut queue = VecDeque::new();
    let next = move |&last: &&'a Value| {
        queue.extend(
            target(root, last)
                .into_iter()
                .chain(inner(last))
                .take(LOOKUPS),
        );
        queue.pop_front()
    };
    std::iter::successors(Some(schema), next).take(LOOKUPS)
}

/// What the `$ref` of `schema` points at, if that is inside `root`.
pub(crate) fn target<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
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

/// The description of `schema` itself, unless it is blank.
pub(crate) fn description(schema: &Value) -> Option<&str> {
    schema["description"]
        .as_str()
        .filter(|text| !text.trim().is_empty())
}

/// Whether `format` only names the machine type of a number, as `int64` does.
pub(crate) fn is_number_format(format: &str) -> bool {
    let name = format.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(name, "int" | "uint" | "float" | "double")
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
