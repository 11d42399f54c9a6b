//! Every keyword, narrowed and widened, in the styles that schema generators write.

use serde_json::{Value, json};
use toolguide_audit::diff::Class;

use crate::{diff_schemas, lines};

/// One case a line: the old schema of the parameter `p`, the new one, and the one change.
const NARROWED: &str = r#"
{"type":["string","null"]} | {"type":"string"} | null_dropped p
{"anyOf":[{"type":"string"},{"type":"null"}]} | {"type":"string"} | null_dropped p
{"enum":["a",null]} | {"enum":["a"]} | null_dropped p
{"type":["string","boolean","null"]} | {"type":"string"} | type_narrowed p
{"type":"number"} | {"type":"integer"} | type_narrowed p
{} | {"type":"boolean"} | type_narrowed p
{} | {"type":"integer"} | type_narrowed p
true | false | type_narrowed p
{"type":"string"} | {"type":"string","enum":["example","x"]} | enum_narrowed p
{"type":"integer"} | {"const":1} | enum_narrowed p
{"type":"boolean"} | {"const":true} | enum_narrowed p
{"enum":["a","b"]} | {"const":"a"} | enum_narrowed p
{"oneOf":[{"const":"a"},{"const":"b"}]} | {"enum":["a"]} | enum_narrowed p
{"anyOf":[{"enum":["a","b"]},{"type":"null"}]} | {"anyOf":[{"enum":["a"]},{"type":"null"}]} | enum_narrowed p
{"type":"integer","minimum":0} | {"type":"integer","minimum":1} | bound_narrowed p
{"type":"number","minimum":0} | {"type":"number","exclusiveMinimum":0} | bound_narrowed p
{"type":"number","minimum":0} | {"type":"number","minimum":0,"exclusiveMinimum":true} | bound_narrowed p
{"type":"number","maximum":0.002} | {"type":"number","maximum":0.001} | bound_narrowed p
{"type":"integer"} | {"type":"integer","maximum":9007199254740991} | bound_narrowed p
{"type":"integer","minimum":0} | {"type":"integer","minimum":0,"maximum":9223372036854775807} | bound_narrowed p
{"type":"number"} | {"type":"number","maximum":1e300} | bound_narrowed p
{"type":"integer","multipleOf":5,"minimum":98} | {"type":"integer","multipleOf":10,"minimum":98} | bound_narrowed p
{"type":"number"} | {"type":"number","multipleOf":0.01} | bound_narrowed p
{"type":"number","multipleOf":0.1} | {"type":"number","multipleOf":0.5} | bound_narrowed p
{"type":"string"} | {"type":"string","minLength":1} | bound_narrowed p
{"type":"string"} | {"type":"string","maxLength":65536} | bound_narrowed p
{"type":"string","pattern":"^id-[0-9]+$"} | {"type":"string","pattern":"^id-[0-9]+$","maxLength":999} | bound_narrowed p
{"type":"string","format":"uri"} | {"type":"string","format":"uri","maxLength":2083} | bound_narrowed p
{"type":"string"} | {"type":"string","pattern":"^[\\s\\S]{0,40}$"} | pattern_narrowed p
{"type":"string"} | {"type":"string","pattern":"^[^<>]*$"} | pattern_narrowed p
{"type":"string"} | {"type":"string","pattern":"^(?!\\.)(?!.*\\.\\.)[a-z.]+$"} | pattern_narrowed p
{"type":"string"} | {"type":"string","pattern":"^(?!-).*"} | pattern_narrowed p
{"type":"string","pattern":"^[a-z_]+$"} | {"type":"string","pattern":"^[a-z]+$"} | pattern_narrowed p
{"type":"string","format":"uri"} | {"type":"string","format":"uri","pattern":"^https://"} | pattern_narrowed p
{"type":"array"} | {"type":"array","minItems":1} | bound_narrowed p
{"type":"array"} | {"type":"array","maxItems":1000} | bound_narrowed p
{"type":"array","uniqueItems":true,"items":{"type":"string"}} | {"type":"array","uniqueItems":true,"items":{"type":"string"},"maxItems":50} | bound_narrowed p
{"type":"array","items":{"type":"integer"}} | {"type":"array","items":{"type":"integer"},"uniqueItems":true} | constraint_narrowed p
{"type":"array"} | {"type":"array","contains":{"const":1}} | constraint_narrowed p
{"type":"array"} | {"type":"array","items":{"type":"string"}} | type_narrowed p[]
{"items":[{"type":"string"},{"type":"number"}]} | {"prefixItems":[{"type":"string"},{"type":"integer"}]} | type_narrowed p[1]
{"items":[{"type":"string"}]} | {"items":[{"type":"string"}],"additionalItems":false} | type_narrowed p[]
{"type":"object"} | {"type":"object","additionalProperties":false} | additional_properties_closed p
{"additionalProperties":{"type":"number"}} | {"additionalProperties":{"type":"integer"}} | type_narrowed p.*
{"patternProperties":{"^x-":{"type":"number"}}} | {"patternProperties":{"^x-":{"type":"integer"}}} | type_narrowed p.*
{"type":"object"} | {"type":"object","patternProperties":{"^x-":{"type":"integer"}}} | constraint_narrowed p
{"type":"object"} | {"type":"object","unevaluatedProperties":false} | constraint_narrowed p
{"type":"object"} | {"type":"object","propertyNames":{"pattern":"^[a-z]+$"}} | constraint_narrowed p
{"type":"object"} | {"type":"object","minProperties":1} | bound_narrowed p
{"type":"object"} | {"type":"object","maxProperties":20} | bound_narrowed p
{"properties":{"a":{}}} | {"properties":{"a":{}},"required":["a"]} | newly_required p.a
{"type":"object"} | {"type":"object","dependencies":{"a":["b"]}} | constraint_narrowed p
{"type":"object"} | {"type":"object","dependentSchemas":{"a":{"not":{"required":["b"]}}}} | constraint_narrowed p
{"type":"object"} | {"type":"object","anyOf":[{"required":["a"]},{"required":["b"]}]} | constraint_narrowed p
{"anyOf":[{"required":["a"]},{"required":["b"]}],"type":"object"} | {"oneOf":[{"required":["a"]},{"required":["b"]}],"type":"object"} | constraint_narrowed p
{"type":"object"} | {"type":"object","if":{"properties":{"a":{"const":1}},"required":["a"]},"then":{"required":["b"]}} | constraint_narrowed p
{"type":"string"} | {"type":"string","not":{"enum":["root"]}} | constraint_narrowed p
{"type":"string"} | {"allOf":[{"type":"string"},{"maxLength":3}]} | bound_narrowed p
{"anyOf":[{"type":"number"},{"type":"integer"}]} | {"oneOf":[{"type":"number"},{"type":"integer"}]} | constraint_narrowed p
{"oneOf":[{"properties":{"k":{"const":1}},"required":["k"],"type":"object"},{"properties":{"k":{"const":2}},"required":["k"],"type":"object"}]} | {"properties":{"k":{"const":2}},"required":["k"],"type":"object"} | alternative_removed p
{"anyOf":[{"type":"array","items":{"type":"string"}},{"type":"array","items":{"type":"integer"}}]} | {"type":"array","items":{"type":"integer"}} | alternative_removed p
"#;

