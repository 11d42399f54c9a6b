//! The parts of a schema that is still JSON.

use serde_json::Value;
use toolguide_rules::keyword::Holds;

use crate::json::Object;

/// The schemas directly inside `schema`, each with the keyword that holds it.
pub fn subschemas(schema: &Object) -> impl Iterator<Item = (&str, &Value)> {
    schema.iter().flat_map(|(key, value)| {
        let inside = match (Holds::of(key), value) {
            (Holds::Data, _) => Vec::new(),
            (Holds::Named, Value::Object(members)) => members.values().collect(),
            (_, Value::Array(items)) => items.iter().collect(),
            (_, value) => vec![value],
        };
        inside.into_iter().map(|inner| (key.as_str(), inner))
    })
}

/// [`subschemas`], to be changed.
pub fn subschemas_mut(schema: &mut Object) -> impl Iterator<Item = (&str, &mut Value)> {
    schema.iter_mut().flat_map(|(key, value)| {
        let inside = match (Holds::of(key), value) {
            (Holds::Data, _) => Vec::new(),
            (Holds::Named, Value::Object(members)) => members.values_mut().collect(),
            (_, Value::Array(items)) => items.iter_mut().collect(),
            (_, value) => vec![value],
        };
        inside.into_iter().map(|inner| (key.as_str(), inner))
    })
}

/// Calls `change` on `schema`, and then on each schema that is still inside it.
pub fn each_schema(schema: &mut Object, change: &mut dyn FnMut(&mut Object)) {
    change(schema);
    for (_, inner) in subschemas_mut(schema) {
        if let Value::Object(inner) = inner {
            each_schema(inner, change);
        }
    }
}

/// Whether `schema` admits `null` in one of the ways that `schemars` writes for an `Option`.
pub fn is_option(schema: &Value) -> bool {
    let holds = |key, item: Value| {
        schema[key]
            .as_array()
            .is_some_and(|list| list.contains(&item))
    };
    holds("type", "null".into()) || holds("enum", Value::Null) || wrapped_option(schema).is_some()
}

/// The `T` of an `Option<T>` that is written as a choice between `T` and `null`.
pub fn wrapped_option(schema: &Value) -> Option<&Value> {
    match &schema["anyOf"].as_array()?[..] {
        [some, none] if none["type"] == "null" => Some(some),
        _ => None,
    }
}

/// The name under `$defs` that a `$ref` points to.
pub fn definition_name(target: &Value) -> Option<String> {
    let name = target.as_str()?.strip_prefix("#/$defs/")?;
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    Some(name.replace("~1", "/").replace("~0", "~"))
}

/// Adds `sentence` to the description of `schema`.
pub fn describe(schema: &mut Object, sentence: &str) {
    let description = schema.get("description").and_then(Value::as_str);
    let mut description = description.unwrap_or_default().to_owned();
    super::docs::append(&mut description, sentence);
    schema.insert("description".into(), description.into());
}
