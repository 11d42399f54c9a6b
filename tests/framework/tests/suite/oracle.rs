//! Holds schemas, arguments and results to an independent validator, on generated values.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;

use fastrand::Rng;
use jsonschema::Draft;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolguide::{Json, mcp_tool};

use crate::client;
use crate::sample::{carries, near, validator};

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
        assert_portable(&schema);
        for schema in [&schema, &output] {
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