/// Two spellings a line of the same set of values.
const EQUIVALENT: &str = r#"
{"anyOf":[{"type":"string"},{"type":"null"}]} | {"type":["null","string"]}
{"anyOf":[{"type":"string"},{"type":"integer"}]} | {"oneOf":[{"type":"integer"},{"type":"string"}]}
{"oneOf":[{"const":"a"},{"const":"b"}]} | {"type":"string","enum":["a","b"]}
{"type":"integer","exclusiveMinimum":0} | {"type":"integer","minimum":1}
{"type":"integer","minimum":1,"maximum":3} | {"enum":[1,2,3]}
{"type":"number","multipleOf":1} | {"type":"integer"}
{"enum":["a","bb"]} | {"enum":["a","bb"],"maxLength":2}
{"type":"string"} | {"type":"string","minLength":0,"maximum":3}
{"type":"string","pattern":"^\\d+$"} | {"type":"string","pattern":"^[0-9]+$"}
{"type":"string","pattern":"^a+$"} | {"type":"string","pattern":"^a+$","minLength":1}
{"type":"string"} | {"type":"string","pattern":".*"}
{"type":"string"} | {"type":"string","pattern":"^[\\s\\S]*$"}
{"type":"string","minLength":1} | {"type":"string","minLength":1,"pattern":"[\\s\\S]+"}
{"type":"string"} | {"type":["string"]}
{"const":"a"} | {"enum":["a"]}
{} | true
{"type":"object"} | {"type":"object","required":[]}
{"type":"string"} | {"anyOf":[{"not":{}},{"type":"string"}]}
{"type":"array"} | {"type":"array","items":{},"uniqueItems":false,"minItems":0}
{"type":"object"} | {"type":"object","additionalProperties":true,"propertyNames":{"type":"string"}}
{"type":"object","properties":{"a":{}},"additionalProperties":false} | {"type":"object","properties":{"a":{}},"unevaluatedProperties":false}
{"type":"object","properties":{"a":{},"b":{}}} | {"allOf":[{"type":"object","properties":{"a":{}}},{"properties":{"b":{}}}]}
"#;

