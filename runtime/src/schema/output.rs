//! Output schemas: what `schemars` writes, less all that costs bytes or trips a client.
//!
//! Validators read these, so `$defs` and type arrays stay. Every step here only widens
//! the schema, so a value that fits the shape fits what is served.

use std::collections::HashMap;
use std::mem;

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::clauses::{NULLABLE, SKIPPED_IF_NONE};
use super::parts::{
    definition_name, describe, each_schema, is_option, subschemas_mut, wrapped_option,
};
use super::{
    Definitions, Format, Generated, Origin, Pattern, Reader, Shape, make_patterns_portable,
};
use crate::json::{self, Object};

/// What rmcp serves in every output schema, and this does not.
const DIALECT: &str = r#""$schema":"https://json-schema.org/draft/2020-12/schema","#;

/// Conditions, which would narrow the schema if what is in them were widened, and
/// keywords that tell a reader of results nothing. JavaScript takes two large integers
/// for one number, so it would find `uniqueItems` broken.
const LEFT_OUT: [&str; 11] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "default",
    "uniqueItems",
    NULLABLE,
    SKIPPED_IF_NONE,
];

/// The keywords that judge the members which `properties` does not name.
const REST: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];

pub struct OutputSchema {
    generated: Generated,
    /// The bytes of the schema that rmcp serves for the same type.
    most_bytes: usize,
}

/// How much is added to what `schemars` wrote. The most that fits is served.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Additions {
    Nothing,
    /// What a value under `result` needs to be described in full.
    Structure,
    /// Also the doc of the whole type, and sentences for what could not be served.
    Words,
}

impl OutputSchema {
    pub fn new(of: fn(&mut SchemaGenerator) -> Schema) -> Self {
        let mut generated = Generated::new(of, SchemaSettings::draft2020_12().for_serialize());
        let mut as_rmcp = document(generated.clone());
        remove(&mut as_rmcp, &["title", "description"]);
        for schema in [&mut generated.schema, &mut generated.root] {
            if let Value::Object(schema) = schema {
                each_schema(schema, &mut remove_skipped_nulls);
            }
        }
        Self {
            generated,
            most_bytes: json::size(&as_rmcp) + DIALECT.len(),
        }
    }

    /// What a result is held to.
    pub fn shape(&self, definitions: &mut Definitions) -> Result<Shape, String> {
        let Generated { schema, root } = &self.generated;
        Reader::new(root, Origin::Output, definitions).read(schema)
    }

    /// The schema to serve. Unless the value `is_object`, it goes under `result`.
    pub fn served(&self, is_object: bool, with_docs: bool) -> Object {
        let write = |additions| self.write(is_object, with_docs, additions);
        [Additions::Words, Additions::Structure]
            .into_iter()
            .map(write)
            .find(|schema| json::size(schema) <= self.most_bytes)
            .unwrap_or_else(|| write(Additions::Nothing))
    }

    fn write(&self, is_object: bool, with_docs: bool, additions: Additions) -> Object {
        let mut schema = document(self.generated.clone());
        let with_words = with_docs && additions == Additions::Words;
        if !with_words {
            remove(&mut schema, &["title", "description"]);
        }
        make_patterns_portable(&mut schema, with_words);
        each_schema(&mut schema, &mut |schema| {
            trim(schema, with_docs, with_words)
        });
        open_up_parts(&mut schema);
        each_schema(&mut schema, &mut join_unit_variants);
        let definitions = inline_definitions(&mut schema);

        if is_object {
            schema.shift_insert(0, "type".into(), "object".into());
        } else {
            schema = Object::from_iter([
                ("type".into(), "object".into()),
                ("properties".into(), json!({ "result": schema })),
            ]);
            if additions >= Additions::Structure {
                schema.insert("required".into(), json!(["result"]));
            }
        }
        if !definitions.is_empty() {
            schema.insert("$defs".into(), definitions.into());
        }
        if !is_object {
            each_schema(&mut schema, &mut |schema| match schema.get_mut("$ref") {
                Some(target) if target != "#" => {}
                Some(target) if additions >= Additions::Structure => {
                    *target = "#/properties/result".into();
                }
                _ => remove(schema, &["$ref"]),
            });
        }
        schema
    }
}

