//! The rules on what clients accept in a schema.

use serde_json::Value;
use toolguide_rules::check_param_name;

use super::finding::{Findings, quoted};
use super::{Rule, names};
use crate::Tool;
use crate::escape::shorten;
use crate::params::{COMBINATORS, join, list, nullable};
use crate::render::number;
use crate::subschemas::{Role, each_schema};

const CODEX_SCHEMA_BYTES: usize = 5_000;

/// The formats of JSON Schema and OpenAPI that the usual JavaScript validator knows.
const KNOWN_FORMATS: &str = "date time date-time iso-time iso-date-time duration uri uri-reference \
    uri-template url email hostname ipv4 ipv6 regex uuid json-pointer json-pointer-uri-fragment \
    relative-json-pointer byte int32 int64 float double password binary";

type Add<'a> = &'a mut dyn FnMut(Rule, &str, String);

pub(super) fn check(tool: &Tool, findings: &mut Findings) {
    let add: Add = &mut |rule, field, message| {
        findings.add(rule, Some(tool), field, message);
    };
    let mut has_unknown_schema = false;
    for key in tool.unknown_schema_keys() {
        let key = shorten(key, 64);
        add(
            Rule::UnknownSchemaKey,
            &key,
            format!("what is under `{key}` was not checked"),
        );
        has_unknown_schema = true;
    }
    match tool.input_schema() {
        Some(root) => {
            input_root(root, add);
            each_schema(
                root,
                "inputSchema",
                Role::Root,
                &mut |schema, place, role| {
                    either(schema, place, role, add);
                    input(schema, place, role, add);
                },
            );
        }
        None if has_unknown_schema => {}
        None => add(
            Rule::InputSchema,
            "inputSchema",
            "there is no input schema".into(),
        ),
    }
    if let Some(root) = tool.output_schema() {
        if root["type"] != "object" {
            add(Rule::OutputSchema, "outputSchema", root_type(root));
        }
        each_schema(
            root,
            "outputSchema",
            Role::Root,
            &mut |schema, place, role| either(schema, place, role, add),
        );
    }
}

fn input_root(root: &Value, add: Add) {
    let mut add = |rule, message| add(rule, "inputSchema", message);
    if root["type"] != "object" {
        add(Rule::InputSchema, root_type(root));
    }
    for key in COMBINATORS
        .into_iter()
        .filter(|&key| root.get(key).is_some())
    {
        add(Rule::RootCombinator, format!("the root has `{key}`"));
    }
    if root["additionalProperties"] == false {
        add(
            Rule::ClosedArguments,
            "`additionalProperties` is false".into(),
        );
    }
    if root["$schema"]
        .as_str()
        .is_some_and(|dialect| dialect.contains("2020-12"))
    {
        add(Rule::SchemaDialect, "`$schema` is 2020-12".into());
    }
    let bytes = root.to_string().len();
    if bytes > CODEX_SCHEMA_BYTES {
        add(
            Rule::LargeSchema,
            format!("the schema is {} bytes", number(bytes)),
        );
    }
}

/// The rules for both kinds of schema: the client itself parses these.
fn either(schema: &Value, place: &str, role: Role, add: Add) {
    if role == Role::Property && schema.is_boolean() {
        add(
            Rule::BooleanSchema,
            place,
            format!("the schema is `{schema}`"),
        );
    }
    if let Some(format) = schema["format"].as_str()
        && !KNOWN_FORMATS.split(' ').any(|known| known == format)
    {
        add(
            Rule::UnknownFormat,
            place,
            format!("the format is {}", quoted(&schema["format"])),
        );
    }
}

/// The rules for input schemas, which go on to the model.
fn input(schema: &Value, place: &str, role: Role, add: Add) {
    for name in schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys())
    {
        if let Some(message) = check_param_name(name).err().and_then(names::what_is_wrong) {
            add(
                Rule::ParamName,
                &join(&join(place, "properties"), name),
                message,
            );
        }
    }
    let mut add = |rule, message| add(rule, place, message);
    let has = |key: &str| schema.get(key).is_some();
    let is = |kind: &str| role != Role::Condition && list(&schema["type"]).any(|t| t == kind);
    if schema["type"].is_array() {
        add(
            Rule::TypeArray,
            format!("the type is {}", quoted(&schema["type"])),
        );
    }
    if let Some(key) = ["anyOf", "oneOf"]
        .into_iter()
        .find(|key| role != Role::Root && has(key))
    {
        let purpose =
            nullable(list(&schema[key]).as_slice()).map_or("", |_| ", only to allow `null`");
        add(Rule::Union, format!("it has `{key}`{purpose}"));
    }
    if has("$ref") {
        add(
            Rule::Ref,
            format!("it has a `$ref` to {}", quoted(&schema["$ref"])),
        );
    }
    let is_typed = ["type", "$ref"].into_iter().chain(COMBINATORS).any(has);
    if role == Role::Property && schema.is_object() && !is_typed {
        add(Rule::UntypedParam, "it has no `type`".into());
    }
    if is("object") && !has("properties") {
        add(
            Rule::ObjectWithoutProperties,
            "the object has no `properties`".into(),
        );
    }
    if is("array") && !has("items") {
        add(Rule::ArrayWithoutItems, "the array has no `items`".into());
    }
    if let Some(value) = list(&schema["enum"]).find(|value| !value.is_string()) {
        add(
            Rule::NonStringEnum,
            format!("the `enum` holds {}", quoted(value)),
        );
    }
    if has("additionalProperties") {
        add(
            Rule::AdditionalProperties,
            "it has `additionalProperties`".into(),
        );
    }
}

fn root_type(root: &Value) -> String {
    match root.get("type") {
        Some(kind) => format!("the root's type is {}", quoted(kind)),
        None if root.is_object() => "the root has no `type`".into(),
        None => "the schema is not a JSON object".into(),
    }
}
