//! No sentence lost when a description is split into head, guide and topics.

use serde_json::{Value, json};
use toolguide_rules::{Guide, POINTER};

use crate::{diff, lines};

const WHOLE: &str =
    "Lists slow queries.\nTimes include lock\n   waits. An empty list proves nothing.";
const LIMIT: &str = "Most rows. The rest are counted.";

fn tools(description: &str, limit: &str) -> Value {
    let schema = json!({"type": "object", "properties": {"limit": {"description": limit}}});
    json!([{"name": "t", "description": description, "inputSchema": schema}])
}

fn converted(head: &str, limit: &str, guide: &str, topic: &str) -> Value {
    json!({
        "tools": tools(&format!("{head}{POINTER}"), limit),
        "guides": [{"name": "t", "guide": guide, "topics": ["empty"]}],
        "topics": [{"name": "empty", "guide": topic}],
    })
}

fn with_guide(guide: &str) -> Value {
    converted(
        "Lists slow queries.",
        LIMIT,
        guide,
        "An empty list proves nothing.",
    )
}

fn warnings(old: Value, new: Value) -> Vec<String> {
    let diff = diff(old, new);
    let warnings = diff.changes.iter().take(diff.summary.warnings);
    warnings
        .map(|c| format!("{} {}", c.kind, c.message))
        .collect()
}

#[test]
fn text_that_only_moves_is_compatible() {
    let guide = Guide {
        text: "Times include lock waits.".into(),
        params: vec![("limit".into(), "The rest are counted.".into())],
        result: Vec::new(),
    };
    let topic = "An empty list proves nothing.";
    let new = converted(
        "Lists slow queries.",
        "Most rows.",
        &guide.to_string(),
        topic,
    );
    let moved = ["limit", "description", "topics.empty"].map(|f| format!("moved_to_guide {f}"));
    assert_eq!(lines(&diff(tools(WHOLE, LIMIT), new)), moved);
}

#[test]
fn a_marker_in_the_middle_of_a_sentence_loses_nothing() {
    let topic = "An empty list proves nothing.";
    let new = converted(
        "Lists slow",
        LIMIT,
        "queries. Times include lock waits.",
        topic,
    );
    assert_eq!(warnings(tools(WHOLE, LIMIT), new), [""; 0]);
}

#[test]
fn dropped_and_added_sentences_are_quoted() {
    let new = with_guide("Times exclude lock waits.");
    let expected = [
        "sentence_dropped Dropped: “Times include lock waits.”",
        "sentence_added Added: “Times exclude lock waits.”",
    ];
    assert_eq!(warnings(tools(WHOLE, LIMIT), new.clone()), expected);
    assert_eq!(
        warnings(with_guide("Times include lock waits."), new),
        expected
    );
}

#[test]
fn a_description_that_gained_a_sentence_was_not_merely_moved() {
    let diff = diff(
        tools(WHOLE, LIMIT),
        with_guide("Times include lock waits. Ask twice."),
    );
    assert_eq!(
        lines(&diff),
        ["sentence_added guide", "moved_to_guide topics.empty"]
    );
}

#[test]
fn a_sentence_in_another_tools_topic_has_not_survived() {
    let mut new = with_guide("Times include lock waits.");
    new["tools"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "u"}));
    new["guides"][0]["name"] = "u".into();
    let dropped = warnings(tools(WHOLE, LIMIT), new);
    assert!(dropped.contains(&"sentence_dropped Dropped: “An empty list proves nothing.”".into()));
}

#[test]
fn guides_that_were_not_saved_are_not_called_new_or_gone() {
    let full = || with_guide("Times include lock waits.");
    let served = || full()["tools"].clone();
    for diff in [diff(served(), full()), diff(full(), served())] {
        assert_eq!(diff.changes, []);
        assert!(diff.notes[0].contains("does not carry"));
    }
}

/// A tool whose result has a `state`, with or without its descriptions.
fn with_result(state: Value) -> Value {
    let schema = json!({"type": "object", "properties": {"state": state}});
    json!([{"name": "t", "description": "Reads.", "outputSchema": schema}])
}

#[test]
fn the_descriptions_of_a_result_and_of_its_values_may_move_to_the_guide() {
    let old = with_result(json!({"description": "How far it is.", "oneOf": [
        {"const": "open", "description": "Not done. It may be late."},
        {"const": "done", "description": "Closed."},
    ]}));
    let new = |note: &str| {
        let guide = Guide {
            result: vec![("state".into(), note.into())],
            ..Guide::default()
        };
        json!({
            "tools": with_result(json!({"enum": ["open", "done"]})),
            "guides": [{"name": "t", "guide": guide.to_string()}],
        })
    };
    let whole = new("How far it is. open: Not done. It may be late. done: Closed.");
    assert_eq!(
        lines(&diff(old.clone(), whole)),
        ["moved_to_guide outputSchema.state"]
    );
    assert_eq!(
        warnings(old, new("How far it is. done: Not done. It may be late.")),
        [
            "sentence_dropped Dropped: “Closed.”",
            "sentence_added Added: “done: Not done.”"
        ]
    );
}
