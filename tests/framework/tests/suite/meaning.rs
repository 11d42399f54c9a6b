//! The tool gets what the caller meant and the schema allows, or it does not run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{SeqAccess, Visitor, value};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use toolguide::mcp_tool;

use crate::zoo::*;
use crate::{assert_says, client, served};

/// Shows what it got.
#[mcp_tool]
fn show(#[arg(flatten)] all: All, forgiving: Option<Forgiving>) -> String {
    format!("{all:?} {forgiving:?}")
}

/// Shows what it got, in a buffer.
#[mcp_tool]
fn buffered(v: Internal<Vec<All>>) -> String {
    format!("{v:?}")
}

/// Shows what it got, in a flattened `Option`.
#[mcp_tool]
fn optional(#[arg(flatten)] v: Optional<All>) -> String {
    format!("{v:?}")
}

/// Shows what `serde` takes.
#[mcp_tool(lenient)]
fn lenient(#[arg(flatten)] all: All, #[arg(flatten)] patch: Patch, csv: Option<Csv>) -> String {
    format!("{all:?} {patch:?} {csv:?}")
}

/// Takes floats.
#[mcp_tool]
fn floats(single: Option<f32>, double: Option<f64>, price: Option<Price>) -> String {
    format!("{single:?} {double:?} {:?}", price.map(|it| it.amount))
}

/// Takes what a schema alone would misjudge.
#[mcp_tool]
fn custom(pick: Option<Pick>, deep: Option<Deep>, by_id: Option<BTreeMap<u8, bool>>) -> String {
    format!("{pick:?} {} {by_id:?}", deep.is_some())
}

/// Has defaults and an alias.
#[mcp_tool]
fn query(
    #[arg(alias = "db")] _database: String,
    #[arg(default = 20)] _limit: u8,
    _ratio: Option<f32>,
    _patch: Option<Patch>,
) {
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Csv(
    #[serde(deserialize_with = "split")]
    #[expect(dead_code)]
    Vec<String>,
);

fn split<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(from)?
        .split(',')
        .map(Into::into)
        .collect())
}

#[derive(Deserialize, JsonSchema)]
struct Price {
    #[schemars(schema_with = "decimal", range(max = 100))]
    amount: Value,
}

/// As `schemars` writes `rust_decimal::Decimal`.
fn decimal(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "number"], "pattern": r"^-?\d+(\.\d+)?$" })
}

/// [`Selection`], with a `Deserialize` that goes by the type of the value.
#[derive(Debug, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Pick {
    Range(Window),
    Ids(Vec<u32>),
}

impl<'de> Deserialize<'de> for Pick {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Ids;
        impl<'de> Visitor<'de> for Ids {
            type Value = Pick;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("ids")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, ids: A) -> Result<Pick, A::Error> {
                Vec::deserialize(value::SeqAccessDeserializer::new(ids)).map(Pick::Ids)
            }
        }
        from.deserialize_any(Ids)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Deep {
    Left { of: Box<Deep> },
    Right { of: Box<Deep>, right: Option<bool> },
    Leaf(Even),
}

/// Calls `tool` with each row's arguments, and expects it to run or not, and to say so.
async fn check(tool: &str, rows: &[(Value, bool, &str)]) {
    let client = client(here!());
    for (arguments, runs, says) in rows {
        let reply = client.call(tool, arguments.clone()).await.unwrap();
        assert_eq!(!reply.is_error(), *runs, "{arguments}: {}", reply.text());
        assert_says(&reply.text(), &[says]);
    }
}

macro_rules! rows {
    ($($json:tt => $runs:ident $says:expr,)*) => { &[$((json!($json), $runs, $says)),*] };
}

const RUNS: bool = true;
const REFUSED: bool = false;

