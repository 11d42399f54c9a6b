//! A schema as the flat list of keywords that a value must all satisfy.
//!
//! `$ref`, `allOf` and `#[serde(flatten)]` all mean "and", so here they are one thing.

use serde_json::Value;

use super::{Count, Doc, End};
use crate::json::Object;

/// Marks the schema of a [`Nullable`](crate::Nullable), whose `null` is kept. It is never served.
pub const NULLABLE: &str = "x-toolguide-nullable";

/// The keywords that apply to one type only, and so say nothing without a `type`.
pub const OF_ONE_TYPE: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "required",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "minProperties",
    "maxProperties",
];
const OF_ANY_TYPE: &[&str] = &[
    "type",
    "enum",
    "const",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
];
const NOT_SERVED: &[&str] = &[
    "$schema",
    "$id",
    "$anchor",
    "$comment",
    "$defs",
    "definitions",
    "title",
    "description",
    "default",
    NULLABLE,
];

#[derive(Clone, Copy)]
pub struct Clause<'a> {
    pub key: &'a str,
    pub value: &'a Value,
    /// The schema that holds the keyword, for those that are read together.
    pub schema: &'a Object,
}

#[derive(Clone, Default)]
pub struct Clauses<'a> {
    pub list: Vec<Clause<'a>>,
    /// One of the schemas is `false`.
    pub never: bool,
}

/// What a schema says that does not constrain a value.
#[derive(Default)]
pub struct Notes {
    pub docs: Vec<Doc>,
    pub verbatim: Vec<(String, Value)>,
}

impl<'a> Clauses<'a> {
    /// Adds `schema`, whose references point into `root`.
    pub fn add(
        &mut self,
        schema: &'a Value,
        root: &'a Value,
        notes: &mut Notes,
    ) -> Result<(), String> {
        let mut pending = vec![schema];
        for _ in 0..1_000 {
            let Some(schema) = pending.pop() else {
                return Ok(());
            };
            self.never |= *schema == Value::Bool(false);
            let Value::Object(schema) = schema else {
                continue;
            };
            notes.docs.extend(doc(schema).map(Doc::plain));
            for (key, value) in schema {
                match (key.as_str(), value) {
                    ("$ref", Value::String(target)) => pending.push(resolve(target, root)?),
                    ("allOf", Value::Array(parts)) => pending.extend(parts.iter().rev()),
                    ("$dynamicRef" | "$recursiveRef", _) => {
                        return Err(format!("`{key}` cannot be enforced; use `$ref`"));
                    }
                    (key, _) if OF_ONE_TYPE.contains(&key) || OF_ANY_TYPE.contains(&key) => {
                        self.list.push(Clause { key, value, schema });
                    }
                    (key, _) if NOT_SERVED.contains(&key) => {}
                    _ => notes.verbatim.push((key.clone(), value.clone())),
                }
            }
        }
        Err(ENDLESS.into())
    }

    pub fn get(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        let found = self.list.iter().filter(move |clause| clause.key == key);
        found.map(|clause| clause.value)
    }

    /// The members of every keyword `key` that is an object.
    pub fn members(&self, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.get(key).filter_map(Value::as_object).flatten()
    }

    /// The bounds that `minWhat` and `maxWhat` set.
    pub fn count(&self, [min, max]: [&str; 2]) -> Count {
        let mut count = Count::default();
        for (end, key) in [(End::Min, min), (End::Max, max)] {
            for value in self.get(key).filter_map(Value::as_u64) {
                count.limit(end, value);
            }
        }
        count
    }

    /// Equal for two visits to the same type, whatever docs stand beside its `$ref`.
    pub fn identity(&self) -> Vec<*const Value> {
        self.list
            .iter()
            .map(|clause| std::ptr::from_ref(clause.value))
            .collect()
    }
}

pub const ENDLESS: &str =
    "its schema contains itself with no object or array in between; remove that variant";

/// The doc comment that `schemars` has split into `title` and `description`.
pub fn doc(schema: &Object) -> Option<String> {
    let parts = ["title", "description"].map(|key| schema.get(key).and_then(Value::as_str));
    let parts: Vec<_> = parts
        .into_iter()
        .flatten()
        .filter(|text| !text.trim().is_empty())
        .collect();
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

fn resolve<'a>(target: &str, root: &'a Value) -> Result<&'a Value, String> {
    let fragment = target.strip_prefix('#');
    let fragment =
        fragment.map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy());
    let anchored = |name: &str| {
        let mut definitions = root.get("$defs")?.as_object()?.values();
        definitions.find(|schema| schema.get("$anchor").is_some_and(|anchor| anchor == name))
    };
    fragment
        .and_then(|fragment| root.pointer(&fragment).or_else(|| anchored(&fragment)))
        .ok_or_else(|| format!("`$ref` \"{target}\" is not in the schema; put it under `$defs`"))
}
