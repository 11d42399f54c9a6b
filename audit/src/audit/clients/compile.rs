//! The output schemas that Ajv cannot compile. The TypeScript SDK 1.x compiles each as draft-07
//! while it lists, so one of them costs the whole list.

use std::collections::HashSet;
use std::ptr;

use serde_json::{Map, Value};

use super::{Rule, Sink, quoted};
use crate::params::{list, target};
use crate::subschemas::{Place, each_held, each_within};

const TYPES: [&str; 7] = [
    "array", "boolean", "integer", "null", "number", "object", "string",
];
const META_SCHEMA: &str = "http://json-schema.org/draft-07/schema";

pub(super) fn check(root: &Value, sink: &mut Sink) {
    let mut compiler = Compiler {
        root,
        sink,
        entered: HashSet::new(),
        pending: Vec::new(),
        has_names: None,
    };
    compiler.compile(root, &Place::Top("outputSchema"));
    // A definition is compiled only if something refers to it.
    while let Some((reference, schema)) = compiler.pending.pop() {
        let place = format!("outputSchema{}", reference[1..].replace('/', "."));
        compiler.compile(schema, &Place::Top(&crate::escape::shorten(&place, 400)));
    }
}

struct Compiler<'a, 's> {
    root: &'a Value,
    sink: &'a mut Sink<'s>,
    entered: HashSet<*const Value>,
    pending: Vec<(&'a str, &'a Value)>,
    has_names: Option<bool>,
}

impl<'a> Compiler<'a, '_> {
    fn compile(&mut self, schema: &'a Value, place: &Place) {
        let is_root = ptr::eq(schema, self.root);
        let keywords = match schema {
            Value::Object(keywords) if self.entered.insert(schema) => keywords,
            Value::Null => return self.refuse(place, "the schema is null".into()),
            _ => return,
        };
        for (key, value) in keywords {
            // Other rules cover these members of the root.
            let is_covered = is_root && matches!(key.as_str(), "type" | "properties" | "required");
            match wanted(key, value, keywords) {
                Some(_) if is_covered => {}
                Some(wanted) => self.refuse(
                    place,
                    format!("`{key}` is {}; it must be {wanted}", quoted(value)),
                ),
                None if key == "$ref" => self.follow(schema, place),
                None if is_applied(key, keywords) => each_held(key, value, place, |held, place| {
                    if !(is_covered && held.is_null()) {
                        self.compile(held, place);
                    }
                }),
                None => {}
            }
        }
    }

    fn follow(&mut self, schema: &'a Value, place: &Place) {
        let reference = schema["$ref"].as_str().unwrap_or_default();
        if let Some(target) = target(self.root, schema) {
            self.pending.push((reference, target));
        } else if !["", "#/"].contains(&reference)
            && !reference.starts_with(META_SCHEMA)
            && !self.may_be_named(reference)
        {
            self.refuse(
                place,
                format!("the `$ref` {} leads nowhere", quoted(&schema["$ref"])),
            );
        }
    }

    /// Whether an `$id` or an anchor could make `reference` mean what a pointer from the root does not.
    fn may_be_named(&mut self, reference: &str) -> bool {
        let root = self.root;
        let has_inner_names = *self.has_names.get_or_insert_with(|| {
            let mut found = false;
            each_within(root, &Place::Top(""), &mut |schema, place| {
                let has = |key| schema.contains_key(key);
                found |= has("$anchor")
                    || has("$dynamicAnchor")
                    || (has("$id") && !matches!(place, Place::Top(_)));
            });
            found
        });
        has_inner_names || (root.get("$id").is_some() && !reference.starts_with("#/"))
    }

    fn refuse(&mut self, place: &Place, message: String) {
        let rule = Rule::InvalidOutputSchema;
        self.sink.add(rule, rule.clients(), place, message);
    }
}

/// What the keyword `key` must be, if `value` is not that.
fn wanted(key: &str, value: &Value, keywords: &Map<String, Value>) -> Option<&'static str> {
    let is_schema = value.is_object() || value.is_boolean();
    let types = || list(keywords.get("type").unwrap_or(&Value::Null));
    let (holds, wanted) = match key {
        "type" => {
            let is_known = |kind: &Value| kind.as_str().is_some_and(|kind| TYPES.contains(&kind));
            (
                value == "" || (!value.is_null() && types().all(is_known)),
                "JSON's name for a type, or a list of them",
            )
        }
        "nullable" if types().len() == 0 => (false, "left out where there is no `type`"),
        "nullable" if types().any(|kind| kind == "null") => {
            (value == true, "true where the type is null")
        }
        "nullable" | "uniqueItems" => (value.is_boolean(), "a boolean"),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"
        | "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
        | "maxProperties" => (value.is_number(), "a number"),
        "$ref" | "pattern" | "format" => (value.is_string(), "a string"),
        "enum" => (
            value.as_array().is_some_and(|values| !values.is_empty()),
            "an array of at least one value",
        ),
        "required" | "allOf" | "anyOf" | "oneOf" => (value.is_array(), "an array"),
        "properties" | "patternProperties" | "dependencies" => (value.is_object(), "an object"),
        "items" => (is_schema || value.is_array(), "a schema"),
        "additionalProperties"
        | "additionalItems"
        | "propertyNames"
        | "contains"
        | "not"
        | "if"
        | "then"
        | "else" => (is_schema, "a schema"),
        "id" => (false, "written `$id`"),
        _ => return None,
    };
    (!holds).then_some(wanted)
}

/// Whether draft-07 applies the schemas under `key`, given the keywords beside it.
fn is_applied(key: &str, keywords: &Map<String, Value>) -> bool {
    let has = |key| keywords.contains_key(key);
    match key {
        "if" => has("then") || has("else"),
        "then" | "else" => has("if"),
        "additionalItems" => keywords.get("items").is_some_and(Value::is_array),
        "properties"
        | "patternProperties"
        | "additionalProperties"
        | "propertyNames"
        | "dependencies"
        | "items"
        | "contains"
        | "not"
        | "allOf"
        | "anyOf"
        | "oneOf" => true,
        _ => false,
    }
}
