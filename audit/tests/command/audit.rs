//! `toolguide audit`: sizes, overlap, missing descriptions, and the forms of the report.

use serde_json::{Value, json};

use crate::support::{Folder, Run, column, pipe};

fn audit(tools: Value, flags: &str) -> Value {
    pipe(
        tools.to_string(),
        format!("audit - --format json {flags}").trim(),
    )
    .exits(0)
    .json()
}

fn described(tools: &[(&str, &str)]) -> Value {
    tools
        .iter()
        .map(|(name, text)| json!({"name": name, "description": text}))
        .collect()
}

fn numbered(count: usize) -> String {
    Value::from_iter((0..count).map(|n| json!({"name": format!("get_item_{n}")}))).to_string()
}

#[test]
fn sizes_are_those_of_the_canonical_form() {
    let tool = json!({"z": 1, "_meta": {"b": null, "a": 2}, "outputSchema": {}, "description": "查询 x", "name": "q"});
    let canonical =
        r#"{"name":"q","description":"查询 x","outputSchema":{},"_meta":{"b":null,"a":2},"z":1}"#;
    let tokens = tiktoken_rs::o200k_base().unwrap().count_ordinary(canonical);
    let report = audit(json!([tool, tool]), "");
    assert_eq!(report["tools"][0]["tokens"], tokens);
    assert_eq!(report["tools"][0]["server"], Value::Null);
    let summary = &report["summary"];
    assert_eq!(
        [&summary["tokens"], &summary["bytes"]],
        [2 * tokens, 2 * canonical.len()]
    );
    assert_eq!(
        [
            &summary["description"]["chars"],
            &summary["description"]["bytes"]
        ],
        [8, 16]
    );
    assert_eq!(
        [
            &summary["input_schema"]["bytes"],
            &summary["output_schema"]["bytes"]
        ],
        [0, 4]
    );
    assert_eq!(
        summary["largest_other_key"],
        json!({"key": "_meta", "bytes": 32})
    );
}

#[test]
fn a_pair_is_flagged_at_either_threshold_exactly() {
    let tools = described(&[
        ("listOpenIssues", "alpha"),
        ("list_closed_issues", "beta"),
        ("x", "Reads the red green file."),
        ("y", "Reads a blue file!"),
    ]);
    let expected = json!([
        {"a": "listOpenIssues", "b": "list_closed_issues", "name_score": 0.5, "description_score": 0.0,
         "shared": ["issues", "list"], "fired_on": ["name"]},
        {"a": "x", "b": "y", "name_score": 0.0, "description_score": 0.4,
         "shared": ["file", "reads"], "fired_on": ["description"]},
    ]);
    assert_eq!(audit(tools.clone(), "")["overlap"], expected);
    assert_eq!(
        column(
            &audit(tools.clone(), "--name-threshold 0.51")["overlap"],
            "a"
        ),
        ["x"]
    );
    assert_eq!(
        audit(tools.clone(), "--description-threshold 0.41")["summary"]["overlapping_pairs"],
        1
    );
    assert_eq!(
        audit(tools.clone(), "--stop-words Reads")["summary"]["overlapping_pairs"],
        1
    );
    pipe(tools.to_string(), "audit -")
        .says("0.50")
        .says("0.40")
        .says("its your you");
}

#[test]
fn the_guide_pointer_makes_no_overlap_and_no_repeat() {
    let report = audit(
        described(&[
            ("a", "One. Reading guide: get_tool_guide."),
            ("b", "Two. Reading guide: get_tool_guide."),
        ]),
        "--allow input-schema",
    );
    assert_eq!([&report["overlap"], &report["findings"]], [&json!([]); 2]);
}

#[test]
fn every_pair_is_counted_and_a_thousand_are_listed_unless_all_are_asked_for() {
    for (flags, listed) in [("", 1_000), ("--all", 1_225)] {
        let report = audit(numbered(50).parse().unwrap(), flags);
        assert_eq!(report["summary"]["overlapping_pairs"], 1_225);
        assert_eq!(report["overlap"].as_array().unwrap().len(), listed);
    }
}