/// Required siblings that are hard to satisfy, so that every example has to get past them.
fn arguments(p: &str) -> Value {
    json!({
        "type": "object",
        "properties": {
            "id": {"type": "string", "format": "uuid"},
            "sha": {"type": "string", "pattern": "^[0-9a-f]{40}$"},
            "password": {"type": "string", "pattern": "^(?=.*[A-Z])(?=.*\\d).{8,}$"},
            "data": {"type": "string", "contentEncoding": "base64"},
            "since": {"type": "string", "format": "date-time"},
            "ports": {
                "type": "array", "minItems": 2, "uniqueItems": true,
                "items": {"type": "integer", "minimum": 1024, "multipleOf": 10}
            },
            "p": serde_json::from_str::<Value>(p).unwrap(),
        },
        "required": ["id", "sha", "password", "data", "since", "ports"],
    })
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.trim().lines().map(|line| line.split(" | ").collect())
}

#[test]
fn each_narrowing_breaks_and_comes_with_an_example_that_holds() {
    for row in rows(NARROWED) {
        let (old, new) = (arguments(row[0]), arguments(row[1]));
        let diff = diff_schemas(&old, &new);
        assert_eq!(lines(&diff), [row[2]], "{row:?}");
        let example = diff.changes[0].example.as_ref();
        let example = example.unwrap_or_else(|| panic!("no example for {row:?}"));
        for (schema, is_accepted) in [(old, true), (new, false)] {
            let options = || jsonschema::options().should_validate_formats(true);
            let validator = [jsonschema::Draft::Draft202012, jsonschema::Draft::Draft4]
                .into_iter()
                .find_map(|draft| options().with_draft(draft).build(&schema).ok());
            assert_eq!(validator.unwrap().is_valid(example), is_accepted, "{row:?}");
        }
    }
}

#[test]
fn undoing_a_narrowing_is_compatible() {
    for row in rows(NARROWED) {
        let diff = diff_schemas(&arguments(row[1]), &arguments(row[0]));
        let is_widening = |line: &String| !line.starts_with("schema_rewritten");
        assert_eq!(diff.changes.len(), 1, "{row:?}: {:?}", lines(&diff));
        assert_eq!(
            diff.changes[0].class,
            Class::Compatible,
            "{row:?}: {:?}",
            lines(&diff)
        );
        assert!(lines(&diff).iter().all(is_widening), "{row:?}");
    }
}

#[test]
fn another_spelling_of_the_same_values_is_only_a_rewrite() {
    for row in rows(EQUIVALENT) {
        for (old, new) in [(row[0], row[1]), (row[1], row[0])] {
            let diff = diff_schemas(&arguments(old), &arguments(new));
            assert_eq!(lines(&diff), ["schema_rewritten"], "{old} to {new}");
        }
    }
}

