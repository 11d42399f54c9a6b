//! `toolguide call`: what is sent, what is shown, and what a timeout does.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::mock::{Mock, response};
use crate::support::{Folder, pipe, run};

const HUGE: &str = "18446744073709551617";

#[test]
fn numbers_are_sent_and_shown_with_the_digits_that_were_written() {
    let typed = format!("{{\"id\": {HUGE},\r\n\"price\": 0.10}}\n");
    pipe(typed, "call t - -- STAND-IN verbatim")
        .exits(0)
        .says(HUGE)
        .says("0.10}");

    let schema = json!({"properties": {"id": {"type": "integer", "x-mcp-header": "Id"}}});
    let mock = Mock::start(move |request| match request.method() {
        "server/discover" => request.answer(json!({"supportedVersions": ["2026-07-28"]})),
        "tools/list" => request.answer(json!({"tools": [{"name": "t", "inputSchema": schema}]})),
        _ => request.answer(format!(
            r#"{{"structuredContent":{{"z":[{HUGE}],"a":1.50}}}}"#
        )),
    });
    let line = format!(r#"call t {{"id":{HUGE}}} {}"#, mock.url);
    assert_eq!(
        run(&line).exits(0).stdout,
        format!("{{\n  \"z\": [\n    {HUGE}\n  ],\n  \"a\": 1.50\n}}\n")
    );
    run(&format!("{line} --format json")).exits(0).says(HUGE);
    let sent = mock.requests().pop().unwrap();
    assert!(sent.text.contains(HUGE) && sent.head.contains(&format!("mcp-param-id: {HUGE}")));
}

#[test]
fn an_argument_that_is_given_twice_is_refused() {
    run(r#"call t {"force":false,"force":true} -- STAND-IN verbatim"#)
        .exits(2)
        .says("`force` has two different values");
}

#[test]
fn a_call_that_times_out_is_cancelled_and_its_write_may_finish() {
    let folder = Folder::new();
    folder
        .run("call write --timeout 1 -- STAND-IN slow-write")
        .exits(2)
        .says("the call was cancelled, and the server has exited")
        .says("check before you repeat it");
    let written: Value = serde_json::from_str(&folder.read("written")).unwrap();
    assert_eq!(written[1]["method"], "notifications/cancelled");
    assert_eq!(written[1]["params"]["requestId"], written[0]);

    let mock = Mock::mcp(|request| {
        if request.method() == "tools/call" {
            thread::sleep(Duration::from_millis(1_200));
        }
        response(202, &[], "")
    });
    run(&format!("call write {} --timeout 1", mock.url))
        .exits(2)
        .says("may still be running");
    assert_eq!(
        mock.requests().pop().unwrap().method(),
        "notifications/cancelled"
    );
}

#[test]
fn an_answer_that_is_no_complete_result_is_described() {
    run("call t -- STAND-IN infinity")
        .exits(2)
        .says("answer is not valid JSON")
        .says(r#""ratio":Infinity"#);
    run("call ask -- STAND-IN sdk")
        .exits(1)
        .says(r#"elicitation/create: "Which region?""#);

    let call = |reply: &'static str| {
        let mock = Mock::mcp(move |request| {
            response(
                200,
                &[],
                format!(r#"{{"jsonrpc":"2.0","id":{},{reply}}}"#, request.body["id"]),
            )
        });
        run(&format!("call t {}", mock.url)).exits(2)
    };
    call(r#""result":{"ratio":NaN}"#).says(r#""ratio":NaN"#);
    call(r#""result":{"resultType":"task"}"#).says(r#"the `resultType` "task""#);
    call(r#""error":{"code":-32021,"data":{"requiredCapabilities":{"elicitation":{}}}}"#)
        .says("only an interactive client")
        .says("elicitation");
}

#[test]
fn an_older_server_may_exit_on_discover_or_ignore_it() {
    for mode in ["fragile", "deaf"] {
        run(&format!("call picture --timeout 2 -- STAND-IN {mode}"))
            .exits(0)
            .says("image/png");
    }
}

#[test]
fn no_failure_is_silent() {
    let error = json!({"code": -32602, "message": "no", "data": {"why": "must be even"}});
    for (key, answer, code, said) in [
        ("error", error, 2, "must be even"),
        (
            "result",
            json!({"content": [], "isError": true}),
            1,
            "gives no reason",
        ),
        ("result", json!({"content": "plain"}), 2, "not a list"),
    ] {
        let mock = Mock::start(move |request| match request.method() {
            "server/discover" => request.answer(json!({"supportedVersions": ["2026-07-28"]})),
            "tools/list" => request.answer(json!({"tools": []})),
            _ => response(
                200,
                &[],
                json!({"jsonrpc": "2.0", "id": request.body["id"], key: answer}),
            ),
        });
        run(&format!("call t {}", mock.url)).exits(code).says(said);
    }
}
