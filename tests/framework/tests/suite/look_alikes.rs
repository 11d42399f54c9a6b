//! Names and values that could pass for others: the tool gets the one that was meant, or does not run.
#![expect(dead_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::num::NonZeroI32;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolguide::mcp_tool;

use crate::zoo::{Flattened, Forgiving, Internal, Move, Peer};
use crate::{assert_says, client};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Debug, Deserialize, JsonSchema)] $item)* };
}

types! {
    #[serde(untagged)]
    enum User { Id { user: u32 }, Name { user: String, exact: Option<bool> } }
    #[serde(untagged)]
    enum Users { Names(Vec<String>), Ids(Vec<u32>) }
    #[serde(untagged)]
    enum Ref { Commit { #[schemars(length(min = 7))] name: String }, Branch { name: String } }
    #[serde(untagged)]
    enum Loose { Pair { a: u8, b: u8 }, Other(BTreeMap<String, u8>) }
    struct Open { #[serde(flatten)] peer: Option<Peer>, #[serde(flatten)] rest: BTreeMap<String, Value> }
    struct Hidden {
        #[schemars(skip)] #[serde(default, alias = "root")] admin: bool,
        #[serde(flatten)] rest: BTreeMap<String, Value>,
    }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Item { a: u8, #[serde(default)] b: u8, c: Option<u8> }

    struct Cases {
        user: Option<User>, slots: Option<Vec<Option<User>>>,
        users: Option<Users>, reference: Option<Ref>, loose: Option<Loose>,
        open: Option<Open>, hidden: Option<Hidden>, step: Option<Move>,
        tagged: Option<Internal<Forgiving>>, flat: Option<Flattened<Forgiving>>,
        hosts: Option<BTreeMap<IpAddr, u8>>, paths: Option<BTreeSet<PathBuf>>,
        ids: Option<BTreeMap<uuid::Uuid, u8>>, items: Option<BTreeSet<Item>>,
        single: Option<f32>, signed: Option<i64>, nonzero: Option<NonZeroI32>,
    }
}

/// Shows what it got.
#[mcp_tool]
fn strict(#[arg(flatten)] cases: Cases) -> String {
    format!("ran {cases:?}")
}

/// Shows what it got.
#[mcp_tool(lenient)]
fn lenient(#[arg(flatten)] cases: Cases) -> String {
    format!("ran {cases:?}")
}

/// Expects each call to run or be refused, in these words.
macro_rules! check {
    ($tool:literal: $($json:tt => $runs:literal $says:expr,)*) => {
        let client = client(here!());
        for (arguments, runs, says) in [$((json!($json), $runs, $says)),*] {
            let reply = client.call($tool, arguments.clone()).await.unwrap();
            assert_eq!(!reply.is_error(), runs, "{arguments}: {}", reply.text());
            assert_says(&reply.text(), &[says]);
        }
    };
}

#[tokio::test]
async fn a_number_is_not_mended_into_another_variant() {
    check! { "strict":
        { "user": { "user": -1 } } => false "`user.user`: expected an integer of at least 0",
        { "user": { "user": 5_000_000_000_u64 } } => false "to 4294967295",
        { "user": r#"{"user": -1}"# } => false "expected an integer",
        { "users": [1, -1] } => false "`users[1]`: expected an integer",
        { "slots": [{ "user": -1, "exact": true }] } => true r#"user: "-1""#,
        { "user": { "user": 5.0 } } => true "Id { user: 5 }",
        { "user": { "user": -1, "exact": true } } => true r#"user: "-1""#,
    }
}

#[tokio::test]
async fn a_map_does_not_hide_the_loss_of_a_flattened_option() {
    check! { "strict":
        { "open": { "address": "x" } } => false "would not get `address`",
        { "open": { "address": "x", "port": 1, "more": 1 } } => false "would not get `address`",
        { "open": { "port": 1 } } => false "must be sent with `port`",
        { "open": { "address": "::1", "port": 1, "more": 1 } } => true "port: 1",
        { "open": { "more": 1 } } => true "peer: None",
    }
}

#[tokio::test]
async fn a_field_that_the_schema_skips_cannot_be_set() {
    check! { "strict":
        { "hidden": { "a": 1, "admin": true } } => false "`hidden.admin`: this name is reserved",
        { "hidden": { "root": true } } => false "`hidden.root`: this name is reserved",
        { "hidden": { "a": 1 } } => true "admin: false",
        { "loose": { "a": 1 } } => true "Other(",
    }
    check! { "lenient": { "hidden": { "admin": true } } => false "reserved", }
}

#[tokio::test]
async fn keys_and_items_that_read_as_one_are_refused() {
    let [lower, upper] = ["a", "A"].map(|digit| digit.repeat(32));
    check! { "strict":
        { "hosts": { "::1": 1, "0::1": 2 } } => false "`hosts`: `::1` and `0::1` are the same",
        { "hosts": { "::1": 1, "::2": 2 } } => true "{::1: 1, ::2: 2}",
        { "paths": ["a/b", "a/b/"] } => false "are the same",
        { "ids": { lower: 1, upper: 2 } } => false "are the same",
        { "items": [{ "a": 1 }, { "c": null, "b": 0, "a": 1 }] } => false "repeats an earlier item",
        { "items": [{ "a": 1 }, { "a": 1, "b": 1 }] } => true "b: 1",
    }
}

#[tokio::test]
async fn an_error_that_is_discarded_in_a_buffer_stops_the_call() {
    check! { "strict":
        { "tagged": { "kind": "Full", "of": { "address": "x" } } } => false "invalid IP",
        { "flat": { "id": 1, "address": "x" } } => false "would not get `address`",
        { "flat": { "id": 1, "address": "::1" } } => true "Some(::1)",
    }
}

#[tokio::test]
async fn a_lenient_tool_drops_no_advertised_key() {
    check! { "lenient":
        { "step": { "Up": 1, "Down": 1 } } => false "belongs to another variant",
        { "step": { "Up": 1, "junk": 1 } } => true "Up(1)",
    }
}

#[tokio::test]
async fn a_refusal_names_the_rule_that_was_broken() {
    check! { "strict":
        { "single": 100_000_000_000_u64 } => false "without rounding",
        { "signed": (i64::MIN as f64) } => false "from -9223372036854775808",
        { "nonzero": 0 } => false "must not be 0.",
        { "tagged": { "kind": 0 } } => false r#"one of "Empty", "Full""#,
        { "reference": { "name": "main" } } => false "`name`: expected a string of at least 7",
    }
}
