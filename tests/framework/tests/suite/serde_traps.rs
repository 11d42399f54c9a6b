//! Places where `serde` or `schemars`, left alone, would misread a call or a result.

use std::collections::HashSet;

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
    struct Word { #[schemars(pattern(r"^\S+$"))] text: String }
    enum Add { Add }
    enum Mul { Mul }
    #[serde(untagged)]
    enum Term { Add { of: Option<Box<Term>>, op: Add }, Mul { of: Option<Box<Term>>, op: Mul } }
    struct Tuning {
        #[serde(default = "seven_tenths")] #[schemars(range(min = 0.7, max = 1.1))] ratio: f32,
        #[serde(default = "digits")] digits: HashSet<u8>,
    }
}

fn seven_tenths() -> f32 {
    0.7
}

fn digits() -> HashSet<u8> {
    (0..10).collect()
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
            "`sized.confirm`: unknown name",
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
