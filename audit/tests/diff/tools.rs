//! Whole tools: added, removed, renamed, redefined, and their results.

use serde_json::{Value, json};
use toolguide_audit::diff::Diff;

use crate::{diff, lines, manifest};

fn tool(name: &str, parameter: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {parameter: {}}}})
}

#[test]
fn a_rename_gets_a_hint_and_still_breaks() {
    let old = json!([tool("get_user", "id"), tool("get_team", "id")]);
    let new = json!([
        tool("get_user_profile", "id"),
        tool("get_team_profile", "slug")
    ]);
    let diff = diff(old, new);
    assert_eq!((diff.summary.breaking, diff.summary.compatible), (2, 2));
    let hints = json!([{"from": "get_user", "to": "get_user_profile", "score": 2.0 / 3.0}]);
    assert_eq!(json!(diff.rename_hints), hints);
}

#[test]
fn a_tool_missing_from_one_page_is_not_called_removed_or_added() {
    let page = || json!({"tools": [tool("a", "x")], "nextCursor": "2"});
    let whole = || json!([tool("a", "x"), tool("b", "x")]);
    for diff in [diff(whole(), page()), diff(page(), whole())] {
        assert_eq!(diff.changes, []);
        assert!(diff.notes[0].contains("one page"));
    }
}

#[test]
fn tools_of_several_servers_are_matched_within_each() {
    let old = json!({"one": [tool("find", "a")], "two": [tool("find", "b")]});
    let new = json!({"two": [tool("find", "b")], "one": [tool("find", "c")]});
    let places: Vec<_> = diff(old, new).changes.iter().map(|c| c.place()).collect();
    assert_eq!(places, ["one/find.a", "one/find.c"]);
}

#[test]
fn a_description_that_changes_alone_is_a_silent_redefinition() {
    let version = |text: &str, parameter| {
        let mut tool = tool("t", parameter);
        tool["description"] = text.into();
        json!([tool])
    };
    let alone = diff(version("Reads.", "a"), version("Deletes.", "a"));
    assert_eq!(lines(&alone), ["silent_redefinition description"]);
    assert!(!alone.fails());
    let with_schema = diff(version("Reads.", "a"), version("Deletes.", "b"));
    assert!(lines(&with_schema).contains(&"description_changed description".into()));
}

#[test]
fn no_other_member_changes_silently() {
    let old = json!({"tools": [{"name": "t", "annotations": {"readOnlyHint": true}, "cost": 1}]});
    let new = json!({"tools": [{"name": "t", "title": "T"}], "instructions": "Ask first."});
    let expected = [
        "annotation_changed annotations.readOnlyHint",
        "unclassified cost",
        "annotation_changed title",
        "instructions_changed instructions",
    ];
    assert_eq!(lines(&diff(old, new)), expected);
}

#[test]
fn lockstep_fails_on_any_served_difference_in_a_shared_tool() {
    let edition = |tools: Value, guide: &str| {
        manifest(json!({"tools": tools, "guides": [{"name": "a", "guide": guide}]}))
    };
    let full = edition(json!([tool("a", "x"), tool("b", "x")]), "Long.");
    assert!(!Diff::lockstep(&full, &edition(json!([tool("a", "x")]), "Short.")).fails());

    let mut wider = tool("a", "x");
    wider["inputSchema"]["properties"]["y"] = json!({});
    let diff = Diff::lockstep(&full, &edition(json!([wider]), "Long."));
    assert_eq!(lines(&diff), ["parameter_added y"]);
    assert!(diff.fails());
}

#[test]
fn a_removed_parameter_is_not_promised_to_work() {
    let diff = diff(json!([tool("t", "a")]), json!([tool("t", "b")]));
    assert!(
        diff.changes[0]
            .message
            .ends_with("the server may refuse or ignore it.")
    );
}

#[test]
fn the_title_of_an_input_schema_is_no_warning_but_that_of_a_parameter_is() {
    let old = json!({"title": "Args", "properties": {"a": {"title": "Account"}}});
    let diff = crate::diff_schemas(&old, &json!({"properties": {"a": {}}}));
    assert_eq!(lines(&diff), ["annotation_changed a", "schema_rewritten"]);
}
