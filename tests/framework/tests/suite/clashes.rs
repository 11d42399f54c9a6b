//! An alias that takes another advertised name stops a dev build at start.
#![cfg(debug_assertions)]
#![allow(dead_code, unreachable_patterns)]

use schemars::JsonSchema;
use serde::Deserialize;
use toolguide::mcp_tool;

use crate::zoo::Internal;
use crate::{assert_says, refusal};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Deserialize, JsonSchema)] $item)* };
}

types! {
    struct Page { #[serde(alias = "n")] limit: Option<u8> }
    struct Count { n: Option<u8> }
    struct Query { text: String, #[serde(flatten)] page: Page, #[serde(flatten)] count: Count }
    struct Pair { #[serde(alias = "b")] a: u8, b: Option<u8> }
    enum Action { #[serde(alias = "Delete")] Archive, Delete }
}

/// Takes them all.
#[mcp_tool]
fn clash(_queries: Vec<Internal<Query>>, _pair: Pair, _action: Option<Action>) {}

#[test]
fn an_alias_cannot_take_an_advertised_name() {
    assert_says(
        &refusal(here!()),
        &[
            "`limit` would get the value sent for `n`",
            "`a` would get the value sent for `b`",
            "two variants answer to `Delete`",
        ],
    );
}