#[test]
fn missing_descriptions_are_found_at_any_depth() {
    let schema = json!({
        "properties": {
            "blank": {"description": " "},
            "rows": {"description": "Rows.", "items": {"properties": {"id": {}}}},
            "tree": {"anyOf": [{"$ref": "#/$defs/a%20node"}, {"type": "null"}]},
            "description": {"description": "Map.", "additionalProperties": {"properties": {"v": true}}},
        },
        "$defs": {
            "a node": {"description": "A node.", "properties": {"size": {}, "next": {"$ref": "#/$defs/a%20node"}}},
            "unused": {"properties": {"never": {}}},
        },
    });
    let report = audit(
        json!([{"name": "t", "description": "\n", "inputSchema": schema}]),
        "",
    );
    let expected = ["-", "blank", "rows[].id", "description.*.v", "tree.size"];
    assert_eq!(column(&report["missing_descriptions"], "param"), expected);
}

#[test]
fn references_that_multiply_stay_bounded() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", (n + 1) % 2_000)});
        (
            n.to_string(),
            json!({"properties": {"a": next, "b": next}, "allOf": [next, next]}),
        )
    };
    let schema = json!({"$ref": "#/$defs/0", "$defs": Value::from_iter((0..2_000).map(level))});
    let report = audit(json!([{"name": "t", "inputSchema": schema}]), "--allow ref");
    let missing = column(&report["missing_descriptions"], "param");
    assert!((2..=4_001).contains(&missing.len()) && missing.iter().all(|path| path.len() < 500));
}

#[test]
fn only_a_denied_rule_fails_the_run() {
    let audit = |flags: &str| pipe(numbered(2), &format!("audit - {flags}"));
    audit("--deny ref,marker").exits(0);
    audit("--deny input-schema")
        .exits(1)
        .says("denied: input-schema (2)");
    audit("--deny overlap").exits(1);
    audit("--deny all --allow overlap,input-schema")
        .exits(1)
        .says("denied: missing-description (2)\n");
    audit("--deny all --allow overlap,input-schema,missing-description").exits(0);
    audit("--deny input-shema").exits(2).says("input-schema");
}

#[test]
fn text_from_a_manifest_stays_text_in_every_format() {
    let nasty = "x\x1b]0;t\x07\u{9b}\u{202e}|`\n# <img src=a>";
    let schema = json!({"properties": {nasty: {"format": nasty}}});
    let tool = json!({"name": nasty, "description": nasty.repeat(3), "inputSchema": schema});
    let folder = Folder::new().with("m", json!({nasty: [tool, tool]}).to_string());
    for line in [
        "audit m",
        "audit m --format json",
        "audit m --format markdown",
        "list m",
        "docs m",
    ] {
        let run = Run::of(folder.command(line).env("CLICOLOR_FORCE", "1"), b"").exits(0);
        ["\x1b]", "\x07", "\u{9b}", "\u{202e}", "\n# "]
            .into_iter()
            .fold(run, Run::never_says);
    }
    let markdown = folder
        .run("audit m --format markdown")
        .says(r"\|`\n# <img src=a> `` |");
    markdown.says(r"\<img src=a\>");
}

#[test]
fn the_report_fits_the_terminal_and_leads_with_the_summary() {
    let long =
        json!([{"name": "n".repeat(90), "inputSchema": {"properties": {"名".repeat(70): {}}}}]);
    let folder = Folder::new().with("m", long.to_string());
    let run = Run::of(folder.command("audit m").env("COLUMNS", "60"), b"");
    assert!(run.stdout.starts_with("1 tool: "), "{}", run.stdout);
    let width = |line: &str| line.chars().count() + line.matches('名').count();
    assert!(
        run.stdout.lines().all(|line| width(line) <= 60),
        "{}",
        run.stdout
    );
}

#[test]
fn colour_is_only_for_a_terminal_that_wants_it() {
    let folder = Folder::new().with("m", numbered(2));
    folder.run("audit m").never_says("\x1b");
    let mut command = folder.command("audit m");
    Run::of(command.env("CLICOLOR_FORCE", "1"), b"").says("\x1b[1m");
    Run::of(command.env("NO_COLOR", "1"), b"").never_says("\x1b");
}

#[test]
fn a_closed_pipe_is_silent_and_keeps_the_exit_code() {
    let folder = Folder::new().with("m", numbered(100));
    for (line, code) in [("audit m --all", 0), ("audit m --all --deny overlap", 1)] {
        let mut child = folder.command(line).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(!String::from_utf8_lossy(&output.stderr).contains("pipe"));
    }
}
