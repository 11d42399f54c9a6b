use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolguide::{Context, Nullable, mcp_tool};

use crate::{assert_says, client, served};

/// How to match.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// Whole words.
    Word,
    /// A pattern. <<GUIDE>> RE2 syntax.
    Regex,
    Any,
}

#[derive(Deserialize, JsonSchema)]
enum Wordy {
    #[schemars(description = "é".repeat(100))]
    A,
    #[schemars(description = "ü".repeat(100))]
    B,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct Tree {
    /// # Heading
    ///
    /// Body.
    title: String,
    #[serde(default)]
    children: Vec<Tree>,
    parent: Option<Box<Tree>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[expect(dead_code)]
enum Figure {
    /// Round.
    Circle {
        radius: f64,
    },
    Point,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct Labelled {
    label: String,
    #[serde(flatten)]
    figure: Figure,
}

/// Paging.
#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct Page {
    /// Rows to skip.
    #[serde(default)]
    offset: u64,
}

#[mcp_tool(description = "Has no guide.")]
#[expect(unused_variables)]
fn plain(
    text: &str,
    optional: Option<&str>,
    /// Most rows.
    #[arg(default = 20, min = 1, max = 100)]
    limit: u32,
    #[arg(min = -0.5, default = -0.25)] ratio: f32,
    #[arg(rename = "type", min = 1, max = 3)] kinds: Vec<i64>,
    #[arg(max = 9)] owner: Nullable<String>,
    pair: (u8, String),
    point: (f64, f64),
    labels: BTreeMap<String, bool>,
    anything: Value,
    tree: Tree,
    figure: Labelled,
    when: chrono::DateTime<chrono::Utc>,
    address: std::net::IpAddr,
    /// Which.
    wordy: Wordy,
    #[arg(flatten)] page: Page,
    context: Context,
) {
}

#[mcp_tool(description = "Has a guide through a variant.")]
#[expect(unused_variables)]
fn guided(
    /// The mode.
    #[arg(default = "word")]
    mode: Mode,
    /// Which.
    wordy: Option<Wordy>,
) {
}

#[tokio::test]
async fn each_type_takes_its_portable_shape() {
    let schema = &served(&client(here!()), "plain").await["inputSchema"];
    let (string, number) = (json!({ "type": "string" }), json!({ "type": "number" }));
    let byte = json!({ "type": "integer", "minimum": 0, "maximum": 255 });
    let cut = json!({ "type": "object", "properties": {} });
    let tag = |value| json!({ "type": "string", "enum": [value] });
    let expected = json!({
        "text": string,
        "optional": string,
        "limit": { "type": "integer", "minimum": 1, "maximum": 100, "default": 20, "description": "Most rows." },
        "ratio": { "type": "number", "minimum": -0.5, "default": -0.25 },
        "type": { "type": "array", "items": { "type": "integer" }, "minItems": 1, "maxItems": 3 },
        "owner": { "anyOf": [{ "type": "string", "maxLength": 9 }, { "type": "null" }] },
        "pair": { "type": "array", "prefixItems": [byte, string], "items": { "anyOf": [byte, string] }, "minItems": 2, "maxItems": 2 },
        "point": { "type": "array", "items": number, "minItems": 2, "maxItems": 2 },
        "labels": { "type": "object", "properties": {}, "additionalProperties": { "type": "boolean" } },
        "anything": {},
        "tree": {
            "type": "object",
            "properties": {
                "title": { "type": "string", "description": "Heading\n\nBody." },
                "children": { "type": "array", "items": cut },
                "parent": cut,
            },
            "required": ["title"],
        },
        "figure": {
            "type": "object",
            "properties": { "label": string },
            "required": ["label"],
            "anyOf": [
                { "type": "object", "properties": { "kind": tag("circle"), "radius": number }, "required": ["kind", "radius"], "description": "Round." },
                { "type": "object", "properties": { "kind": tag("point") }, "required": ["kind"] },
            ],
        },
        "when": { "type": "string", "format": "date-time" },
        "address": { "type": "string", "description": "Format: ip." },
        "wordy": { "type": "string", "enum": ["A", "B"], "description": format!("Which. A: {}\nB: {}", "é".repeat(100), "ü".repeat(100)) },
        "offset": { "type": "integer", "minimum": 0, "default": 0, "description": "Rows to skip." },
    });
    let (served, expected) = (
        schema["properties"].as_object().unwrap(),
        expected.as_object().unwrap(),
    );
    assert!(
        served.keys().eq(expected.keys()),
        "{:?}",
        served.keys().collect::<Vec<_>>()
    );
    for (name, expected) in expected {
        assert_eq!(&served[name], expected, "{name}");
    }
    let required = [
        "text", "type", "pair", "point", "labels", "anything", "tree", "figure", "when", "address",
        "wordy",
    ];
    assert_eq!(schema["required"], json!(required));
    assert_eq!(schema["description"], "Paging.");
}

#[tokio::test]
async fn variant_docs_are_folded_in_until_they_pass_the_cap() {
    let client = client(here!());
    let properties = &served(&client, "guided").await["inputSchema"]["properties"];
    assert_eq!(
        properties["mode"]["description"],
        "The mode. How to match. word: Whole words. regex: A pattern."
    );
    assert_eq!(properties["mode"]["enum"], json!(["any", "word", "regex"]));
    assert_eq!(properties["wordy"]["description"], "Which.");
    let guide = client.guide("guided").await.unwrap().unwrap();
    assert_says(
        &guide,
        &[
            "- `mode`: regex: RE2 syntax.",
            &format!("- `wordy`: A: {}", "é".repeat(100)),
            "B: üü",
        ],
    );
}

#[tokio::test]
async fn stripped_defaults_are_stated_and_still_applied() {
    let client = client(here!().strip_defaults());
    let schema = &served(&client, "plain").await["inputSchema"];
    assert!(!schema.to_string().contains("\"default\""));
    assert_eq!(
        schema["properties"]["limit"]["description"],
        "Most rows. Default: 20."
    );
    assert!(!client.call("guided", json!({})).await.unwrap().is_error());
}
