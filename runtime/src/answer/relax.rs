//! Loosens an output schema just enough for every first part to satisfy it.
//!
//! A first part has `_partial`, and may have shorter strings, fewer items and fewer members. It
//! keeps types, numbers, small values and required members.

use serde_json::{Value, json};

use super::cut::SMALL;
use super::first_part::{Limit, NOTICE_KEY};
use super::required::{COMBINATORS, Required, local_target};
use crate::json::{self, Object};

/// What a shorter value can break, or what depends on something that it can.
const BROKEN_BY_CUTS: [&str; 19] = [
    "minLength",
    "pattern",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
    "minItems",
    "contains",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "minProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
    "not",
    "if",
    "then",
    "else",
];

/// The formats of strings that are too small to be cut.
const SMALL_FORMATS: [&str; 6] = ["date", "date-time", "time", "uuid", "ipv4", "ipv6"];

const SUBSCHEMAS: [&str; 6] = [
    "items",
    "prefixItems",
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
];
const NAMED_SUBSCHEMAS: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];

/// A longer chain of required members is taken for a cycle.
const LONGEST_CHAIN: usize = 32;

pub fn relax(schema: &Object, limit: Limit) -> Object {
    let mut schema = Value::Object(schema.clone());
    let mut relaxer = Relaxer {
        keeps_end: limit.newest_last,
        // The other half is for the notice, and for numbers that grow when they are parsed.
        keeps_required: least_size(&Required::by(&schema), LONGEST_CHAIN, limit.bytes / 2)
            .is_some(),
        targets: vec![(String::new(), true)],
        has_own_base: false,
    };
    match (relaxer.follow_references(&mut schema), schema) {
        (Some(()), Value::Object(relaxed)) => relaxed,
        // A reference that cannot be followed may lead to anything.
        _ => Object::from_iter([("type".into(), "object".into())]),
    }
}

/// The most bytes that a value can need for its required members, if that is within `room`.
fn least_size(required: &Required<'_>, depth: usize, room: usize) -> Option<usize> {
    let mut size = 2;
    for name in required.names() {
        size += json::size(&name) + 2;
        let left = room.checked_sub(size)?;
        size += least_size(&required.member(name), depth.checked_sub(1)?, left)?;
    }
    Some(size.max(SMALL)).filter(|&size| size <= room)
}

struct Relaxer {
    keeps_end: bool,
    keeps_required: bool,
    /// The places that references lead to, and whether each applies to the whole answer.
    targets: Vec<(String, bool)>,
    /// Whether a subschema has an `$id`, which changes what the references in it mean.
    has_own_base: bool,
}

impl Relaxer {
    fn follow_references(&mut self, root: &mut Value) -> Option<()> {
        let id = root.as_object_mut()?.shift_remove("$id");
        let mut done = 0;
        while let Some((pointer, is_root)) = self.targets.get(done).cloned() {
            self.relax(root.pointer_mut(&pointer)?, is_root)?;
            done += 1;
        }
        let all_lead_somewhere = self
            .targets
            .iter()
            .all(|(to, _)| root.pointer(to).is_some());
        root.as_object_mut()?
            .extend(id.map(|id| ("$id".into(), id)));
        (all_lead_somewhere && !(self.has_own_base && done > 1)).then_some(())
    }

    /// `schema` may be a list of schemas.
    fn relax(&mut self, schema: &mut Value, is_root: bool) -> Option<()> {
        let schema = match schema {
            Value::Array(list) => return list.iter_mut().try_for_each(|s| self.relax(s, is_root)),
            Value::Object(schema) => schema,
            _ => return Some(()),
        };
        if schema.contains_key("$dynamicRef") || schema.contains_key("$recursiveRef") {
            return None;
        }
        self.has_own_base |= schema.contains_key("$id");
        if let Some(reference) = schema.get("$ref").and_then(Value::as_str) {
            let target = (local_target(reference)?, is_root);
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
        self.loosen(schema);
        if is_root {
            admit_notice(schema);
        }
        for (key, value) in schema {
            if SUBSCHEMAS.contains(&&**key) {
                self.relax(value, is_root && COMBINATORS.contains(&&**key))?;
            } else if NAMED_SUBSCHEMAS.contains(&&**key) {
                let mut members = value.as_object_mut()?.values_mut();
                members.try_for_each(|member| self.relax(member, false))?;
            }
        }
        Some(())
    }

    fn loosen(&self, schema: &mut Object) {
        let is_small =
            |value: &Value| !value.is_object() && !value.is_array() && json::size(value) <= SMALL;
        let may_be_text = schema
            .get("type")
            .is_none_or(|types| names(types, "string"));
        // Keeping the end of a list moves its items to other positions.
        let shifts = self.keeps_end
            && (schema.contains_key("prefixItems")
                || schema.get("items").is_some_and(Value::is_array));
        schema.retain(|key, value| match key.as_str() {
            "const" => is_small(value),
            "enum" => value.as_array().is_some_and(|all| all.iter().all(is_small)),
            "format" => !may_be_text || SMALL_FORMATS.iter().any(|format| value == format),
            "required" => self.keeps_required,
            "items" | "prefixItems" | "additionalItems" => !shifts,
            key => !BROKEN_BY_CUTS.contains(&key),
        });
        // Alternatives that have been loosened can overlap.
        if let Some(alternatives) = schema.shift_remove("oneOf") {
            if !schema.contains_key("anyOf") {
                schema.insert("anyOf".into(), alternatives);
            } else if let Value::Array(all) = schema.entry("allOf").or_insert(json!([])) {
                all.push(json!({ "anyOf": alternatives }));
            }
        }
    }
}

/// Lets a schema of the whole answer take an object with `_partial` in it.
fn admit_notice(schema: &mut Object) {
    for key in ["maxProperties", "propertyNames", "const", "enum"] {
        schema.shift_remove(key);
    }
    if schema.shift_remove("patternProperties").is_some() {
        schema.shift_remove("additionalProperties");
    }
    if let Some(types) = schema.get_mut("type").filter(|types| **types != "object") {
        // An answer that is not an object is cut under `result`.
        let mut all = types.as_array().cloned().unwrap_or(vec![types.clone()]);
        all.extend((!names(types, "object")).then(|| "object".into()));
        *types = all.into();
        schema.shift_remove("required");
    }
    let is_closed = schema
        .get("additionalProperties")
        .is_some_and(|rest| *rest != true);
    let own = schema.get("properties").and_then(|all| all.get(NOTICE_KEY));
    if is_closed || own.is_some() {
        // It has no type, since a whole answer may have a member of this name too.
        let notice = json!({ "description": "Set if cut." });
        if let Value::Object(properties) = schema.entry("properties").or_insert(json!({})) {
            properties.insert(NOTICE_KEY.into(), notice);
        }
    }
}

fn names(types: &Value, name: &str) -> bool {
    types == name
        || types
            .as_array()
            .is_some_and(|all| all.iter().any(|one| one == name))
}
