//! `toolguide traps`, against a stand-in endpoint.

use std::collections::HashSet;

use serde_json::json;

use crate::mock::{Mock, Request, response};
use crate::support::{Folder, Run, column};

const TRAP: &str = r#"[[trap]]
name = "empty list"
tools = ["slow"]
question = "The list is empty. Did any query run?"
choices = ["None ran", "Fast ones may have"]
answer = "Fast ones may have"
"#;

fn folder(traps: &str) -> Folder {
    let schema =
        json!({"properties": {"description": {"type": "string", "description": "PARAM DOC"}}});
    let manifest = json!({
        "tools": [{"name": "slow", "description": "HEAD", "inputSchema": schema}, {"name": "UNRELATED"}],
        "guides": [{"name": "slow", "guide": "GUIDE"}],
    });
    Folder::new()
        .with("m", manifest.to_string())
        .with("t", traps)
}

fn prompt(request: &Request) -> &str {
    request.body["messages"][0]["content"].as_str().unwrap()
}

fn reply(text: &str) -> String {
    response(
        200,
        &[],
        json!({"choices": [{"message": {"content": text}}]}),
    )
}

fn choose(choice: &str, request: &Request) -> String {
    let line = prompt(request)
        .lines()
        .find(|line| line.ends_with(&format!(") {choice}")))
        .unwrap();
    reply(&format!("Reason: I read it so.\nAnswer: {}", &line[..1]))
}

fn ask(mock: &Mock, flags: &str) -> Run {
    folder(TRAP).run(format!("traps t m --endpoint {}/v1 --model small {flags}", mock.url).trim())
}

#[test]
fn each_question_is_a_fresh_conversation_with_only_the_served_definitions() {
    let mock = Mock::start(|request| choose("Fast ones may have", request));
    ask(&mock, "--repeat 12")
        .exits(0)
        .says("12 right")
        .says("because: I read it so.");
    let requests = mock.requests();
    for request in &requests {
        assert!(request.head.starts_with("post /v1/chat/completions "));
        assert_eq!(request.body["model"], "small");
        assert_eq!(column(&request.body["messages"], "role"), ["user"]);
        let has = |text| prompt(request).contains(text);
        assert!(has("HEAD") && has("PARAM DOC") && has(") cannot tell"));
        assert!(!has("GUIDE") && !has("UNRELATED") && !has("empty list"));
    }
    let letters: HashSet<_> = requests
        .iter()
        .map(|request| choose("Fast ones may have", request))
        .collect();
    assert_eq!(letters.len(), 3, "the right choice must move about");
}

#[test]
fn a_wrong_choice_and_a_hedge_are_misreadings() {
    for choice in ["None ran", "cannot tell"] {
        let mock = Mock::start(move |request| choose(choice, request));
        ask(&mock, "")
            .exits(1)
            .says("misread empty list")
            .says("expected: Fast ones may have");
        ask(&mock, "--format markdown")
            .exits(1)
            .says(&format!("| empty list | misread | {choice} |"));
    }
}

#[test]
fn the_control_hides_every_description_and_fails_a_trap_that_is_still_passed() {
    let mock = Mock::start(|request| choose("Fast ones may have", request));
    ask(&mock, "--without-heads").exits(1).says("tests nothing");
    let shown = r#"{"name":"slow","inputSchema":{"properties":{"description":{"type":"string"}}}}"#;
    assert!(prompt(&mock.requests()[0]).contains(shown));
    ask(
        &Mock::start(|request| choose("cannot tell", request)),
        "--without-heads",
    )
    .exits(0);
}

#[test]
fn a_rate_limit_is_waited_out() {
    let mut refusals = 0..2;
    let mock = Mock::start(move |request| match refusals.next() {
        Some(_) => response(429, &["retry-after: 0"], ""),
        None => choose("Fast ones may have", request),
    });
    ask(&mock, "").exits(0);
    assert_eq!(mock.requests().len(), 3);
}

