//! Rewrites a schema of any draft into the one form that the comparison reads.
//!
//! The form is valid 2020-12. `type` is always an array, `const` is an `enum`, every `$ref` names
//! an entry of one table that both versions share, and whatever does not decide which values are
//! accepted, malformed keywords included, sits under [`NOTES`].

use std::collections::{HashMap, HashSet};

use jsonschema::Draft;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::family::Family;

/// Holds a schema's descriptions, defaults and other annotations.
pub const NOTES: &str = "x-notes";
/// The note that keeps a spelling which this form erases, and which some clients mind.
pub const SPELLING: &str = "$spelling";
/// What every reference starts with. An index into the table follows.
pub const REF_PREFIX: &str = "#/$defs/";

/// Keywords that hold a subschema.
const ONE: [&str; 10] = [
    "items",
    "additionalProperties",
    "contains",
    "propertyNames",
    "not",
    "if",
    "then",
    "else",
    "unevaluatedItems",
    "unevaluatedProperties",
];
/// Keywords that hold a list of subschemas.
const LIST: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
/// Keywords that hold subschemas by name.
const NAMED: [&str; 3] = ["properties", "patternProperties", "dependentSchemas"];

/// Whether the value of `keyword` is made of subschemas.
pub fn holds_schemas(keyword: &str) -> bool {
    ONE.contains(&keyword) || LIST.contains(&keyword) || NAMED.contains(&keyword)
}

/// The subschemas in the value of `keyword`, each with its name if it has one.
pub fn subschemas<'a>(keyword: &str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
    match keyword {
        _ if ONE.contains(&keyword) => vec![("", value)],
        _ if LIST.contains(&keyword) => list(value).iter().map(|schema| ("", schema)).collect(),
        _ if NAMED.contains(&keyword) => members(value).collect(),
        _ => Vec::new(),
    }
}

/// The items of an array; nothing for any other value.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The members of an object; nothing for any other value.
pub fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = value.as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value))
}

/// The strings in an array.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    list(value).iter().filter_map(Value::as_str)
}

/// A key that is equal for equal JSON values, whatever their key order or number spelling.
pub fn identity(value: &Value) -> String {
    jsonschema::canonical::json::to_string(value).unwrap_or_else(|_| value.to_string())
}

/// The notes that stand for a rule which could not be read, such as a remote `$ref`.
pub const UNREAD: [&str; 3] = ["$ref", "pattern", "patternProperties"];

/// Adds `document`, and all that it refers to, to `table`. Returns the index of its root.
pub fn add(document: &Value, table: &mut Vec<Value>) -> usize {
    let draft = Draft::default().detect(document);
    let mut reader = Reader {
        first: table.len(),
        targets: vec![(document, document)],
        indices: HashMap::from([(std::ptr::from_ref(document), table.len())]),
        names: HashMap::new(),
        ref_hides_siblings: matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7),
    };
    reader.collect_names(document);
    while let Some(&(schema, base)) = reader.targets.get(table.len() - reader.first) {
        table.push(reader.schema(schema, base));
    }
    reader.first
}

struct Reader<'a> {
    first: usize,
    /// Each schema referred to, with the resource that its own pointers start from.
    targets: Vec<(&'a Value, &'a Value)>,
    indices: HashMap<*const Value, usize>,
    /// Schemas by `$id` and by `#anchor`.
    names: HashMap<String, &'a Value>,
    ref_hides_siblings: bool,
}

impl<'a> Reader<'a> {
    fn collect_names(&mut self, value: &'a Value) {
        for (key, member) in members(value) {
            match (key, member.as_str()) {
                ("$id", Some(id)) => {
                    self.names.insert(id.trim_end_matches('#').into(), value);
                }
                ("$anchor" | "$dynamicAnchor", Some(name)) => {
                    self.names.insert(format!("#{name}"), value);
                }
                _ => self.collect_names(member),
            }
        }
        list(value).iter().for_each(|item| self.collect_names(item));
    }

    fn reference(&mut self, reference: &str, base: &'a Value) -> Option<Value> {
        let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let base = if uri.is_empty() {
            base
        } else {
            self.names.get(uri)?
        };
        let target = match percent_decode_str(fragment).decode_utf8().ok()? {
            pointer if pointer.is_empty() || pointer.starts_with('/') => base.pointer(&pointer)?,
            anchor => self.names.get(&format!("#{anchor}"))?,
        };
        if !is_schema(target) {
            return None;
        }
        let index = self.indices.entry(target).or_insert_with(|| {
            self.targets.push((target, base));
            self.first + self.targets.len() - 1
        });
        Some(format!("{REF_PREFIX}{index}").into())
    }

    fn schema(&mut self, schema: &'a Value, base: &'a Value) -> Value {
        match schema {
            Value::Object(_) => {}
            Value::Bool(false) => return Value::Bool(false),
            Value::Bool(true) => return json!({NOTES: {SPELLING: true}}),
            Value::Null => return json!({}),
            other => return json!({NOTES: {"schema": other}}),
        }
        let is_resource = schema["$id"]
            .as_str()
            .is_some_and(|id| !id.starts_with('#'));
        let base = if is_resource { schema } else { base };
        let hidden = self.ref_hides_siblings && schema["$ref"].is_string();
        let (mut rules, mut notes) = (Map::new(), Map::new());
        for (key, value) in members(schema) {
            let unset = value.is_null() && !matches!(key, "const" | "default");
            if unset || is_bookkeeping(key) {
                continue;
            }
            let read = !hidden || key == "$ref";
            if !read || self.rule(key, schema, base, &mut rules).is_none() {
                notes.insert(key.into(), value.clone());
            }
        }
        if rules.contains_key("not") && (schema["not"] == true || rules["not"] == json!({})) {
            return Value::Bool(false);
        }
        let is_nullable = !hidden && schema["nullable"] == true;
        if is_nullable {
            notes.shift_remove("nullable");
            allow_null(&mut rules);
        }
        let spelling = [
            is_nullable,
            list(&schema["type"]).len() == 1,
            schema.get("const").is_some(),
            schema["required"] == json!([]),
        ];
        if spelling.contains(&true) {
            notes.insert(SPELLING.into(), json!(spelling));
        }
        if !notes.is_empty() {
            rules.insert(NOTES.into(), notes.into());
        }
        rules.into()
    }

