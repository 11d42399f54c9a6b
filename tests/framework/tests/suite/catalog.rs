//! What only the catalog can see stops the server at start.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolguide::{Nullable, State, mcp_tool};

use crate::{assert_says, refusal};

/// Declares a test that the tools among the items are refused with these words.
macro_rules! refused {
    ($test:ident: $says:expr; $($item:item)*) => {
        #[allow(dead_code, unused_variables)]
        mod $test {
            use super::*;

            $($item)*

            #[test]
            fn stops_the_server() {
                assert_says(&refusal(here!()), &$says);
            }
        }
    };
}

refused! {
    twins: ["`Twin` (tests/framework/tests/suite/catalog.rs:", "`twin` (tests/", "have one name"];
    #[mcp_tool(description = "One.", name = "Twin")]
    fn one() {}
    #[mcp_tool(description = "Two.")]
    fn twin() {}
}

refused! {
    a_question_about_a_flattened_name: ["the question shows `nmae`"];
    #[derive(Deserialize, JsonSchema)]
    struct Target {
        name: String,
    }
    #[mcp_tool(description = "Deletes.", confirm = "Delete {name} or {nmae}?")]
    fn delete(#[arg(flatten)] target: Target) {}
}

refused! {
    topic_twins: ["different topics named `same`"];
    toolguide::topic! {
        const A = { name: "same", summary: "A.", guide: "A." };
        const B = { name: "same", summary: "B.", guide: "B." };
    }
    #[mcp_tool(description = "Both.", topics = [A, B])]
    fn both() {}
}

refused! {
    field_docs: ["`filter.near`: `<<guide>>` is almost the marker", "`filter.long`: the served parameter description is 201"];
    #[derive(Deserialize, JsonSchema)]
    struct Filter {
        /// Head. <<guide>> Tail.
        near: bool,
        #[schemars(description = "é".repeat(201))]
        long: bool,
    }
    #[mcp_tool(description = "Head. <<GUIDE>> Guide.")]
    fn find(filter: Filter) {}
}

refused! {
    a_marker_in_a_field_brings_the_caps: ["the served head is 1031 characters"];
    #[derive(Deserialize, JsonSchema)]
    struct Filter {
        /// Head. <<GUIDE>> Tail.
        on: bool,
    }
    const LONG: &str = match str::from_utf8(&[b'x'; 1_000]) { Ok(text) => text, Err(_) => "" };
    #[mcp_tool(description = LONG)]
    fn find(filter: Filter) {}
}

refused! {
    markers_in_values: ["tool `in_default`: this text is never split", "tool `in_meta`: this text is never split"];
    #[mcp_tool(description = "Text.")]
    fn in_default(#[arg(default = "a <<GUIDE>> b")] text: String) {}
    #[mcp_tool(description = "Text.", meta = json!({ "note": ["<<GUIDE>>"] }))]
    fn in_meta() {}
}

refused! {
    arg_keys: [
        r#"`mode`: its default, "exat", would be refused: expected one of "fast", "exact", got "exat". Did you mean `exact`?"#,
        "`low`: its default, 0, would be refused: expected an integer from 1 to 255",
        "`empty`: no value fits",
        "`flag`: `min` and `max` suit a number",
        "`text`: a length is a whole number, which -1 is not",
        "`state`: the server supplies this parameter",
    ];
    #[derive(Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Mode { Fast, Exact }
    #[mcp_tool(description = "Text.")]
    fn keys(
        #[arg(default = "exat")] mode: Mode,
        #[arg(default = 0, min = 1)] low: u8,
        #[arg(min = 5, max = 4)] empty: u8,
        #[arg(min = 1)] flag: bool,
        #[arg(min = -1)] text: String,
        #[arg(default = 1)] state: State<u8>,
    ) {}
}

refused! {
    ambiguous_bounds: ["`amount`: it takes a number or something else"];
    #[derive(Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Decimal { Text(String), Number(f64) }
    #[mcp_tool(description = "Text.")]
    fn pay(#[arg(max = 100)] amount: Decimal) {}
}

refused! {
    flattening: ["two parameters answer to `limit`", "`choice`: `flatten` needs a plain struct"];
    #[derive(Deserialize, JsonSchema)]
    struct Page { limit: u8 }
    #[derive(Deserialize, JsonSchema)]
    enum Choice { A(u8), B(u8) }
    #[mcp_tool(description = "Text.")]
    fn flat(limit: u8, #[arg(flatten)] page: Page, #[arg(flatten)] choice: Choice) {}
}

refused! {
    impossible_types: ["`endless`: its schema contains itself", "`twice`: an `Option` around `Nullable`", "in `text`, the pattern `(?=a)` cannot be enforced"];
    #[derive(Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Endless { Leaf(u8), Again(Box<Endless>) }
    #[derive(Deserialize, JsonSchema)]
    struct Peeking { #[schemars(pattern("(?=a)"))] text: String }
    #[mcp_tool(description = "Text.")]
    fn types(endless: Endless, twice: Option<Nullable<u8>>, peeking: Peeking) {}
}

refused! {
    a_given_schema_that_promises_too_much: ["`input_schema`: no parameter takes `b`"];
    #[mcp_tool(description = "Text.", input_schema = json!({ "type": "object", "properties": { "b": {} } }))]
    fn given(a: Option<u8>) {}
}

refused! {
    missing_state: ["tool `needy` needs a `", "missing_state::Pool`; give one to `Server::state`"];
    struct Pool;
    #[mcp_tool(description = "Text.")]
    fn needy(pool: State<Pool>) {}
}

#[test]
fn a_missing_state_is_told_from_the_ones_that_were_given() {
    let server = toolguide::server!()
        .within("crate::catalog::missing_state")
        .state(1_u8);
    assert_says(&refusal(server), &["`Server::state`, which has only `u8`"]);
}

#[test]
fn a_marker_in_the_instructions_stops_the_server() {
    let server = toolguide::server!()
        .within("crate::guides")
        .instructions("a <<GUIDE>> b");
    assert_says(
        &refusal(server),
        &["instructions: this text is never split"],
    );
}