/// One document with the type's own schema at its root, as `schemars` lays it out for rmcp.
fn document(Generated { schema, mut root }: Generated) -> Object {
    let mut definitions = into_object(root["$defs"].take());
    let mut schema = into_object(schema);
    let own = schema.get("$ref").filter(|_| schema.len() == 1).cloned();
    let own_name = own.as_ref().and_then(definition_name);
    if let Some(definition) = own_name.and_then(|name| definitions.shift_remove(&name)) {
        schema = into_object(definition);
    }
    if !definitions.is_empty() {
        schema.insert("$defs".into(), definitions.into());
    }
    each_schema(&mut schema, &mut |schema| {
        if let Some(target) = schema
            .get_mut("$ref")
            .filter(|it| Some(&**it) == own.as_ref())
        {
            *target = "#".into();
        }
    });
    schema
}

fn into_object(schema: Value) -> Object {
    match schema {
        Value::Object(schema) => schema,
        _ => Object::new(),
    }
}

fn remove(schema: &mut Object, keys: &[&str]) {
    schema.retain(|key, _| !keys.contains(&key.as_str()));
}

/// An `Option` that is not required is left out when it is `None`, so it is never `null`.
fn remove_skipped_nulls(schema: &mut Object) {
    let required = schema.get("required").and_then(Value::as_array).cloned();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        let is_required = required.iter().flatten().any(|other| other == name);
        if is_required || !is_option(property) || property[NULLABLE] == true {
            continue;
        }
        let some = wrapped_option(property).cloned();
        let mut own = into_object(property.take());
        if let Some(some) = some {
            own.shift_remove("anyOf");
            if let Err(some) = merge(&mut own, into_object(some)) {
                own.insert("allOf".into(), json!([some]));
            }
        }
        if let Some(Value::Array(values)) = own.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
        if let Some(Value::Array(names)) = own.get_mut("type") {
            names.retain(|name| name != "null");
            if let [only] = &mut names[..] {
                own["type"] = only.take();
            }
        }
        own.insert(SKIPPED_IF_NONE.into(), true.into());
        *property = own.into();
    }
}

/// Takes out of one schema what no client needs, or what one would misjudge.
fn trim(schema: &mut Object, with_docs: bool, with_words: bool) {
    if schema.contains_key(NULLABLE) && schema.get("allOf") == Some(&json!([true])) {
        schema.shift_remove("allOf");
    }
    remove(schema, &LEFT_OUT);
    if !with_docs {
        remove(schema, &["title", "description"]);
    }
    // The shape denies unknown keys already, and a client gains nothing by doing it again.
    schema.retain(|key, value| match key.as_str() {
        "additionalProperties" | "unevaluatedProperties" => !value.is_boolean(),
        // Validators divide in floating point, and find that 0.3 is no multiple of 0.1.
        "multipleOf" => !value.is_f64(),
        _ => true,
    });
    // Draft-07 ignores `prefixItems`, and would hold every position to `items`.
    if schema.contains_key("prefixItems") {
        schema.shift_remove("items");
    }
    if let Some(format) = schema.get("format").and_then(Value::as_str)
        && !Format::named(format).is_some_and(Format::suits_results)
    {
        let sentence = Format::sentence(format);
        let names = &schema.get("type").unwrap_or(&Value::Null);
        let is_text = *names == "string" || names[0] == "string";
        schema.shift_remove("format");
        if with_words && is_text {
            describe(schema, &sentence);
        }
    }
    if let Some(source) = schema.get("pattern").and_then(Value::as_str)
        && !Pattern::suits_results(source)
    {
        let sentence = Pattern::sentence("It", source);
        schema.shift_remove("pattern");
        if with_words {
            describe(schema, &sentence);
        }
    }
    // Widened variants may overlap.
    if !schema.contains_key("anyOf")
        && let Some(at) = schema.keys().position(|key| key == "oneOf")
    {
        let variants = schema["oneOf"].take();
        schema.shift_insert(at, "anyOf".into(), variants);
    }
    schema.shift_remove("oneOf");
    // Some clients refuse a boolean as a schema.
    for (_, inner) in subschemas_mut(schema).filter(|(_, inner)| inner.is_boolean()) {
        *inner = json!({});
    }
}