#[tokio::test]
async fn a_flattened_option_is_whole_or_absent() {
    let rows = rows! {
        { "search": { "name": true } } => RUNS "window: None",
        { "search": { "from": 1, "to": 2 } } => RUNS "Window { from: 1, to: 2, step: None }",
        { "search": { "from": 1 } } => REFUSED "`search.to`: missing; it must be sent with `from`.",
        { "search": { "name": true, "step": 1 } } => REFUSED "it must be sent with `step`.",
        { "search": { "address": "here", "port": 1 } } => REFUSED "invalid IP address syntax",
        { "step": { "Up": 1 } } => RUNS "way: Up(1), window: None",
    };
    check("show", rows).await;
    check("lenient", rows).await;
    let rows = rows! {
        { "of": { "even": 2, "selection": [700] } } => RUNS "Ids([700])",
        { "of": { "even": 1, "selection": [700] } } => REFUSED "it is odd",
    };
    check("optional", rows).await;
}

#[tokio::test]
async fn an_untagged_enum_takes_the_variant_that_the_value_is_valid_for() {
    let rows = rows! {
        { "selection": [3, 7, 9] } => REFUSED "would take this for an object with `from`",
        { "selection": [3, 700] } => RUNS "Ids([3, 700])",
        { "amount": 5 } => RUNS "Small(5)",
        { "amount": 6 } => REFUSED "would take this for an integer from 0 to 5",
        { "target": { "address": "here" } } => RUNS "Name {",
        { "target": { "address": "here", "port": 1 } } => REFUSED "would not get `port`",
        { "route": { "id": 1, "address": "here", "port": 1 } } => REFUSED "would not get `port`",
        { "host": "here" } => RUNS "Name(\"here\")",
        { "word": "A" } => RUNS "Code(\"A\")",
        { "word": "a" } => REFUSED "would take this for a string",
        { "parity": 3 } => RUNS "Small(3)",
        { "parity": 7 } => REFUSED "it is odd",
        { "counted": { "n": 1 } } => REFUSED "would take this for an object with `count`",
        { "partly": { "Level": "low" } } => RUNS "Level(Low)",
        { "partly": "low" } => RUNS "Text(\"low\")",
    };
    check("show", rows).await;
    let in_a_buffer = rows.iter().map(|(all, runs, says)| {
        let others = json!({ "search": {}, "host": "name" });
        (
            json!({ "v": { "kind": "Full", "of": [others, all] } }),
            *runs,
            *says,
        )
    });
    check("buffered", &in_a_buffer.collect::<Vec<_>>()).await;
}

#[tokio::test]
async fn a_deserializer_of_the_authors_is_not_taken_for_a_derived_one() {
    check(
        "custom",
        rows! { { "pick": [3, 7, 9] } => RUNS "Ids([3, 7, 9])", },
    )
    .await;
}

#[tokio::test]
async fn an_error_that_a_deserializer_discards_still_stops_the_call() {
    let rows = rows! {
        { "forgiving": { "address": "here" } } => REFUSED "`forgiving.address`: invalid IP",
        { "forgiving": { "address": null } } => RUNS "address: None",
    };
    check("show", rows).await;
}

/// Were `serde` left to retry both variants at each level, this would never return.
#[tokio::test]
async fn a_failure_that_no_schema_shows_cannot_stall_the_server() {
    let deep = (0..60).fold(json!(1), |of, _| json!({ "of": of }));
    check(
        "custom",
        rows! { { "deep": deep } => REFUSED "nest too deeply", },
    )
    .await;
}

#[tokio::test]
async fn a_null_reaches_a_deserializer_that_keeps_it() {
    let rows = rows! {
        { "patch": {} } => RUNS "owner: None",
        { "patch": { "owner": null } } => RUNS "owner: Some(None)",
        { "patch": { "title": null, "owner": null } } => RUNS "owner: Some(None), title: None",
    };
    check("show", rows).await;
}

#[tokio::test]
async fn a_constraint_on_a_newtype_is_advertised_and_enforced() {
    let schema = &served(&client(here!()), "show").await["inputSchema"];
    let limits = &schema["properties"]["limits"]["properties"];
    let up_to_5 = json!({ "type": "integer", "minimum": 0, "maximum": 5 });
    let expected = json!({
        "percent": up_to_5,
        "least": { "type": "integer", "minimum": 1 },
        "tags": { "type": "array", "items": up_to_5, "maxItems": 2 },
        "cleared": { "anyOf": [up_to_5, { "type": "null" }] },
    });
    assert_eq!(*limits, expected);
    let rows = rows! {
        { "limits": { "percent": 5, "least": 9, "tags": [5] } } => RUNS "Percent(9)",
        { "limits": { "percent": 5000, "tags": [] } } => REFUSED "`limits.percent`: expected",
        { "limits": { "percent": 1, "tags": [6] } } => REFUSED "`limits.tags[0]`: expected",
    };
    check("show", rows).await;
    check("lenient", rows).await;
}

