//! A schema as the flat list of keywords that a value must all satisfy.
//!
//! `$ref`, `allOf` and `#[serde(flatten)]` all mean "and", so here they are one thing.

use serde_json::Value;
use toolguide_rules::keyword::{Keyword, Purpose};

use super::{Count, Doc, End};
use crate::json::Object;

/// Marks the schema of a [`Nullable`](crate::Nullable), whose `null` is kept. It is never served.
pub const NULLABLE: &str = "x-toolguide-nullable";

/// Marks an `Option` in a result that is left out when it is `None`. It is never served.
pub const SKIPPED_IF_NONE: &str = "x-toolguide-skipped";

/// Marks an untagged variant of a derived enum. It is never served.
pub const UNTAGGED: &str = "x-toolguide-untagged";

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
                    // A field's doc and default are read with the field.
                    ("title" | "description" | "default" | NULLABLE | SKIPPED_IF_NONE, _) => {}
                    (UNTAGGED, _) => {}
                    (key, _) => match Keyword::named(key).map(|keyword| keyword.purpose) {
                        Some(Purpose::OneType(_) | Purpose::AnyType) => {
                            self.list.push(Clause { key, value, schema });
                        }
                        Some(Purpose::Reference | Purpose::Bookkeeping) => {}
                        Some(Purpose::Annotation) | None => {
                            notes.verbatim.push((key.to_owned(), value.clone()));
                        }
                    },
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
