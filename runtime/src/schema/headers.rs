//! `x-mcp-header`, which has a client repeat an argument as an HTTP header.
//!
//! Clients drop a tool that uses it wrongly, and say so only in their own logs.

use serde_json::Value;

use super::parts::subschemas;
use crate::json::Object;

const KEYWORD: &str = "x-mcp-header";

/// The path of each argument that an input schema sends as a header too.
pub fn header_paths(schema: &Object) -> Result<Vec<Vec<String>>, String> {
    let mut found = Vec::new();
    collect(schema, &mut Vec::new(), true, &mut found)?;
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

/// `is_property` says whether only `properties` lead from the root to `schema`.
fn collect<'a>(
    schema: &'a Object,
    path: &mut Vec<&'a str>,
    is_property: bool,
    found: &mut Vec<(&'a str, Vec<String>)>,
) -> Result<(), String> {
    if let Some(header) = schema.get(KEYWORD) {
        let name = header.as_str().unwrap_or_default();
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let type_name = schema.get("type").and_then(Value::as_str);
        let mistake = if !is_property || path.is_empty() {
            "must be on a parameter or on a field of a struct, not in a list, a map or an enum"
        } else if name.is_empty() || !name.chars().all(is_token) {
            "is no header name; use letters, digits and `-`"
        } else if !matches!(type_name, Some("string" | "integer" | "boolean")) {
            "needs a string, an integer or a boolean; change the type or remove it"
        } else if found
            .iter()
            .any(|(other, _)| other.eq_ignore_ascii_case(name))
        {
            "is used twice; rename one"
        } else {
            ""
        };
        if !mistake.is_empty() {
            let place = if path.is_empty() {
                "*".into()
            } else {
                path.join(".")
            };
            return Err(format!("`{place}`: `{KEYWORD}` {header} {mistake}"));
        }
        found.push((name, path.iter().map(ToString::to_string).collect()));
    }
    let properties = schema.get("properties").and_then(Value::as_object);
    for (name, property) in properties.into_iter().flatten() {
        if let Value::Object(property) = property {
            path.push(name);
            collect(property, path, is_property, found)?;
            path.pop();
        }
    }
    subschemas(schema)
        .filter(|(key, _)| *key != "properties")
        .filter_map(|(_, inner)| inner.as_object())
        .try_for_each(|inner| collect(inner, path, false, found))
}