#[test]
fn a_branch_that_narrows_is_harmless_while_another_takes_its_values() {
    let union = |most: u32, other: &str| {
        arguments(&format!(
            r#"{{"anyOf":[{{"type":"string","maxLength":{most}}},{other}]}}"#
        ))
    };
    let covering = r#"{"type":"string","minLength":2}"#;
    assert_eq!(
        lines(&diff_schemas(&union(9, covering), &union(3, covering))),
        ["schema_rewritten p"]
    );

    let partial = r#"{"type":"string","pattern":"^e"}"#;
    let diff = diff_schemas(&union(9, partial), &union(3, partial));
    assert_eq!(lines(&diff), ["bound_narrowed p"]);
    assert!(diff.changes[0].example.is_some());
}

#[test]
fn a_pattern_too_hard_to_search_is_still_failed_by_length() {
    let numbers = ["*", "{0,5}"].map(|digits| format!("^(?!^[-+]*$)[-+]?\\d{digits}$"));
    let names = [1024, 512].map(|most| format!("^.{{1,{most}}}$"));
    for patterns in [numbers, names] {
        let [old, new] = patterns.map(|pattern| json!({"type": "string", "pattern": pattern}));
        let diff = diff_schemas(&arguments(&old.to_string()), &arguments(&new.to_string()));
        assert_eq!(lines(&diff), ["pattern_narrowed p"]);
        assert!(diff.changes[0].example.is_some());
    }
}

