//! Holds schemas, arguments and results to an independent validator, on generated values.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;

use fastrand::Rng;
use jsonschema::{Draft, Validator};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolguide::{Json, mcp_tool};

use crate::client;

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize, JsonSchema)] $item)* };
}

types! {
    enum Unit { A, /** Documented. */ B, C }
    enum External { Unit, Newtype(u8), Tuple(u8, String), Struct { a: bool, b: Option<Unit> } }
    #[serde(tag = "kind")]
    enum Internal { Unit, Newtype(Plain), Struct { a: Vec<u8> } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { Unit, Newtype(Option<u8>), Struct { a: Unit } }
    #[serde(untagged)]
    enum Untagged { Null, Int(i16), Text(String), List(Vec<bool>), Left { a: u8 }, Right { b: u8 } }
    struct Plain { title: String, r#type: Option<i8>, #[serde(default)] default: u16, format: Option<Vec<Unit>> }
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    struct Closed { first_name: char, inner: Option<Plain> }
    struct Flat { id: u8, #[serde(flatten)] plain: Plain, #[serde(flatten)] choice: Adjacent }
    struct CatchAll { id: u8, #[serde(flatten)] rest: BTreeMap<String, bool> }
    struct Newtype(#[schemars(range(min = 2, max = 9))] u8);
    struct Constrained {
        #[schemars(length(min = 1, max = 3), pattern("^[a-c5]+$"))] code: String,
        #[schemars(length(max = 2), inner(range(min = -1, max = 5)))] list: Vec<i32>,
        #[schemars(extend("exclusiveMinimum" = 0, "multipleOf" = 0.5))] step: f64,
        #[schemars(extend("not" = { "const": 5 }))] other: u8,
        #[schemars(extend("enum" = [0, 1, 5]))] listed: u8,
        #[schemars(email)] email: Option<String>,
    }
    struct Tree { n: u8, #[serde(default)] kids: Vec<Tree>, next: Option<Box<Tree>> }
    #[serde(tag = "op")]
    enum Expr { Leaf { n: u8 }, Not { of: Box<Expr> }, All(Group) }
    struct Group { of: Vec<Expr> }
    #[serde(untagged)]
    enum Nest { Leaf(bool), List(Vec<Nest>) }
}

macro_rules! echoes {
    ($($name:ident: $type:ty,)*) => {$(
        #[mcp_tool(description = "Returns its argument.")]
        async fn $name(v: $type) -> Json<($type,)> {
            Json((v,))
        }
    )*};
}

echoes! {
    boolean: bool, byte: u8, signed: i64, float: f64, nonzero: NonZeroU8, text: String,
    optional: Option<u8>, holes: Vec<Option<u8>>, set: BTreeSet<u8>, array: [u8; 2],
    tuple: (u8, String, Unit), map: BTreeMap<String, Unit>, value: Value, object: Map<String, Value>,
    unit: Unit, optional_unit: Option<Unit>, external: External, internal: Internal, adjacent: Adjacent,
    untagged: Vec<Untagged>, optional_enum: Option<Internal>, plain: Plain, closed: Closed, flat: Flat,
    catch_all: CatchAll, newtype: Newtype, constrained: Constrained, result: Result<u8, String>,
    duration: std::ops::Range<u8>, uuid: uuid::Uuid, date: chrono::NaiveDate,
    instant: chrono::DateTime<chrono::Utc>, local: chrono::NaiveDateTime, ip: std::net::Ipv4Addr,
    recursive_tree: Tree, recursive_expr: Expr, recursive_nest: Nest,
}

const STRINGS: &[&str] = &[
    "",
    "a",
    "abc",
    "é",
    "5",
    "-1",
    "5.5",
    "true",
    "null",
    "[1]",
    "{}",
    "A",
    "B",
    "Unit",
    "a@example.com",
    "2024-02-29",
    "2023-02-29",
    "2024-02-29T10:00:00Z",
    "2024-02-29T10:00:00",
    "2024-02-29T25:00:00Z",
    "123e4567-e89b-12d3-a456-426614174000",
    "123e4567e89b12d3a456426614174000",
    "192.0.2.1",
];

fn any(rng: &mut Rng) -> Value {
    match rng.u8(..4) {
        0 => json!(rng.choice(STRINGS)),
        1 => json!(rng.choice([-1, 0, 1, 2, 5, 300])),
        _ => rng
            .choice([
                json!(null),
                json!(true),
                json!(5.0),
                json!(1.5),
                json!([]),
                json!([5]),
                json!({}),
                json!({ "a": 1 }),
            ])
            .unwrap(),
    }
}

/// A value that mostly follows `schema`. Where that is cut short, it follows `whole` again.
fn near(rng: &mut Rng, schema: &Value, whole: &Value, depth: usize) -> Value {
    let pick = |rng: &mut Rng, key| rng.choice(schema[key].as_array()?).cloned();
    let mut value = match schema["type"].as_str() {
        _ if depth > 6 || rng.u8(..12) == 0 => return any(rng),
        _ if schema.get("enum").is_some() => pick(rng, "enum").unwrap(),
        Some("object")
            if *schema == json!({ "type": "object", "properties": {} }) && schema != whole =>
        {
            near(rng, whole, whole, depth + 1)
        }
        Some("object") => {
            let mut members =
                pick(rng, "anyOf").map_or(json!({}), |variant| near(rng, &variant, whole, depth));
            let Some(object) = members.as_object_mut() else {
                return members;
            };
            for (name, property) in schema["properties"].as_object().unwrap() {
                if schema["required"]
                    .as_array()
                    .is_some_and(|all| all.contains(&json!(name)))
                    && rng.u8(..20) > 0
                    || rng.bool()
                {
                    object.insert(name.clone(), near(rng, property, whole, depth + 1));
                }
            }
            if rng.u8(..if schema.get("additionalProperties").is_some() {
                2
            } else {
                20
            }) == 0
            {
                object.insert(
                    "extra".into(),
                    near(rng, &schema["additionalProperties"], whole, depth + 1),
                );
            }
            members
        }
        _ if schema.get("anyOf").is_some() => {
            let variant = pick(rng, "anyOf").unwrap();
            near(rng, &variant, whole, depth)
        }
        Some("array") => {
            let count = schema["minItems"]
                .as_u64()
                .filter(|_| rng.u8(..8) > 0)
                .map_or(rng.usize(..4), |n| n as usize);
            let item = |at| schema["prefixItems"].get(at).unwrap_or(&schema["items"]);
            (0..count)
                .map(|at| near(rng, item(at), whole, depth + 1))
                .collect()
        }
        Some("integer" | "number") => json!(rng.choice([0, 1, 2, 5, 5, 9])),
        Some("string") if schema.get("maxLength").is_some() => json!("a"),
        Some("string") => json!(rng.choice(STRINGS)),
        Some("boolean") => json!(rng.bool()),
        Some("null") => json!(null),
        _ => any(rng),
    };
    if rng.u8(..15) == 0 && !value.is_string() {
        value = value.to_string().into();
    }
    value
}

/// Whether `got` holds all that was `sent`: unchanged or, with `slips`, as the listed slips allow.
fn carries(sent: &Value, got: &Value, slips: bool) -> bool {
    match (sent, got) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        // A set comes back sorted.
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().all(|a| b.iter().any(|b| carries(a, b, slips)))
        }
        (Value::Object(a), Value::Object(b)) => a.iter().all(|(key, a)| {
            slips && a.is_null() || b.get(key).is_some_and(|b| carries(a, b, slips))
        }),
        _ if sent == got => true,
        (Value::Number(a), Value::String(b)) => slips && !a.is_f64() && a.to_string() == *b,
        (Value::String(text), _) if slips => {
            serde_json::from_str(text).is_ok_and(|parsed: Value| {
                !parsed.is_null() && !parsed.is_string() && carries(&parsed, got, slips)
            })
        }
        _ => false,
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(key, value)| !value.is_null() || *key == "c")
            .map(|(key, value)| (key.clone(), without_nulls(value)))
            .collect(),
        _ => value.clone(),
    }
}

fn validator(schema: &Value, draft: Draft) -> Validator {
    jsonschema::options()
        .with_draft(draft)
        .should_validate_formats(true)
        .build(schema)
        .unwrap()
}

fn assert_portable(schema: &Value) {
    let members = schema.as_object().expect("no boolean schema");
    for key in ["$ref", "$schema", "$defs", "title", "oneOf"] {
        assert!(!members.contains_key(key), "{schema}");
    }
    assert!(!schema["type"].is_array(), "{schema}");
    assert!(
        schema["type"] != "array" || schema["items"].is_object(),
        "{schema}"
    );
    assert!(
        schema["type"] != "object" || schema["properties"].is_object(),
        "{schema}"
    );
    assert!(
        schema["type"] == "string"
            || !members.contains_key("enum") && !members.contains_key("format"),
        "{schema}"
    );
    let lists = ["anyOf", "prefixItems"]
        .into_iter()
        .filter_map(|key| schema[key].as_array())
        .flatten();
    let properties = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::values);
    let single = ["items", "additionalProperties"]
        .into_iter()
        .filter_map(|key| members.get(key));
    lists
        .chain(properties)
        .chain(single)
        .for_each(assert_portable);
}

#[tokio::test]
async fn schemas_arguments_and_results_agree_with_a_validator() {
    let client = client(here!());
    let mut rng = Rng::with_seed(1);
    for tool in client.tools().await.unwrap() {
        let (name, schema, output) = (
            &*tool.name,
            json!(tool.input_schema),
            json!(tool.output_schema),
        );
        for schema in [&schema, &output] {
            assert_portable(schema);
            assert!(
                jsonschema::draft7::meta::is_valid(schema)
                    && jsonschema::draft202012::meta::is_valid(schema),
                "{schema}"
            );
        }
        let drafts = [Draft::Draft202012, Draft::Draft7];
        let [input, older_input] = drafts.map(|draft| validator(&schema, draft));
        let outputs = drafts.map(|draft| validator(&output, draft));

        let (mut ran, mut refused) = (0, 0);
        for _ in 0..600 {
            let parameter = &schema["properties"]["v"];
            let sent = json!({ "v": near(&mut rng, parameter, parameter, 0) });
            let reply = client.call(name, sent.clone()).await.unwrap();
            let (valid, text) = (input.is_valid(&sent), reply.text());
            assert!(!valid || older_input.is_valid(&sent), "{name}: {sent}");
            if reply.is_error() {
                refused += 1;
                // The schema does not say that unknown keys are refused, nor what lies past a cut.
                let excused = text.contains("unknown name") || name.starts_with("recursive");
                assert!(
                    text.contains("did not run") && (!valid || excused),
                    "{name}: {sent}\n{text}"
                );
                continue;
            }
            ran += 1;
            let result = reply.json();
            assert!(
                outputs.iter().all(|output| output.is_valid(&result)),
                "{name}: {result}"
            );
            let got = json!({ "v": result["result"][0] });
            assert!(
                carries(&sent, &got, !valid || name.starts_with("recursive")),
                "{name}: {sent} became {got}"
            );
            assert!(
                valid || input.is_valid(&got) || input.is_valid(&without_nulls(&got)),
                "{name}: {sent} ran"
            );
        }
        assert!(
            ran > 10 && (refused > 0 || name == "value"),
            "{name}: {ran} ran, {refused} refused"
        );
    }
}