#[test]
fn no_failure_or_unreadable_reply_counts_as_a_pass() {
    let cases = [
        (response(429, &["retry-after: 0"], ""), "HTTP 429"),
        (
            response(
                500,
                &["retry-after: 0"],
                json!({"error": {"message": "on fire"}}),
            ),
            "on fire",
        ),
        (response(400, &[], json!({"error": "too long"})), "too long"),
        (response(200, &[], "<html>"), "holds no message"),
        (reply("Either A or B, or maybe C."), "no one choice"),
    ];
    for (answer, cause) in cases {
        let mock = Mock::start(move |_| answer.clone());
        for flags in ["--format json", "--format json --without-heads"] {
            let report = ask(&mock, flags).exits(2).says(cause).json();
            assert_eq!(column(&report["answers"], "verdict"), ["unanswered"]);
        }
    }
}

#[test]
fn the_key_comes_from_the_environment_and_is_never_shown() {
    for status in [401, 400] {
        let mock =
            Mock::start(move |request| response(status, &[], json!({"error": request.head})));
        let folder = folder(TRAP);
        let mut command =
            folder.command(&format!("traps t m --endpoint {} --model small", mock.url));
        Run::of(command.env("TOOLGUIDE_API_KEY", "sk-secret"), b"")
            .exits(2)
            .never_says("sk-secret");
        assert!(
            mock.requests()[0]
                .head
                .contains("authorization: bearer sk-secret")
        );
    }
}

#[test]
fn print_writes_the_prompts_and_asks_nothing() {
    let mock = Mock::start(|_| reply("A"));
    let printed = ask(&mock, "--print")
        .exits(0)
        .says("Question: The list is empty.");
    assert!(mock.requests().is_empty());
    assert_eq!(folder(TRAP).run("traps t m --print").stdout, printed.stdout);
}

#[test]
fn a_mistake_in_the_file_names_its_line_and_its_fix() {
    let cases = [
        (
            TRAP.replace("answer = \"Fast", "answer = \"Slow"),
            "line 1: `answer` must repeat",
        ),
        (
            TRAP.replace("question", "questoin"),
            "line 4: unknown field `questoin`",
        ),
        (
            TRAP.replace("None ran", "fast ones may have."),
            "repeated choice",
        ),
        (TRAP.replace("[\"slow\"]", "[]"), "`tools` is empty"),
        (
            TRAP.replace("slow", "slo"),
            "the tool `slo`, which is not served",
        ),
        (String::new(), "no traps"),
    ];
    for (traps, cause) in cases {
        folder(&traps).run("traps t m --print").exits(2).says(cause);
    }
}

fn complete(choice: serde_json::Value) -> String {
    response(200, &[], json!({"choices": [choice]}))
}

#[test]
fn a_reply_that_is_cut_short_or_refused_is_unanswered() {
    let right = "Answer: Fast ones may have";
    let refusal = json!([{"type": "text", "text": right}, {"type": "refusal", "refusal": "No."}]);
    for (choice, reason) in [
        (
            json!({"finish_reason": "length", "message": {"content": right}}),
            "cut short",
        ),
        (
            json!({"finish_reason": "content_filter", "message": {"content": right}}),
            "content_filter",
        ),
        (
            json!({"message": {"content": null, "refusal": "No."}}),
            "refused: No.",
        ),
        (json!({"message": {"content": refusal}}), "refused: No."),
    ] {
        let mock = Mock::start(move |_| complete(choice.clone()));
        ask(&mock, "").exits(2).says("1 unanswered").says(reason);
    }
}

#[test]
fn a_hang_up_is_tried_again_and_a_reply_may_come_in_parts() {
    let parts = json!([
        {"type": "thinking", "text": "Answer: None ran"},
        {"type": "text", "text": "Answer: Fast ones "},
        {"type": "text", "text": "may have"},
    ]);
    let mut replies = [
        String::new(),
        response(429, &["retry-after-ms: 1", "retry-after: 60"], ""),
        response(503, &["retry-after: Sun, 06 Nov 1994 08:49:37 GMT"], ""),
        complete(json!({"finish_reason": "stop", "message": {"content": parts, "refusal": null}})),
    ]
    .into_iter();
    let mock = Mock::start(move |_| replies.next().unwrap());
    ask(&mock, "").exits(0).says("1 right");
    assert_eq!(mock.requests().len(), 4);
}
