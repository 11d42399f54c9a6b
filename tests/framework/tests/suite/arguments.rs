use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolguide::testing::Reply;
use toolguide::{Nullable, mcp_tool};

use crate::{assert_says, client};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Filter {
    #[serde(alias = "column")]
    field: String,
    #[serde(default)]
    values: Vec<u32>,
    id: Option<uuid::Uuid>,
    address: Option<std::net::IpAddr>,
}

const DEFAULT_LIMIT: u32 = 20;

/// Finds. <<GUIDE>> In detail.
#[mcp_tool]
async fn find(
    #[arg(alias = "q", alias = "text")] query: &str,
    #[arg(default = DEFAULT_LIMIT, min = 1, max = 100)] limit: u32,
    exact: Option<bool>,
    #[arg(default)] filters: Vec<Filter>,
) -> String {
    json!([query, limit, exact, filters]).to_string()
}

#[derive(Deserialize, JsonSchema)]
struct Patch {
    owner: Nullable<String>,
}

/// Tells null from absence.
#[mcp_tool]
fn clear(due: Nullable<u8>, patch: Patch) -> String {
    format!("{due:?} {:?}", patch.owner)
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Id {
    Number(u64),
    Name(String),
}

/// Takes numbers.
#[mcp_tool]
fn numbers(
    big: Option<i64>,
    small: Option<f32>,
    id: Option<Id>,
    set: Option<BTreeSet<u32>>,
) -> String {
    format!("{big:?} {small:?} {id:?} {set:?}")
}

/// Takes what `serde` takes.
#[mcp_tool(lenient)]
fn lenient(#[arg(flatten)] filter: Filter, #[arg(default = 2, max = 5)] n: u8) -> String {
    format!("{} {n}", filter.field)
}

/// Takes other names too.
#[mcp_tool]
fn open(
    #[arg(rename = "toolCallId")] id: Option<u8>,
    #[arg(flatten)] rest: BTreeMap<String, u8>,
) -> String {
    format!("{id:?} {rest:?}")
}

/// Has a schema of its own.
#[mcp_tool(input_schema = json!({
    "type": "object",
    "$defs": { "name": { "type": "string", "minLength": 2 } },
    "properties": { "phone": { "type": "integer" }, "email": { "$ref": "#/$defs/name" }, "fast": { "type": "boolean" } },
    "oneOf": [{ "required": ["phone"] }, { "required": ["email"] }],
    "if": { "required": ["fast"] },
    "then": { "required": ["phone"] },
}))]
fn given(
    /// Digits. <<GUIDE>> No spaces.
    phone: Option<u64>,
    email: Option<String>,
    fast: Option<bool>,
) -> String {
    format!("{phone:?} {email:?} {fast:?}")
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Twins {
    Leaf(u8),
    Left {
        next: Box<Twins>,
        left: bool,
    },
    Right {
        next: Box<Twins>,
        right: bool,
    },
    Shadowed {
        next: Box<Twins>,
        left: bool,
        extra: bool,
    },
}

#[derive(Deserialize, JsonSchema)]
struct Chain {
    next: Option<Box<Chain>>,
    n: Option<u8>,
}

/// Takes recursive types.
#[mcp_tool]
fn nested(twins: Option<Twins>, chain: Option<Chain>) -> String {
    let last = std::iter::successors(chain.as_ref(), |link| link.next.as_deref()).last();
    format!("{} {:?}", twins.is_some(), last.and_then(|link| link.n))
}

async fn call(tool: &str, arguments: Value) -> Reply {
    client(here!().ignore_arguments(["trace"]))
        .call(tool, arguments)
        .await
        .unwrap()
}

async fn runs(tool: &str, arguments: Value) -> String {
    let reply = call(tool, arguments).await;
    assert!(!reply.is_error(), "{}", reply.text());
    reply.text()
}

async fn refused(tool: &str, arguments: Value) -> String {
    let reply = call(tool, arguments).await;
    assert!(reply.is_error(), "{}", reply.text());
    reply.text()
}

#[tokio::test]
async fn one_answer_names_everything_to_fix() {
    let arguments = json!({ "limt": 5, "limit": 5.5, "filters": [{ "feild": "a", "values": [1, -2], "id": "x" }] });
    let expected = "\
`find` did not run. Fix these arguments and call it again:
- `limt`: unknown name. Did you mean `limit`? Accepted here: `query`, `limit`, `exact`, `filters`.
- `limit`: expected an integer from 1 to 100, got 5.5.
- `filters[0].feild`: unknown name. Did you mean `field`? Accepted here: `field`, `values`, `id`, `address`.
- `filters[0].values[1]`: expected an integer of at least 0, got -2.
- `filters[0].id`: expected a string in uuid format, like \"123e4567-e89b-12d3-a456-426614174000\", got \"x\".
- `filters[0].field`: missing; expected a string.
- `query`: missing; expected a string.
Reading guide: get_tool_guide.";
    assert_eq!(refused("find", arguments).await, expected);
}

#[tokio::test]
async fn what_only_the_type_can_refuse_is_in_the_same_answer() {
    let arguments =
        json!({ "query": "q", "limit": 0, "filters": [{ "field": 1, "address": "here" }] });
    assert_says(
        &refused("find", arguments).await,
        &[
            "`limit`: expected",
            "`filters[0].address`: invalid IP address",
        ],
    );
}

#[tokio::test]
async fn lossless_slips_run_at_any_depth() {
    let filters = r#"[{"field": 7, "values": "[\"1\", 2.0]", "id": null}]"#;
    let echoed = runs(
        "find",
        json!({ "q": 42, "limit": "5", "exact": "false", "filters": filters }),
    )
    .await;
    assert_eq!(
        echoed,
        r#"["42",5,false,[{"field":"7","values":[1,2],"id":null,"address":null}]]"#
    );
    let nulls = json!({ "query": "q", "limit": null, "exact": null, "filters": null });
    assert_eq!(runs("find", nulls).await, r#"["q",20,null,[]]"#);
}

#[tokio::test]
async fn lossy_slips_are_refused() {
    for arguments in [
        json!({ "big": 9_007_199_254_740_992.0 }),
        json!({ "big": "5.0000000000000000001" }),
        json!({ "big": "9223372036854775808" }),
        json!({ "big": "0x10" }),
        json!({ "big": true }),
        json!({ "small": 1e300 }),
        json!({ "small": "1e-999" }),
        json!({ "small": "9007199254740993" }),
        json!({ "id": 1.5 }),
        json!({ "set": [5, "5"] }),
    ] {
        refused("numbers", arguments).await;
    }
    let exact = json!({ "big": "9007199254740993", "small": "0.5" });
    assert_eq!(
        runs("numbers", exact).await,
        "Some(9007199254740993) Some(0.5) None None"
    );
}

#[tokio::test]
async fn a_valid_value_is_never_reinterpreted() {
    assert_says(
        &runs("numbers", json!({ "id": "5" })).await,
        &[r#"Name("5")"#],
    );
    assert_says(
        &runs("find", json!({ "query": "[1]" })).await,
        &[r#"["[1]","#],
    );
}

#[tokio::test]
async fn nullable_tells_null_from_absence() {
    assert_eq!(runs("clear", json!({ "patch": {} })).await, "Absent Absent");
    assert_eq!(
        runs("clear", json!({ "due": null, "patch": { "owner": null } })).await,
        "Null Null"
    );
    assert_eq!(
        runs("clear", json!({ "due": "3", "patch": { "owner": "a" } })).await,
        r#"Value(3) Value("a")"#
    );
}

#[tokio::test]
async fn an_alias_cannot_contradict_its_name() {
    assert_says(
        &refused("find", json!({ "query": "a", "text": "b" })).await,
        &["`text`: another name for `query`"],
    );
}

#[tokio::test]
async fn keys_that_clients_add_are_ignored_at_the_root_unless_declared() {
    let added = json!({ "wait_for_previous": true, "trace": 1, "toolCallId": 3, "other": "4" });
    assert_eq!(runs("open", added).await, r#"Some(3) {"other": 4}"#);
    refused("clear", json!({ "patch": { "toolCallId": 3 } })).await;
}

#[tokio::test]
async fn a_lenient_tool_takes_serde_aliases_and_keeps_its_bounds() {
    refused(
        "find",
        json!({ "query": "q", "filters": [{ "column": "a" }] }),
    )
    .await;
    assert_eq!(runs("lenient", json!({ "column": "a" })).await, "a 2");
    assert_says(
        &refused("lenient", json!({ "n": 6 })).await,
        &[
            "`n`: expected an integer from 0 to 5",
            "missing field `field`",
        ],
    );
}

#[tokio::test]
async fn a_given_schema_is_enforced_whole() {
    assert_eq!(
        runs("given", json!({ "phone": "5", "fast": true })).await,
        "Some(5) None Some(true)"
    );
    assert_eq!(
        runs("given", json!({ "email": "ab" })).await,
        r#"None Some("ab") None"#
    );
    assert_says(
        &refused("given", json!({ "email": "a" })).await,
        &["at least 2 characters"],
    );
    assert_says(
        &refused("given", json!({ "email": "ab", "phone": 5 })).await,
        &["must satisfy {\"oneOf\""],
    );
    assert_says(
        &refused("given", json!({ "email": "ab", "fast": "true" })).await,
        &["must satisfy {\"if\""],
    );
    assert_says(
        &refused("given", json!({ "phone": 5, "fsat": true })).await,
        &["Did you mean `fast`?"],
    );
}

#[tokio::test]
async fn parameter_docs_beside_a_given_schema_go_to_the_guide() {
    let guide = client(here!()).guide("given").await.unwrap().unwrap();
    assert_eq!(guide, "Parameters:\n- `phone`: Digits. No spaces.");
}

fn wrapped(levels: usize, leaf: Value, around: impl Fn(Value) -> Value) -> Value {
    (0..levels).fold(leaf, |inner, _| around(inner))
}

#[tokio::test]
async fn a_recursive_type_is_checked_at_any_depth() {
    let chain = |leaf| json!({ "chain": wrapped(120, leaf, |next| json!({ "next": next })) });
    assert_eq!(
        runs("nested", chain(json!({ "n": "7" }))).await,
        "false Some(7)"
    );
    assert_says(
        &refused("nested", chain(json!({ "m": 7 }))).await,
        &["next.next.m`: unknown name"],
    );
}

/// Were the work exponential, none of these would ever return.
#[tokio::test]
async fn nested_unions_take_linear_work() {
    let twins = |leaf, side: &str| json!({ "twins": wrapped(100, leaf, |next| json!({ "next": next, side: true })) });
    assert_eq!(runs("nested", twins(json!("1"), "left")).await, "true None");
    assert_says(
        &refused("nested", twins(json!(false), "right")).await,
        &["next.next`: expected an integer"],
    );
    assert_says(
        &refused("nested", twins(json!(1), "right")).await,
        &["nest too deeply"],
    );
}

#[tokio::test]
async fn a_key_that_an_earlier_variant_would_drop_is_refused() {
    let shadowed = json!({ "twins": { "next": 1, "left": true, "extra": true } });
    assert_says(
        &refused("nested", shadowed).await,
        &["`twins.extra`: the tool would take this for"],
    );
}

#[tokio::test]
async fn an_error_is_bounded_however_large_the_call() {
    let mut arguments = json!({
        "query": ["é".repeat(100_000)],
        "filters": [{ "field": "f", "values": vec!["x".repeat(100); 20_000] }],
    });
    arguments["k".repeat(100_000)] = json!(1);
    let text = refused("find", arguments).await;
    assert!(text.len() < 8_000, "{} bytes", text.len());
    assert_says(
        &text,
        &["`query`: expected a string, got [\"éé", "\n- and 199"],
    );
}

#[tokio::test]
async fn an_unknown_tool_is_a_protocol_error_with_the_nearest_name() {
    let error = client(here!()).call("fnid", json!({})).await.unwrap_err();
    assert_eq!(
        (error.code.0, &*error.message),
        (-32602, "Unknown tool `fnid`. Did you mean `find`?")
    );
}
