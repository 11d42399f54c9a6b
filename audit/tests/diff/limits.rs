//! Schemas built to make a comparison loop, multiply or overflow.

use serde_json::{Map, Value, json};

use crate::{diff_schemas, lines};

/// `levels` definitions, each made by `link` from a reference to the next, and then `last`.
fn chain(levels: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let reference = |level: usize| json!({"$ref": format!("#/$defs/{level}")});
    let links = (0..levels).map(|level| (level.to_string(), link(reference(level + 1))));
    let definitions: Map<_, _> = links.chain([(levels.to_string(), last)]).collect();
    json!({"properties": {"p": reference(0)}, "$defs": definitions})
}

fn narrowed_chain(levels: usize, link: impl Fn(Value) -> Value) -> toolguide_audit::diff::Diff {
    let [old, new] = [9, 5].map(|most| json!({"type": "integer", "maximum": most}));
    diff_schemas(&chain(levels, &link, old), &chain(levels, &link, new))
}

#[test]
fn a_recursive_schema_is_reported_once() {
    let tree = |most: u32| {
        let next = json!({"anyOf": [{"$ref": "#"}, {"type": "null"}]});
        let children = json!({"type": "array", "items": {"$ref": "#"}});
        let properties = json!({"children": children, "next": next, "size": {"maximum": most}});
        json!({"type": "object", "properties": properties})
    };
    let diff = diff_schemas(&tree(9), &tree(5));
    assert_eq!(lines(&diff), ["bound_narrowed size"]);
}

#[test]
fn references_that_multiply_stay_bounded() {
    let diff = narrowed_chain(40, |next| json!({"properties": {"l": next, "r": next}}));
    assert_eq!((diff.summary.breaking, diff.summary.warnings), (16, 0));
    assert!(diff.changes.iter().all(|change| change.example.is_some()));

    let diff = narrowed_chain(40, |next| json!({"allOf": [next, next]}));
    assert_eq!(lines(&diff), ["bound_narrowed p"]);
}

#[test]
fn what_is_too_large_to_compare_is_never_called_compatible() {
    let both = |next: Value| json!({"properties": {"l": next, "r": next}, "required": ["l", "r"]});
    let diffs = [
        narrowed_chain(40, |next| json!({"anyOf": [next, next]})),
        narrowed_chain(40, both),
        narrowed_chain(30, |next| json!({"oneOf": [next, {"items": next}]})),
        narrowed_chain(100, |next| next),
        narrowed_chain(150, |next| json!({"items": next})),
        narrowed_chain(5_000, |next| json!({"items": next})),
    ];
    for diff in diffs {
        assert!(diff.summary.breaking + diff.summary.warnings > 0);
    }
}

#[test]
fn a_reference_to_itself_ends() {
    let version = |most: u32| {
        let properties = json!({"a": {"$ref": "#/properties/a"}, "n": {"maximum": most}});
        json!({"properties": properties})
    };
    assert_eq!(
        lines(&diff_schemas(&version(9), &version(5))),
        ["bound_narrowed n"]
    );
    let mut plain = version(9);
    plain["properties"]["a"] = json!({"type": "string"});
    assert_eq!(
        lines(&diff_schemas(&version(9), &plain)),
        ["type_narrowed a"]
    );
}

#[test]
fn a_narrowing_whose_example_would_be_huge_is_reported_without_one() {
    for (kind, keyword) in [("string", "maxLength"), ("array", "maxItems")] {
        let old = json!({"properties": {"p": {"type": kind}}});
        let new = json!({"properties": {"p": {"type": kind, keyword: 4_000_000_000u64}}});
        let diff = diff_schemas(&old, &new);
        assert_eq!(lines(&diff), ["bound_narrowed p"]);
        assert_eq!(diff.changes[0].example, None);
    }
}
