//! An object that is split into alternatives, and alternatives that are merged into one object.

use serde_json::{Value, json};

use crate::{diff_schemas, lines};

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn closed(mut object: Value) -> Value {
    object["additionalProperties"] = false.into();
    object
}

fn any_of<const N: usize>(branches: [Value; N]) -> Value {
    json!({"anyOf": branches.to_vec()})
}

/// Asserts the changes to a parameter `p`, nullable or not, and that each break has its example.
#[track_caller]
fn assert_changes(old: &Value, new: &Value, expected: &[&str]) {
    let nullable = |p| any_of([p, json!({"type": "null"})]);
    for wrap in [|p| p, nullable] {
        let [old, new] = [old, new].map(|p| object(json!({"p": wrap(p.clone())}), &[]));
        let diff = diff_schemas(&old, &new);
        assert_eq!(lines(&diff), expected, "{old} to {new}");
        for change in &diff.changes {
            let is_narrowing = change.kind.to_string().ends_with("narrowed");
            assert!(!is_narrowing || change.example.is_some(), "{change:?}");
        }
    }
}

#[test]
fn an_example_may_mix_what_two_alternatives_take() {
    let only = |name: &str| closed(object(json!({name: {"type": "string"}}), &[]));
    let both = closed(object(
        json!({"a": {"type": "string"}, "b": {"type": "string"}}),
        &[],
    ));
    assert_changes(
        &both,
        &any_of([only("a"), only("b")]),
        &["constraint_narrowed p.b"],
    );
    let diff = diff_schemas(&any_of([only("a"), both]), &only("a"));
    assert_eq!(diff.changes[0].example, Some(json!({"b": "example"})));

    let list = |types: Value| json!({"type": "array", "items": {"type": types}});
    let old = list(json!(["string", "boolean"]));
    let new = any_of([list(json!("string")), list(json!("boolean"))]);
    assert_changes(&old, &new, &["type_narrowed p[]"]);
}

#[test]
fn a_member_that_moves_to_another_alternative_is_not_removed() {
    let (a, b) = (json!({"type": "string"}), json!({"default": 1}));
    let flat = object(json!({"a": a, "b": b}), &[]);
    let parts = [object(json!({"a": a}), &[]), object(json!({"b": b}), &[])];
    let expected = ["constraint_widened p.b", "alternative_added p"];
    assert_changes(&flat, &any_of(parts), &expected);
}

#[test]
fn a_member_is_removed_even_if_an_unrelated_alternative_has_its_name() {
    let old = object(json!({"id": {}, "note": {}}), &["id"]);
    let other = object(json!({"url": {}, "note": {}}), &["url"]);
    let new = any_of([object(json!({"id": {}}), &["id"]), other]);
    let expected = ["parameter_removed p.note", "alternative_added p"];
    assert_changes(&old, &new, &expected);
}

#[test]
fn an_object_that_is_split_by_a_tag_is_compared_with_each_part() {
    let part = |kinds: &[&str], most: u32| {
        let properties = json!({"kind": {"enum": kinds}, "n": {"maximum": most}});
        object(properties, &["kind"])
    };
    let new = any_of([part(&["a", "b"], 9), part(&["c"], 5)]);
    assert_changes(&part(&["a", "b", "c"], 9), &new, &["bound_narrowed p.n"]);
    let expected = ["alternative_removed p"];
    assert_changes(
        &part(&["a", "c", "d"], 5),
        &any_of([part(&["a"], 5), part(&["c"], 5)]),
        &expected,
    );
}

#[test]
fn merging_alternatives_into_one_object_adds_optional_parameters() {
    let (id, name) = (json!({"type": "integer"}), json!({"type": "string"}));
    let old = any_of([
        object(json!({"id": id}), &["id"]),
        object(json!({"name": name}), &["name"]),
    ]);
    let flat = |id: Value| object(json!({"id": id, "name": name}), &[]);
    let breaks = |new: Value| {
        let found = lines(&diff_schemas(&old, &new)).into_iter();
        let is_widening =
            |line: &String| line.starts_with("parameter_added") || line.starts_with("no_longer");
        found.filter(|line| !is_widening(line)).collect::<Vec<_>>()
    };
    assert_eq!(breaks(flat(id)), [""; 0]);
    let bounded = json!({"type": "integer", "minimum": 1});
    assert_eq!(breaks(flat(bounded)), ["bound_narrowed id"]);
}

#[test]
fn the_last_of_many_alternatives_has_its_example_too() {
    let union = |count: u32| {
        let branch = |kind| {
            let text = json!({"type": "string"});
            let properties = json!({"a": text, "b": text, "c": text, "kind": {"const": kind}});
            closed(object(properties, &["kind"]))
        };
        json!({"oneOf": Vec::from_iter((0..count).map(branch))})
    };
    for count in [3, 6, 40] {
        let diff = diff_schemas(&union(count + 1), &union(count));
        assert_eq!(lines(&diff), ["alternative_removed"]);
        assert_eq!(diff.changes[0].example, Some(json!({"kind": count})));
    }
}

#[test]
fn a_tag_that_may_be_left_out_divides_an_object_too() {
    let part = |properties| closed(object(properties, &[]));
    let old = part(json!({"kind": {"enum": ["a", "b"]}, "a": {}, "b": {}}));
    let new = ["a", "b"].map(|kind| part(json!({"kind": {"enum": [kind]}, kind: {}})));
    let expected = ["constraint_narrowed p.b", "constraint_narrowed p.a"];
    assert_changes(&old, &any_of(new), &expected);
}