#[test]
fn an_optional_parameter_breaks_only_a_map_that_promised_to_take_its_name() {
    let new = arguments(r#"{"type":"object","properties":{"a":{"type":"integer"}}}"#);
    let silent = arguments(r#"{"type":"object"}"#);
    assert_eq!(lines(&diff_schemas(&silent, &new)), ["parameter_added p.a"]);
    let map = arguments(r#"{"type":"object","additionalProperties":true}"#);
    let expected = ["constraint_narrowed p.a", "parameter_added p.a"];
    assert_eq!(lines(&diff_schemas(&map, &new)), expected);
}

#[test]
fn order_and_inlining_are_not_changes() {
    let old = json!({
        "properties": {
            "a": {"$ref": "#/definitions/a%20b", "description": "Mine."},
            "b": {"type": ["string", "null"], "default": 1.0},
        },
        "required": ["a", "b"],
        "definitions": {"a b": {"enum": [1, 2], "description": "Shared."}},
    });
    let new = json!({
        "required": ["b", "a"],
        "properties": {
            "b": {"default": 1, "type": ["null", "string"]},
            "a": {"description": "Mine.", "enum": [2, 1]},
        },
    });
    assert_eq!(diff_schemas(&old, &new).changes, []);
    assert_eq!(diff_schemas(&new, &old).changes, []);
}

#[test]
fn a_shared_definition_is_reported_at_each_field_that_uses_it() {
    let version = |levels: Value| {
        let level = json!({"$ref": "#/$defs/Level"});
        let optional = json!({"anyOf": [level, {"type": "null"}], "default": null});
        let properties = json!({"min": optional, "all": {"type": "array", "items": level}});
        json!({"properties": properties, "$defs": {"Level": {"enum": levels}}})
    };
    let diff = diff_schemas(&version(json!(["low", "high"])), &version(json!(["high"])));
    assert_eq!(lines(&diff), ["enum_narrowed min", "enum_narrowed all[]"]);
    assert_eq!(diff.changes[1].example, Some(json!({"all": ["low"]})));
}

#[test]
fn branches_are_matched_by_their_tags_whatever_their_order() {
    let branch = |kind: &str, size: Value| {
        let properties = json!({"kind": {"const": kind}, "size": size});
        json!({"type": "object", "properties": properties, "required": ["kind"]})
    };
    let (any, small) = (
        json!({"type": "integer"}),
        json!({"type": "integer", "maximum": 9}),
    );
    let old = json!({"oneOf": [branch("a", any.clone()), branch("b", any.clone())]});
    let new = json!({"oneOf": [branch("c", any.clone()), branch("b", small), branch("a", any)]});
    let diff = diff_schemas(&old, &new);
    assert_eq!(lines(&diff), ["bound_narrowed size", "alternative_added"]);
    assert_eq!(
        diff.changes[0].example,
        Some(json!({"kind": "b", "size": 10}))
    );
}

#[test]
fn a_removed_parameter_has_an_example_only_where_it_is_refused() {
    for (is_open, example) in [(true, None), (false, Some(json!({"a": 1})))] {
        let old = json!({"properties": {"a": {"const": 1}}, "additionalProperties": is_open});
        let diff = diff_schemas(
            &old,
            &json!({"properties": {}, "additionalProperties": is_open}),
        );
        assert_eq!(lines(&diff), ["parameter_removed a"]);
        assert_eq!(diff.changes[0].example, example);
    }
}

#[test]
fn a_remote_reference_is_not_followed_and_hides_nothing() {
    let version = |uri: &str, most: u32| {
        let properties = json!({"a": {"$ref": uri}, "n": {"maximum": most}});
        json!({"properties": properties, "required": ["a"]})
    };
    let diff = diff_schemas(&version("other.json#/a", 9), &version("other.json#/b", 5));
    assert_eq!(lines(&diff), ["bound_narrowed n", "unclassified a"]);
    assert_eq!(diff.changes[0].example, None);
}

#[test]
fn a_malformed_keyword_does_not_stop_the_proof() {
    let version = |most: u32| {
        let properties = json!({"a": {"type": "any", "required": true}, "n": {"maximum": most}});
        json!({"properties": properties, "required": null})
    };
    let diff = diff_schemas(&version(9), &version(5));
    assert_eq!(diff.changes[0].example, Some(json!({"n": 6})));
}

#[test]
fn notes_on_a_parameter_are_warnings() {
    let old = arguments(r#"{"description":"Rows.","default":1,"odd":true}"#);
    let new = arguments(r#"{"description":"Pages.","default":2,"format":"int32","title":"P"}"#);
    let expected = [
        "default_changed p",
        "parameter_description_changed p",
        "format_changed p",
        "unclassified p",
        "annotation_changed p",
    ];
    assert_eq!(lines(&diff_schemas(&old, &new)), expected);
}

#[test]
fn a_dropped_null_hides_no_other_break() {
    let old = arguments(r#"{"type":["number","null"]}"#);
    let new = arguments(r#"{"type":"integer"}"#);
    assert_eq!(
        lines(&diff_schemas(&old, &new)),
        ["null_dropped p", "type_narrowed p"]
    );

    let node = |kind: Value| {
        let next = json!({"$ref": "#/$defs/node"});
        let node = json!({"type": kind, "properties": {"all": {"type": "array", "items": next}}});
        json!({"properties": {"p": next, "q": next}, "required": ["q"], "$defs": {"node": node}})
    };
    let found = lines(&diff_schemas(
        &node(json!(["object", "null"])),
        &node(json!("object")),
    ));
    assert_eq!(found[..2], ["null_dropped p", "type_narrowed p.all[]"]);
    assert!(found.contains(&"type_narrowed q".into()), "{found:?}");
}

#[test]
fn another_way_to_say_optional_is_no_warning() {
    for (old, new) in [
        (
            r#"{"type":"string","default":null}"#,
            r#"{"type":"string"}"#,
        ),
        (
            r#"{"type":"string","nullable":true}"#,
            r#"{"type":["string","null"]}"#,
        ),
        (r#"{"enum":[1],"nullable":true}"#, r#"{"enum":[1,null]}"#),
        (
            r#"{"allOf":[{"type":"string"}],"nullable":true}"#,
            r#"{"type":["string","null"]}"#,
        ),
    ] {
        let found = lines(&diff_schemas(&arguments(old), &arguments(new)));
        assert!(
            found.iter().all(|it| it.starts_with("schema_rewritten")),
            "{old}: {found:?}"
        );
    }
    let old = arguments(r#"{"type":"string","nullable":true}"#);
    let new = arguments(r#"{"type":"string"}"#);
    assert_eq!(lines(&diff_schemas(&old, &new)), ["null_dropped p"]);
}

#[test]
fn a_reference_to_a_missing_definition_says_so() {
    let diff = diff_schemas(&arguments("{}"), &arguments(r##"{"$ref":"#/$defs/Gone"}"##));
    assert!(diff.changes[0].message.contains("no such definition"));
}
