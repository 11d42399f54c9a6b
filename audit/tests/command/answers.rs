//! `toolguide audit --answers`.

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::support::{Folder, column, run};

fn read_only(name: &str, schema: Value) -> Value {
    json!({"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": true}})
}

fn server() -> Mock {
    let optional = json!({"type": "object", "properties": {"limit": {"type": "integer"}}});
    let mut tools = Vec::from(
        ["small", "large", "paged", "broken", "refused", "twin"]
            .map(|name| read_only(name, optional.clone())),
    );
    tools.extend([
        read_only("by_id", json!({"type": "object", "required": ["id"]})),
        read_only(
            "either",
            json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        ),
        json!({"name": "twin", "inputSchema": optional}),
        json!({"name": "wipe", "inputSchema": optional, "annotations": {"readOnlyHint": "true"}}),
    ]);
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    Mock::mcp(move |request| {
        request.answer(match request.body["params"]["name"].as_str() {
            None => json!({"tools": tools}),
            Some("small") => json!({"content": text("héllo")}),
            Some("large") => json!({"content": text("See the rows."), "structuredContent": {"rows": vec![1; 6_000]}}),
            Some("paged") => json!({"content": text(r#"{"_partial":{"answer":"a"},"rows":[]}"#)}),
            Some("broken") => json!({"content": text("no <b>database\x1b"), "isError": true}),
            Some(_) => return request.refuse(-32603),
        })
    })
}

fn called(mock: &Mock) -> Value {
    let calls = mock
        .requests()
        .into_iter()
        .filter(|request| request.method() == "tools/call");
    calls
        .map(|call| call.body["params"]["name"].clone())
        .collect()
}

#[test]
fn only_tools_that_are_safe_to_try_are_called_and_only_when_asked() {
    let mock = server();
    let plain = run(&format!("audit {} --format json", mock.url))
        .exits(0)
        .json();
    assert_eq!((plain.get("answers"), called(&mock)), (None, json!([])));

    let report = run(&format!("audit {} --answers --format json", mock.url))
        .exits(0)
        .json();
    assert_eq!(
        called(&mock),
        json!(["small", "large", "paged", "broken", "refused"])
    );
    let (answers, measured) = (&report["answers"], &report["answers"]["measured"]);
    assert_eq!(column(measured, "tool"), ["large", "paged", "small"]);
    assert_eq!(measured[0]["bytes"], r#"{"rows":[]}"#.len() + 11_999);
    assert_eq!(measured[0]["cut_by"], json!(["VS Code", "Codex"]));
    assert_eq!(measured[1]["partial"], true);
    assert_eq!(measured[2]["bytes"], 6);
    assert_eq!(column(&answers["failed"], "tool"), ["broken", "refused"]);
    assert_eq!(
        column(&answers["not_tried"], "tool"),
        ["twin", "by_id", "either", "twin", "wipe"]
    );
}

#[test]
fn text_and_markdown_give_the_sizes_and_name_what_was_not_measured() {
    let url = server().url;
    run(&format!("audit {url} --answers"))
        .exits(0)
        .says("12,010")
        .says("paged (first part)")
        .says(r"broken failed: it reports an error: no <b>database\u{1b}")
        .says("Not tried (needs an argument): by_id, either");
    run(&format!("audit {url} --answers --format markdown"))
        .exits(0)
        .says("| 12,010 | VS Code, Codex |")
        .says("Not tried (not marked read-only): `twin`, `wipe`")
        .never_says("<b>");
}

#[test]
fn a_server_that_stops_answering_is_left_alone() {
    for (mode, timeout, failed) in [("stuck", 2, 3), ("crashing", 30, 1)] {
        let report = run(&format!(
            "audit --answers --format json --timeout {timeout} -- STAND-IN {mode}"
        ))
        .exits(0)
        .json();
        assert_eq!(column(&report["answers"]["failed"], "tool").len(), failed);
        assert_eq!(
            column(&report["answers"]["not_tried"], "reason"),
            vec!["the server had stopped answering"; 5 - failed]
        );
    }
}

#[test]
fn a_saved_list_has_no_answers() {
    let folder = Folder::new().with("m", "[]");
    folder
        .run("audit m --answers")
        .exits(2)
        .says("needs a running server");
}