/// Where several schemas describe one object, as under `#[serde(flatten)]` or a tag, a
/// map in one of them would claim the fields of the others. It is left without a type.
fn open_up_parts(document: &mut Object) {
    fn open_up(schema: &mut Object, named: &mut Vec<Value>) {
        remove(schema, &REST);
        named.extend(schema.get("$ref").cloned());
        for (key, part) in subschemas_mut(schema) {
            if let ("allOf" | "anyOf", Value::Object(part)) = (key, part) {
                open_up(part, named);
            }
        }
    }

    let mut named = Vec::new();
    each_schema(document, &mut |schema| {
        let has = |key: &&str| schema.contains_key(*key);
        let parts = ["properties", "anyOf", "$ref"].into_iter().filter(has);
        if parts.count() > 1 || has(&"allOf") {
            open_up(schema, &mut named);
        }
    });
    let mut opened = Vec::new();
    while let Some(target) = named.pop() {
        if opened.contains(&target) {
            continue;
        }
        let definition = match definition_name(&target) {
            Some(name) => document
                .get_mut("$defs")
                .and_then(|all| all[name].as_object_mut()),
            None => Some(&mut *document),
        };
        if let Some(definition) = definition {
            open_up(definition, &mut named);
        }
        opened.push(target);
    }
}

/// `schemars` gives each documented unit variant a schema. Without docs they are one `enum`.
fn join_unit_variants(schema: &mut Object) {
    let names = |variant: &Value| {
        let is_plain = variant["type"] == "string" && variant.as_object()?.len() == 2;
        let only = variant.get("const").map(|name| vec![name.clone()]);
        only.or_else(|| variant["enum"].as_array().cloned())
            .filter(|_| is_plain)
    };
    let variants = schema.get("anyOf").and_then(Value::as_array);
    let all: Option<Vec<_>> = variants.and_then(|variants| variants.iter().map(names).collect());
    if let Some(all) = all.filter(|_| schema.len() == 1) {
        *schema = into_object(json!({ "type": "string", "enum": all.concat() }));
    }
}

/// Writes in place each named type that is used once, and returns the others.
fn inline_definitions(document: &mut Object) -> Object {
    let mut uses = HashMap::<String, usize>::new();
    each_schema(document, &mut |schema| {
        if let Some(name) = schema.get("$ref").and_then(definition_name) {
            *uses.entry(name).or_default() += 1;
        }
    });
    let mut unseen = into_object(document.shift_remove("$defs").unwrap_or_default());
    let mut inline = |schema: &mut Object, shared: &mut Vec<(String, Object)>| {
        while let Some(name) = schema.get("$ref").and_then(definition_name)
            && let Some(definition) = unseen.swap_remove(&name).map(into_object)
        {
            if uses[&name] > 1 {
                return shared.push((name, definition));
            }
            let target = schema.shift_remove("$ref").unwrap_or_default();
            if let Err(definition) = merge(schema, definition) {
                schema.insert("$ref".into(), target);
                return shared.push((name, definition));
            }
        }
    };

    let (mut pending, mut shared) = (Vec::new(), Object::new());
    each_schema(document, &mut |schema| inline(schema, &mut pending));
    while let Some((name, mut definition)) = pending.pop() {
        each_schema(&mut definition, &mut |schema| inline(schema, &mut pending));
        shared.insert(name, definition.into());
    }
    shared.sort_keys();
    shared
}

/// Moves the keywords of `other` into `schema`, unless the two state one differently.
fn merge(schema: &mut Object, mut other: Object) -> Result<(), Object> {
    let clashes = |(key, value): (&String, &Value)| {
        key != "description" && schema.get(key).is_some_and(|own| own != value)
    };
    if other.iter().any(clashes) {
        return Err(other);
    }
    let doc = other.shift_remove("description");
    other.extend(mem::take(schema));
    *schema = other;
    if let Some(Value::String(doc)) = doc {
        describe(schema, &doc);
    }
    Ok(())
}