    /// Puts the rule that `schema[key]` states into `rules`. `None` if it states none.
    fn rule(
        &mut self,
        key: &str,
        schema: &'a Value,
        base: &'a Value,
        rules: &mut Map<String, Value>,
    ) -> Option<()> {
        let value = &schema[key];
        let mut put = |key: &str, value: Value| drop(rules.insert(key.into(), value));
        let is_tuple = schema["items"].is_array();
        match key {
            "$ref" | "$dynamicRef" | "$recursiveRef" => {
                put("$ref", self.reference(value.as_str()?, base)?);
            }
            "type" => {
                let mut names = value.as_array().cloned().unwrap_or(vec![value.clone()]);
                names.sort_by_key(Value::to_string);
                names.dedup();
                let known = |name: &Value| name.as_str().and_then(Family::named).is_some();
                (!names.is_empty() && names.iter().all(known)).then(|| put(key, names.into()))?;
            }
            "const" | "enum" => {
                let only = schema.get("const");
                let values = match only {
                    Some(only) if !schema["enum"].is_array() => std::slice::from_ref(only),
                    _ => schema["enum"].as_array()?,
                };
                let allowed = |value: &&Value| only.is_none_or(|c| identity(c) == identity(value));
                put("enum", distinct(values.iter().filter(allowed)));
            }
            "required" => match names(value)? {
                none if list(&none).is_empty() => {}
                names => put(key, names),
            },
            "minimum" | "maximum" => {
                let exclusive = format!("exclusiveM{}", &key[1..]);
                let key = if schema[&exclusive] == true {
                    &exclusive
                } else {
                    key
                };
                value.is_number().then(|| put(key, value.clone()))?;
            }
            "exclusiveMinimum" | "exclusiveMaximum" if value.is_boolean() => {}
            "exclusiveMinimum" | "exclusiveMaximum" if value.is_number() => put(key, value.clone()),
            "multipleOf" if value.as_f64()? > 0.0 => put(key, value.clone()),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains"
            | "minProperties" | "maxProperties" => {
                let count = value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0)?;
                put(key, (count as u64).into());
            }
            "uniqueItems" if value.is_boolean() => put(key, value.clone()),
            "pattern" if is_regex(value.as_str()?) => put(key, value.clone()),
            "patternProperties" if !members(value).all(|(key, _)| is_regex(key)) => return None,
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                for (name, needs) in value.as_object()? {
                    let (key, needs) = match names(needs) {
                        Some(names) => ("dependentRequired", names),
                        None => ("dependentSchemas", self.schema(needs, base)),
                    };
                    rules.entry(key).or_insert(json!({}))[name] = needs;
                }
            }
            "items" if is_tuple && list(value).is_empty() => {}
            "items" if is_tuple => put("prefixItems", self.schemas(value, base)),
            "additionalItems" if is_tuple => put("items", self.schema(value, base)),
            _ if ONE.contains(&key) && is_schema(value) => put(key, self.schema(value, base)),
            _ if LIST.contains(&key) && !list(value).is_empty() => {
                put(key, self.schemas(value, base));
            }
            _ if NAMED.contains(&key) && value.is_object() => {
                let named = members(value).map(|(name, schema)| (name, self.schema(schema, base)));
                put(key, named.collect());
            }
            _ => return None,
        }
        Some(())
    }

    fn schemas(&mut self, schemas: &'a Value, base: &'a Value) -> Value {
        let schemas = list(schemas).iter();
        schemas.map(|schema| self.schema(schema, base)).collect()
    }
}

/// Reads OpenAPI's `nullable: true`, which older generators write for an optional value.
fn allow_null(rules: &mut Map<String, Value>) {
    if ["$ref", "allOf", "anyOf", "oneOf"]
        .iter()
        .any(|key| rules.contains_key(*key))
    {
        let either = json!([std::mem::take(rules), {"type": ["null"]}]);
        rules.insert("anyOf".into(), either);
    }
    for (key, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(Value::Array(allowed)) = rules.get_mut(key)
            && !allowed.contains(&null)
        {
            allowed.push(null);
        }
    }
    if let Some(Value::Array(names)) = rules.get_mut("type") {
        names.sort_by_key(Value::to_string);
    }
}

/// Keywords that only say where a schema lives or how it is spelled.
fn is_bookkeeping(key: &str) -> bool {
    matches!(
        key,
        "$schema" | "$id" | "$anchor" | "$dynamicAnchor" | "$defs" | "definitions"
    )
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_regex(pattern: &str) -> bool {
    jsonschema_regex::to_rust_regex(pattern).is_ok()
}

fn names(value: &Value) -> Option<Value> {
    let names = value.as_array()?;
    names.iter().all(Value::is_string).then(|| distinct(names))
}

fn distinct<'a>(values: impl IntoIterator<Item = &'a Value>) -> Value {
    let mut seen = HashSet::new();
    let first = values.into_iter().filter(|v| seen.insert(identity(v)));
    first.cloned().collect()
}