#[tokio::test]
async fn an_alias_does_not_pass_as_the_key_of_a_map() {
    let rows = rows! {
        { "labels": { "count": 1, "m": 5000 } } => RUNS "{\"m\": 5000}",
        { "labels": { "m": 1, "n": 5000 } } => REFUSED "`labels.n`: another name for `count`",
    };
    check("show", rows).await;
}

#[tokio::test]
async fn a_lenient_tool_takes_what_serde_takes_within_the_schemas_bounds() {
    let rows = rows! {
        { "retries": 9, "junk": 1, "patch": { "retries": 8, "junk": 1 } } => RUNS "retry_count: 9",
        { "level": "max" } => RUNS "Some(High)",
        { "csv": "a,b" } => RUNS r#"Csv(["a", "b"])"#,
        { "labels": { "n": 5 } } => RUNS "count: 5",
        { "labels": { "n": 5000 } } => REFUSED "`labels.count`: expected an integer from 0 to 5",
        { "retries": "many" } => REFUSED "`retries`: invalid type",
        { "retries": 1, "retryCount": 2 } => REFUSED "another name for `retryCount`",
        { "limits": [5000, null, [], null] } => REFUSED "`limits`: expected an object",
    };
    check("lenient", rows).await;
}

#[tokio::test]
async fn a_number_is_not_rounded_into_another() {
    let rows = rows! {
        { "single": "16777216" } => RUNS "16777216",
        { "single": 0.123_456_789 } => RUNS "0.12345679",
        { "single": "0.1" } => RUNS "Some(0.1)",
        { "single": "16777217" } => REFUSED "a 32-bit float holds without rounding",
        { "single": 16_777_217 } => REFUSED "a 32-bit float holds without rounding",
        { "single": "0.123456789" } => REFUSED "32-bit",
        { "single": 1e-60 } => REFUSED "32-bit",
        { "double": 9_007_199_254_740_993_u64 } => REFUSED "64-bit",
        { "price": { "amount": "100.00" } } => RUNS "100.00",
        { "price": { "amount": "5000" } } => REFUSED "at most 100",
        { "price": { "amount": "100.000000000000000000001" } } => REFUSED "at most 100",
    };
    check("floats", rows).await;
}

#[tokio::test]
async fn no_key_overwrites_another() {
    let many = format!("[{}1]", "1,".repeat(100_000));
    let rows = rows! {
        { "by_id": r#"{"1": true, "2": false}"# } => RUNS "{1: true, 2: false}",
        { "by_id": r#"{"1": false, "\u0031": true}"# } => REFUSED "has a key twice",
        { "by_id": { "1": false, "01": true } } => REFUSED "\"01\"",
        { "pick": many } => REFUSED "send them without the quotes",
    };
    check("custom", rows).await;
}

#[tokio::test]
async fn hooks_see_the_arguments_that_the_tool_gets() {
    let seen = Arc::new(Mutex::new(Value::Null));
    let hook = seen.clone();
    let client = client(here!().around(move |call| {
        *hook.lock().unwrap() = json!(call.arguments());
        call.run()
    }));
    for (tool, sent, expected) in [
        (
            "query",
            json!({ "db": 7, "toolCallId": 1, "_limit": null, "_ratio": 0.500_000_000_1, "_patch": "{}" }),
            json!({ "_database": "7", "_limit": 20, "_ratio": 0.5, "_patch": { "retryCount": 3 } }),
        ),
        (
            "lenient",
            json!({ "retries": 9, "level": "max", "junk": 1, "labels": { "n": 1 } }),
            json!({ "retryCount": 9, "level": "high", "labels": { "count": 1 } }),
        ),
    ] {
        assert!(!client.call(tool, sent).await.unwrap().is_error());
        assert_eq!(*seen.lock().unwrap(), expected);
    }
}
