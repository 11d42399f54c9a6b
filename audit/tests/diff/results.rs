//! Output schemas: what a result may newly hold is a warning, and what it newly promises is not.

use serde_json::{Value, json};

use crate::{diff, diff_results, lines};

/// The kinds of the changes to one member of a result.
fn kinds(old: Value, new: Value) -> Vec<&'static str> {
    let [old, new] = [old, new].map(|member| json!({"properties": {"a": member}}));
    let changes = diff_results(&old, &new).changes;
    changes.iter().map(|change| change.kind.id()).collect()
}

#[test]
fn an_output_schema_never_breaks_and_withdrawals_stand_apart() {
    let rows = |row| json!({"properties": {"rows": {"type": "array", "items": row}}});
    let old = json!({"properties": {"a": {}, "b": {}, "c": {}}, "required": ["a", "b"]});
    let new = json!({"properties": {"b": {}, "c": {"type": "string"}, "d": {}}});
    let diff = diff_results(&rows(old), &rows(new));
    let expected = [
        "output_guarantee_withdrawn outputSchema.rows[].a",
        "output_guarantee_withdrawn outputSchema.rows[].b",
        "output_narrowed outputSchema.rows[].c",
        "output_narrowed outputSchema.rows[].d",
    ];
    assert_eq!(lines(&diff), expected);
    assert_eq!(diff.summary.warnings, 2);
}

#[test]
fn a_rewrite_that_allows_the_same_values_is_no_warning() {
    let range = |low, high| json!({"type": "integer", "minimum": low, "maximum": high});
    for (old, new) in [
        (
            json!({"type": ["string", "null"]}),
            json!({"anyOf": [{"type": "string"}, {"type": "null"}]}),
        ),
        (json!({"title": "Id"}), json!({})),
        (json!({"default": 0}), json!({})),
        (json!({"format": "uint64"}), json!({})),
        (json!({}), json!({"description": "The id."})),
        (
            json!({"anyOf": [range(0, 5), range(3, 9)]}),
            json!({"anyOf": [range(0, 7), range(3, 9)]}),
        ),
    ] {
        assert_eq!(kinds(old.clone(), new), ["schema_rewritten"], "{old}");
    }
}

#[test]
fn moving_a_type_to_its_definitions_is_no_change() {
    let user = json!({"type": "object", "properties": {"id": {"type": "integer"}}});
    let inline = json!({"properties": {"from": user, "to": user}});
    let shared = json!({"$ref": "#/$defs/User"});
    let defined = json!({"properties": {"from": shared, "to": shared}, "$defs": {"User": user}});
    assert_eq!(diff_results(&inline, &defined).changes, []);
}

#[test]
fn a_result_that_may_hold_or_mean_something_else_is_one_warning() {
    for (old, new) in [
        (json!({"type": "string"}), json!({"type": "integer"})),
        (
            json!({"type": "string"}),
            json!({"type": ["string", "null"]}),
        ),
        (json!({"enum": ["a"]}), json!({"enum": ["a", "b"]})),
        (json!({"pattern": "^a"}), json!({"pattern": "^b"})),
        (json!({"multipleOf": 2}), json!({"multipleOf": 3})),
        (json!({"format": "date-time"}), json!({})),
        (json!({"format": "int32"}), json!({"format": "int64"})),
        (json!({"default": 0}), json!({"default": 1})),
        (
            json!({"description": "Seconds."}),
            json!({"description": "Days."}),
        ),
        (json!({"description": "Seconds."}), json!({})),
    ] {
        assert_eq!(kinds(old.clone(), new), ["output_schema_changed"], "{old}");
    }
    let emptied = kinds(json!({"type": ["array", "null"]}), json!({"type": "null"}));
    assert_eq!(emptied, ["output_guarantee_withdrawn"]);
}

#[test]
fn a_new_member_is_a_warning_only_where_the_old_schema_refused_it() {
    for (others, kind) in [
        (json!(true), "output_narrowed"),
        (json!({"type": "object"}), "output_narrowed"),
        (json!({"type": "integer"}), "output_schema_changed"),
        (json!(false), "output_schema_changed"),
    ] {
        let old = json!({"type": "object", "properties": {}, "additionalProperties": others});
        let mut new = old.clone();
        new["properties"]["_partial"] = json!({"type": "object"});
        let expected = format!("{kind} outputSchema._partial");
        assert_eq!(lines(&diff_results(&old, &new)), [expected]);
    }
}

#[test]
fn a_schema_that_goes_is_withdrawn_and_one_that_comes_is_a_promise() {
    let without = || json!([{"name": "t"}]);
    let with = || json!([{"name": "t", "outputSchema": {"type": "object"}}]);
    let (gone, new) = (diff(with(), without()), diff(without(), with()));
    assert_eq!(lines(&gone), ["output_guarantee_withdrawn outputSchema"]);
    assert_eq!(lines(&new), ["output_narrowed outputSchema"]);
}
