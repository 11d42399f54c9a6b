//! The members that an output schema requires, which a cut must therefore keep.

use percent_encoding::percent_decode_str;
use serde_json::Value;

/// The keywords whose subschemas apply to the same value as their own schema.
pub const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// The schemas that may apply to one value of an answer. It errs towards requiring too much.
#[derive(Clone, Debug, Default)]
pub struct Required<'a> {
    root: Option<&'a Value>,
    schemas: Vec<&'a Value>,
}

impl<'a> Required<'a> {
    pub fn by(schema: &'a Value) -> Self {
        let root = Self {
            root: Some(schema),
            schemas: Vec::new(),
        };
        root.among(vec![schema])
    }

    /// The members that the value must keep.
    pub fn names(&self) -> Vec<&'a str> {
        let lists = self.keyword("required").filter_map(Value::as_array);
        let mut names: Vec<_> = lists.flatten().filter_map(Value::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn member(&self, name: &str) -> Self {
        let own = self.schemas.iter().filter_map(|schema| {
            schema["properties"]
                .get(name)
                .or(schema.get("additionalProperties"))
        });
        let patterns = self
            .keyword("patternProperties")
            .filter_map(Value::as_object);
        self.among(own.chain(patterns.flat_map(|map| map.values())).collect())
    }

    pub fn item(&self) -> Self {
        let keywords = ["items", "prefixItems", "additionalItems"].into_iter();
        self.among(keywords.flat_map(|key| self.keyword(key)).collect())
    }

    fn keyword(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.schemas
            .iter()
            .filter_map(move |schema| schema.get(key))
    }

    /// `pending`, which are schemas or lists of them, and all that they refer to or combine.
    fn among(&self, mut pending: Vec<&'a Value>) -> Self {
        let mut schemas: Vec<&Value> = Vec::new();
        while let Some(schema) = pending.pop() {
            if let Value::Array(list) = schema {
                pending.extend(list);
            } else if !schemas.iter().any(|seen| std::ptr::eq(*seen, schema)) {
                schemas.push(schema);
                pending.extend(COMBINATORS.iter().filter_map(|key| schema.get(key)));
                let target = schema["$ref"].as_str().and_then(local_target);
                pending.extend(target.and_then(|pointer| self.root?.pointer(&pointer)));
            }
        }
        Self {
            root: self.root,
            schemas,
        }
    }
}

/// The JSON Pointer in a `$ref` to a place in the same schema.
pub fn local_target(reference: &str) -> Option<String> {
    let fragment = percent_decode_str(reference.strip_prefix('#')?);
    Some(fragment.decode_utf8_lossy().into_owned())
}
