//! What would make a client drop a tool, or the whole list, is not served.

use std::collections::BTreeMap;

use fastrand::Rng;
use jsonschema::Draft;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolguide::mcp_tool;

use crate::sample::validator;
use crate::{assert_says, client, served};

/// Each pattern, and what is served for it.
const PATTERNS: &[(&str, Option<&str>)] = &[
    (r"^[a-c_-]{1,3}?\d*\.\S$", Some(r"^[a-c_-]{1,3}?\d*\.\S$")),
    (r"\Aa\-\_\@[\-\#]*\z", Some(r"^a-_@[\-#]*$")),
    (r"^(?P<x>a)(?<y>b)?(?:c|.)$", Some(r"^(a)(b)?(?:c|.)$")),
    (
        r"^\x{61}\x62?\u{1F980}?[]a]}?$",
        Some(r"^\u0061\x62?🦀?[\]a]\}?$"),
    ),
    (r"^[^\S][\s\S]?$", Some(r"^[^\S][\s\S]?$")),
    (r"(?i)^[a-f]+$", None),
    (r"^(?s:.)$", None),
    (r"^[[:alpha:]]+$", None),
    (r"\<a\>", None),
    (r"\b{start}a", None),
    (r"^a**$", None),
    (r"^a{1, 2}$", None),
    (r"^[--a]$", None),
];

/// Has a parameter for each pattern.
#[mcp_tool(input_schema = json!({
    "type": "object",
    "properties": Value::from_iter(PATTERNS.iter().enumerate().map(|(at, (pattern, _))| {
        (format!("p{at}"), json!({ "type": "string", "pattern": pattern }))
    })),
}))]
async fn patterns(#[arg(flatten)] _all: BTreeMap<String, String>) {}

#[derive(Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
struct Hex(#[schemars(regex(pattern = "(?i)^[a-f]+$"))] String);

/// Takes a pattern with a flag.
#[mcp_tool]
fn derived(_hex: Option<Hex>, _by_hex: Option<BTreeMap<Hex, bool>>) {}

#[tokio::test]
async fn a_served_pattern_means_to_a_validator_what_is_enforced() {
    let client = client(here!());
    let schema = &served(&client, "patterns").await["inputSchema"];
    let mut rng = Rng::with_seed(3);
    for (at, (source, portable)) in PATTERNS.iter().enumerate() {
        let name = format!("p{at}");
        let property = &schema["properties"][&name];
        assert_eq!(property["pattern"].as_str(), *portable, "{source}");
        if portable.is_none() {
            assert_says(property["description"].as_str().unwrap(), &[source]);
            continue;
        }
        let validator = validator(property, Draft::Draft202012);
        let mut matched = 0;
        for _ in 0..1_500 {
            let pieces = [
                "a", "a", "b", "a-_@", "-", ".", "]", "}", " ", "\u{a0}", "🦀",
            ];
            let text: String = (0..rng.u8(1..4))
                .filter_map(|_| rng.choice(pieces))
                .collect();
            let runs = !client
                .call("patterns", json!({ &name: text }))
                .await
                .unwrap()
                .is_error();
            assert_eq!(
                runs,
                validator.is_valid(&json!(text)),
                "{source} on {text:?}"
            );
            matched += usize::from(runs);
        }
        assert!(matched > 0, "{source}");
    }
}

#[tokio::test]
async fn a_pattern_that_only_rust_reads_is_enforced_and_described() {
    let client = client(here!());
    let expected = json!({
        "_hex": { "type": "string", "description": "It must match the Rust regex `(?i)^[a-f]+$`." },
        "_by_hex": {
            "type": "object",
            "properties": {},
            "additionalProperties": { "type": "boolean" },
            "description": "Keys must match the Rust regex `(?i)^[a-f]+$`.",
        },
    });
    assert_eq!(
        served(&client, "derived").await["inputSchema"]["properties"],
        expected
    );
    for (text, runs) in [("aF", true), ("g", false)] {
        for arguments in [
            json!({ "_hex": text }),
            json!({ "_by_hex": { text: true } }),
        ] {
            assert_eq!(
                !client.call("derived", arguments).await.unwrap().is_error(),
                runs
            );
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Placed {
    #[schemars(extend("x-mcp-header" = "Region"))]
    #[serde(alias = "zone")]
    _region: Option<String>,
}

/// Has a header inside a parameter.
#[mcp_tool]
fn nested_header(_place: Placed) {}

/// Has a header with an alias.
#[mcp_tool(lenient)]
fn lenient_header(#[arg(flatten)] _place: Placed) {}

#[tokio::test]
async fn no_spelling_gets_past_the_check_of_a_header() {
    let client = client(here!());
    for (tool, arguments, runs) in [
        (
            "nested_header",
            json!({ "_place": { "_region": "eu" } }),
            true,
        ),
        (
            "nested_header",
            json!({ "_place": r#"{"_region":"eu"}"# }),
            false,
        ),
        ("lenient_header", json!({ "_region": "eu" }), true),
        ("lenient_header", json!({ "zone": "eu" }), false),
    ] {
        let reply = client.call(tool, arguments).await.unwrap();
        assert_eq!(
            reply.text().contains("also an HTTP header"),
            !runs,
            "{}",
            reply.text()
        );
        assert_eq!(reply.is_error(), !runs);
    }
}
