//! Places where `serde` or `schemars`, left alone, would misread a call or a result.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolguide::{Json, mcp_tool};

use crate::{assert_says, client, served};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize, JsonSchema)] $item)* };
}

types! {
    enum Scope { All {} }
    #[serde(untagged)]
    enum Sized { Small { #[schemars(range(max = 5))] n: u32 }, Big { n: u32, confirm: bool } }
    #[serde(untagged)]
    enum Widths { Byte { n: u8 }, Wide { n: u32, signed: bool } }
    #[serde(untagged)]
    enum Filter { Age { days: u8 }, Owner { owner: Option<String> } }
    #[serde(untagged)]
    enum Target { Filter(Filter), Id { id: u8 }, Other(Value) }
    #[serde(untagged)]
    enum Event {
        Known {
            note: Option<String>,
            #[schemars(length(max = 2))] tags: Option<HashSet<u8>>,
            #[schemars(inner(range(max = 5)))] marks: Option<Vec<Option<u8>>>,
        },
        Other(Value),
    }
    #[serde(untagged)]
    enum Ticket { Number(#[schemars(range(min = 1))] u8), Title(String) }
    struct Word { #[schemars(pattern(r"^\S+$"))] text: String }
    enum Add { Add }
    enum Mul { Mul }
    #[serde(untagged)]
    enum Term { Add { of: Option<Box<Term>>, op: Add }, Mul { of: Option<Box<Term>>, op: Mul } }
    struct Tuning {
        #[serde(default = "seven_tenths")] #[schemars(range(min = 0.7, max = 1.1))] ratio: f32,
        #[serde(default = "digits")] digits: HashSet<u8>,
    }
    #[serde(tag = "kind", content = "of")]
    enum Group { Set(HashSet<u8>), List(Vec<u8>) }
    struct Presets {
        #[serde(default = "tunings")] tunings: HashMap<String, Vec<Option<Tuning>>>,
        #[serde(default = "groups")] groups: (Group, Group),
    }
}

fn seven_tenths() -> f32 {
    0.7
}

fn digits() -> HashSet<u8> {
    (0..10).collect()
}

fn tunings() -> HashMap<String, Vec<Option<Tuning>>> {
    let (ratio, digits) = (seven_tenths(), digits());
    [("warm".into(), vec![Some(Tuning { ratio, digits })])].into()
}

fn groups() -> (Group, Group) {
    (Group::Set(digits()), Group::List(vec![2, 1]))
}

/// Takes them all.
#[mcp_tool]
fn traps(
    scope: Option<Scope>,
    sized: Option<Sized>,
    widths: Option<Widths>,
    word: Option<Word>,
    term: Option<Term>,
    wide: Option<u32>,
) -> String {
    json!([scope, sized, widths, word, term, wide]).to_string()
}

/// Takes terms as `serde` does.
#[mcp_tool(lenient)]
fn lenient(_term: Term) {}

/// Has a looser schema than its type.
#[mcp_tool(input_schema = json!({ "type": "object", "properties": { "_word": { "type": "object" } } }))]
fn loose(_word: Word) {}

/// Returns its argument.
#[mcp_tool]
fn tune(#[arg(flatten)] tuning: Tuning) -> Json<Tuning> {
    Json(tuning)
}

/// Has defaults with parts.
#[mcp_tool]
fn presets(
    #[arg(flatten)] _presets: Presets,
    #[arg(default = json!({ "year": -1, "name": 1 }))] sort: serde_json::Map<String, Value>,
) -> String {
    json!(sort).to_string()
}

/// Takes choices.
#[mcp_tool]
fn choose(target: Option<Target>, ticket: Option<Ticket>, event: Option<Event>) -> String {
    json!([target, ticket, event]).to_string()
}

/// Returns its arguments.
#[mcp_tool]
fn extremes(low: f32, high: f32) -> Json<[f32; 2]> {
    Json([low, high])
}

async fn answer(tool: &str, arguments: Value) -> String {
    client(here!()).call(tool, arguments).await.unwrap().text()
}

#[tokio::test]
async fn no_key_is_dropped_in_silence() {
    for (tool, arguments, says) in [
        (
            "traps",
            json!({ "scope": { "All": { "only": "x" } } }),
            "`scope.All.only`: unknown name",
        ),
        (
            "traps",
            json!({ "sized": { "n": 10, "confirm": false } }),
            "`sized.confirm`: the tool would take this for part of an object with `n`",
        ),
        (
            "loose",
            json!({ "_word": { "text": "a", "txet": "b" } }),
            "`_word.txet`: unknown name",
        ),
        (
            "traps",
            json!({ "widths": { "n": 300, "signed": true } }),
            r#"{"n":300,"signed":true}"#,
        ),
    ] {
        assert_says(&answer(tool, arguments).await, &[says]);
    }
}

/// A later variant fits each of these, but `serde` would never get to it.
#[tokio::test]
async fn an_earlier_variant_cannot_swallow_a_key() {
    for arguments in [
        json!({ "target": { "id": 7 } }),
        json!({ "event": { "id": 7, "note": null } }),
        json!({ "event": { "id": 7, "tags": [1, 1] } }),
        json!({ "event": { "id": 7, "tags": [1, 2, 3] } }),
        json!({ "event": { "id": 7, "marks": [6] } }),
    ] {
        assert_says(
            &answer("choose", arguments).await,
            &[".id`: the tool would take this for"],
        );
    }
    assert_says(
        &answer("choose", json!({ "target": { "days": "7" } })).await,
        &[r#"{"days":7}"#],
    );
}

/// Were `serde` let loose on these, they would never return.
#[tokio::test]
async fn variants_that_differ_only_late_cannot_stall_the_server() {
    let term = (0..60).fold(
        json!({ "op": "Mul" }),
        |of, _| json!({ "of": of, "op": "Mul" }),
    );
    assert_says(
        &answer("traps", json!({ "term": term })).await,
        &["nest too deeply"],
    );
    assert_says(
        &answer("lenient", json!({ "_term": term })).await,
        &["nest too deeply"],
    );
}

#[tokio::test]
async fn patterns_and_ranges_mean_what_a_validator_takes_them_to() {
    assert_says(
        &answer("traps", json!({ "word": { "text": "a\u{a0}b" } })).await,
        &[r"that matches ^\S+$"],
    );
    assert_says(
        &answer("traps", json!({ "wide": 1_u64 << 32 })).await,
        &["from 0 to 4294967295"],
    );
}

#[tokio::test]
async fn an_f32_keeps_its_digits_and_a_set_its_order() {
    let arguments = json!({ "ratio": 1.1, "digits": [] });
    let reply = client(here!())
        .call("tune", arguments.clone())
        .await
        .unwrap();
    assert_eq!(
        (reply.text(), reply.json()),
        (arguments.to_string(), arguments)
    );
    let properties = &served(&client(here!()), "tune").await["inputSchema"]["properties"];
    assert_eq!(properties["ratio"]["default"], 0.7);
    assert_eq!(
        properties["digits"]["default"],
        json!([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])
    );
}

#[tokio::test]
async fn a_default_is_served_alike_on_every_run_at_any_depth() {
    let properties = &served(&client(here!()), "presets").await["inputSchema"]["properties"];
    let digits = Vec::from_iter(0..10);
    assert_eq!(
        properties["tunings"]["default"],
        json!({ "warm": [{ "ratio": 0.7, "digits": digits }] })
    );
    assert_eq!(
        properties["groups"]["default"],
        json!([{ "kind": "Set", "of": digits }, { "kind": "List", "of": [2, 1] }])
    );
}

#[tokio::test]
async fn a_default_reaches_the_function_in_the_order_written() {
    assert_eq!(
        answer("presets", json!({})).await,
        r#"{"year":-1,"name":1}"#
    );
}

#[tokio::test]
async fn a_number_out_of_range_does_not_pass_as_text() {
    for ticket in [0, 256] {
        assert_says(
            &answer("choose", json!({ "ticket": ticket })).await,
            &["`ticket`: expected an integer from 1 to 255, or a string"],
        );
    }
    assert_eq!(
        answer("choose", json!({ "ticket": 7.0 })).await,
        "[null,7,null]"
    );
}

#[tokio::test]
async fn the_largest_f32_is_an_f32() {
    assert_eq!(
        answer(
            "extremes",
            json!({ "low": -3.4028235e38, "high": f32::MAX })
        )
        .await,
        r#"{"result":[-3.4028235e+38,3.4028235e+38]}"#
    );
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Retry {
    #[serde(default = "three_times")]
    times: Option<u8>,
}

fn three_times() -> Option<u8> {
    Some(3)
}

/// Tells how often it would retry.
#[mcp_tool]
fn retries(#[arg(default = Retry { times: None })] retry: Retry) -> String {
    format!("{:?}", retry.times)
}

#[tokio::test]
async fn a_none_in_a_default_stays_none() {
    assert_eq!(answer("retries", json!({})).await, "None");
    assert_eq!(answer("retries", json!({ "retry": {} })).await, "Some(3)");
}
