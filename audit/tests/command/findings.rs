//! Each rule fires on what it is about, and on nothing else.

use serde_json::{Value, json};
use toolguide_audit::audit::{self, Finding, Rule};
use toolguide_audit::{Manifest, no_progress};

fn findings(manifest: Value) -> Vec<Finding> {
    audit::run(
        &Manifest::from_value(manifest).unwrap(),
        &Default::default(),
        &no_progress,
    )
    .findings
}

fn ids(manifest: Value) -> String {
    findings(manifest)
        .iter()
        .map(|finding| finding.rule.id())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A clean tool, with one member replaced.
fn tool(key: &str, value: impl Into<Value>) -> Value {
    let mut tool = json!({"name": "t", "description": "Does.", "inputSchema": {"type": "object", "properties": {}}});
    tool[key] = value.into();
    tool
}

fn root(key: &str, value: Value) -> Value {
    let mut tool = tool("title", "T");
    tool["inputSchema"][key] = value;
    json!([tool])
}

fn param(schema: Value) -> Value {
    root("properties", json!({"p": schema}))
}

fn returns(field: Value) -> Value {
    json!([tool(
        "outputSchema",
        json!({"type": "object", "properties": {"f": field}})
    )])
}

fn says(description: &str) -> Value {
    json!([tool("description", description)])
}

fn named(name: &str) -> Value {
    tool("name", name)
}

fn many(count: usize) -> Value {
    (0..count).map(|n| named(&format!("t{n}"))).collect()
}

#[test]
fn every_rule_fires_on_its_case_and_is_in_the_manual() {
    let shared = tool("description", "Times are in UTC, whatever the host's zone.");
    let mut other = shared.clone();
    other["name"] = "u".into();
    let cases = [
        (
            "unknown-schema-key",
            json!([tool("returns", json!({"type": "object"}))]),
        ),
        ("input-schema", root("type", json!("string"))),
        ("invalid-member", root("properties", json!([]))),
        ("invalid-member", json!({"tools": [], "nextCursor": null})),
        (
            "invalid-output-schema",
            returns(json!({"$ref": "#/$defs/gone"})),
        ),
        ("pattern", returns(json!({"pattern": "(?i)^[a-f]+$"}))),
        (
            "pattern",
            param(json!({"type": "string", "pattern": r"^\p{L}+$"})),
        ),
        (
            "header-param",
            param(json!({"type": "number", "x-mcp-header": "Ratio"})),
        ),
        ("duplicate-name", json!([named("a"), named("A")])),
        (
            "shared-name",
            json!({"one": [named("a")], "two": [named("a")]}),
        ),
        ("tool-name", json!([named("a.b")])),
        (
            "long-name",
            json!({"s".repeat(30): [named(&"n".repeat(30))]}),
        ),
        (
            "param-name",
            root("properties", json!({"$top": {"type": "string"}})),
        ),
        ("too-many-tools", many(101)),
        (
            "root-combinator",
            root("anyOf", json!([{"required": ["a"]}])),
        ),
        ("boolean-schema", param(json!(true))),
        (
            "output-schema",
            json!([tool("outputSchema", json!({"type": "array"}))]),
        ),
        (
            "object-without-properties",
            param(json!({"type": "object"})),
        ),
        ("array-without-items", param(json!({"type": "array"}))),
        ("type-array", param(json!({"type": ["string", "null"]}))),
        ("union", param(json!({"oneOf": [{"type": "string"}]}))),
        ("ref", param(json!({"$ref": "#"}))),
        ("untyped-param", param(json!({}))),
        (
            "non-string-enum",
            param(json!({"type": "integer", "enum": [1]})),
        ),
        (
            "additional-properties",
            root("additionalProperties", json!(true)),
        ),
        (
            "additional-properties closed-arguments",
            root("additionalProperties", json!(false)),
        ),
        (
            "schema-dialect",
            root(
                "$schema",
                json!("https://json-schema.org/draft/2020-12/schema"),
            ),
        ),
        (
            "unknown-format",
            param(json!({"type": "integer", "format": "uint64"})),
        ),
        ("large-schema", root("title", json!("x".repeat(5_000)))),
        ("description-cut long-head", says(&"x".repeat(2_049))),
        ("marker", says("Head. <<GUIDE>> Guide.")),
        (
            "marker",
            param(json!({"type": "string", "description": "a << guide >> b"})),
        ),
        ("marker", json!({"tools": [], "instructions": "<GUIDE>"})),
        ("long-head", says(&"é".repeat(1_001))),
        (
            "long-param",
            param(json!({"type": "string", "description": "é".repeat(201)})),
        ),
        ("issue-number", says("Skips idle sessions (#1074).")),
        ("issue-number", says("Skips idle sessions; see issue 7.")),
        ("change-notice", says("As of v2.1, skips idle sessions.")),
        ("change-notice", says("It now returns bytes.")),
        ("repeated-sentence", json!([shared, other])),
    ];
    for rule in Rule::ALL {
        assert!(
            cases
                .iter()
                .any(|(ids, _)| ids.split(' ').any(|id| id == rule.id())),
            "{rule:?}"
        );
    }
    for (expected, manifest) in cases {
        assert_eq!(ids(manifest), expected);
    }
    // The manual is not in the published package.
    if let Ok(manual) =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/audit.md"))
    {
        for rule in Rule::ALL {
            let row = format!(
                "| `{}` | {} | {} |",
                rule.id(),
                rule.problem(),
                rule.clients().join(", ")
            );
            assert!(manual.contains(&row), "docs/audit.md lacks: {row}");
        }
    }
}

#[test]
fn look_alikes_and_values_at_a_cap_are_not_findings() {
    let clean = [
        many(100),
        param(json!({"type": "string", "x-mcp-header": "Region", "pattern": r"^(?<!x)[(?<a]\\p$"})),
        param(json!({"type": "string", "pattern": "a|".repeat(2_000)})),
        returns(json!({"$ref": "#", "default": {"pattern": "(", "enum": []}})),
        json!([named("get_tool_guide")]),
        says(&"é".repeat(1_000)),
        says("Takes a Vec<Vec<Guide>> or <guide>, in C#, with colour #123456, ranked #1."),
        says("Finds an issue by number, e.g. #123. Lists files that are no longer tracked."),
        says("Returns rows previously saved, or changed since 2024."),
        param(json!({"type": "string", "description": "é".repeat(200), "format": "date-time"})),
        param(json!({"type": "string", "default": {"type": ["a"], "$ref": "x"}})),
        root(
            "properties",
            json!({"type": {"type": "string"}, "anyOf": {"type": "string"}, "format": {"type": "string"}}),
        ),
        root("if", json!({"properties": {"a": {"const": 1}}})),
        json!([tool(
            "outputSchema",
            json!({"type": "object", "properties": {"a": {"type": ["number", "null"]}}})
        )]),
    ];
    for manifest in clean {
        assert_eq!(ids(manifest.clone()), "", "{manifest}");
    }
}

#[test]
fn a_finding_has_a_place_the_clients_and_a_fix() {
    let found = &findings(param(json!({"type": "array", "items": {"type": "array"}})))[0];
    assert_eq!(
        (&*found.tool, &*found.field),
        ("t", "inputSchema.properties.p.items")
    );
    assert_eq!(found.clients, ["Gemini", "VS Code"]);
    assert!(found.fix.contains("`items`"));
    assert_eq!(findings(many(128))[0].clients, ["Antigravity"]);
    assert_eq!(findings(many(129))[0].clients, ["Antigravity", "VS Code"]);
}

#[test]
fn a_rejected_member_names_only_the_clients_that_reject_it() {
    let found = |key, value| {
        let found = findings(json!([tool(key, value)])).remove(0);
        (found.field, found.clients.join(", "))
    };
    let typescript = "TypeScript SDK 1.x, TypeScript SDK 2.x";
    assert_eq!(
        found("title", Value::Null),
        ("title".into(), typescript.into())
    );
    assert_eq!(
        found("icons", json!([{"src": "a", "sizes": "48x48"}])),
        ("icons[0].sizes".into(), format!("{typescript}, Python SDK"))
    );
}

#[test]
fn a_rules_heading_names_the_clients_of_all_its_findings() {
    let mut both = tool("title", Value::Null);
    both["description"] = 1.into();
    crate::support::pipe(json!([both]).to_string(), "audit -")
        .says("invalid-member ×2 (TypeScript SDK 1.x, TypeScript SDK 2.x, Python SDK)");
}

#[test]
fn a_repeated_sentence_states_the_tokens_that_one_copy_would_save() {
    let sentence = "An empty answer proves nothing at all.";
    let mut tools = many(3);
    tools[0]["description"] = format!("One. {sentence} {sentence}").into();
    tools[1]["description"] = format!("{sentence} Two.").into();
    tools[2]["description"] = sentence.replace(' ', "\n  ").into();
    let found = findings(tools);
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].tokens_saved, Some(16));
    assert!(
        found[0]
            .message
            .starts_with(&format!("3 tools say \"{sentence}\""))
    );
}
