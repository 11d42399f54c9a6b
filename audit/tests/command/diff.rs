//! `toolguide diff`.

use serde_json::{Value, json};

use crate::support::Folder;

/// The exit code and the output of a diff of these manifests.
fn run(old: &Value, new: &Value, flags: &[&str]) -> (i32, String) {
    let folder = Folder::new()
        .with("old.json", old.to_string())
        .with("new.json", new.to_string());
    let run = folder.run(&[&["diff old.json new.json"], flags].concat().join(" "));
    (run.code.unwrap(), run.stdout + &run.stderr)
}

fn version(name: &str, states: &[&str]) -> Value {
    let schema = json!({"type": "object", "properties": {"state": {"enum": states}}});
    json!([{"name": name, "inputSchema": schema}])
}

#[test]
fn the_exit_code_says_whether_something_breaks() {
    let (wide, narrow) = (
        version("list", &["open", "all"]),
        version("list", &["open"]),
    );
    assert_eq!(run(&wide, &narrow, &[]).0, 1);
    assert_eq!(run(&narrow, &wide, &[]).0, 0);
    assert_eq!(run(&narrow, &wide, &["--lockstep"]).0, 1);
    assert_eq!(run(&wide, &wide, &["--lockstep"]).0, 0);
    let (code, text) = run(&wide, &json!({"mcpServers": {}}), &[]);
    assert_eq!(code, 2);
    assert!(text.contains("new.json"), "{text}");
}

#[test]
fn every_format_opens_with_tokens_and_shows_the_example() {
    let (old, new) = (
        version("list", &["open", "all"]),
        version("list", &["open"]),
    );
    let text = "\
24 → 22 tokens for a model (-2, -8.3%), 1 → 1 tools
24 → 22 on the wire (-2, -8.3%)
1 breaking change, 0 warnings, 0 compatible changes.

Breaking (1)
  list.state  enum_narrowed
    No longer allows \"all\".
    now rejected: {\"state\":\"all\"}
";
    assert_eq!(run(&old, &new, &[]).1, text);

    let markdown = run(&old, &new, &["--format", "markdown"]).1;
    assert!(markdown.starts_with("# Tool changes\n\n24 → 22 tokens"));
    assert!(markdown.contains("Now rejected: `{\"state\":\"all\"}`"));

    let report: Value = serde_json::from_str(&run(&old, &new, &["--format", "json"]).1).unwrap();
    let change = json!({
        "class": "breaking", "kind": "enum_narrowed", "tool": "list", "field": "state",
        "message": "No longer allows \"all\".", "example": {"state": "all"},
    });
    assert_eq!(
        (&report["changes"], &report["rename_hints"]),
        (&json!([change]), &json!([]))
    );
    assert_eq!(report["summary"]["new"]["tokens"], 22);
}

#[test]
fn text_from_a_manifest_stays_text() {
    let name = "a\u{1b}[2J\u{9b}";
    let old = version(name, &["open", "`x` <img src=y> [l](u) \u{9b}\u{202e}"]);
    for format in ["text", "markdown", "json"] {
        let (_, out) = run(&old, &version(name, &["open"]), &["--format", format]);
        assert!(!out.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{out}");
        assert!(
            format != "markdown" || out.contains(r"`x` \<img src=y\> \[l\](u)"),
            "{out}"
        );
    }
}

#[test]
fn an_allowed_kind_is_listed_and_does_not_fail() {
    let version = |limit| json!([{"name": "t", "inputSchema": {"properties": {"limit": limit}}}]);
    let old = version(json!({"type": ["integer", "null"]}));
    let new = version(json!({"type": "integer"}));
    let allow = "--allow null_dropped,tool_added";
    assert_eq!(run(&old, &new, &[]).0, 1);
    assert_eq!(run(&old, &new, &[allow, "--lockstep"]).0, 0);
    assert_eq!(run(&old, &new, &["--allow nulls"]).0, 2);
    let (code, text) = run(&old, &new, &[allow]);
    assert!(
        code == 0 && text.contains("Allowed (1)\n  t.limit  null_dropped"),
        "{text}"
    );

    let capped = version(json!({"type": "integer", "maximum": 9}));
    let (code, text) = run(&old, &capped, &[allow, "--format json"]);
    let report: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((code, &report["changes"][0]["allowed"]), (1, &json!(true)));
    assert_eq!(
        [
            &report["summary"]["breaking"],
            &report["summary"]["allowed"]
        ],
        [1, 1]
    );
}

#[test]
fn all_and_json_keep_every_row_of_a_repeated_change() {
    let [old, new] = [&["open", "all"][..], &["open"]].map(|states| {
        Value::from_iter((0..9).map(|n| version(&format!("list_{n}"), states)[0].take()))
    });
    for format in ["--format text", "--format markdown"] {
        let (short, all) = (
            run(&old, &new, &[format]),
            run(&old, &new, &[format, "--all"]),
        );
        assert_eq!((short.0, all.0), (1, 1));
        assert!(short.1.contains("×9 in 9 tools") && short.1.contains("and 6 more"));
        assert!(!short.1.contains("list_8") && all.1.contains("list_8.state"));
        assert_eq!(all.1.matches("No longer allows").count(), 9);
    }
    let report: Value = serde_json::from_str(&run(&old, &new, &["--format json"]).1).unwrap();
    assert_eq!(report["changes"].as_array().unwrap().len(), 9);
}

#[test]
fn a_description_that_only_moves_its_sentences_says_so() {
    let folder = Folder::new()
        .with("old", r#"[{"name": "t", "description": "One. Two."}]"#)
        .with("new", r#"[{"name": "t", "description": "Two.\n\nOne."}]"#);
    folder.run("diff old new").says("The same sentences");
}
