//! What goes wrong while serving, on every way of serving.

use serde_json::{Value, json};

use crate::assert_says;
use crate::process::*;
use crate::ways::*;

fn with_progress(id: u32, name: &str) -> Value {
    let params = json!({ "name": name, "_meta": { "progressToken": "p" } });
    request(id, "tools/call", params)
}

#[test]
fn a_panic_fails_one_call_and_keeps_its_text_off_the_wire() {
    on(EVERY_WAY, &[], |server| {
        for tool in ["panic_async", "panic_blocking"] {
            let answer = server.ask(call(1, tool, json!({})));
            let is_told = answer.to_string().contains("hunter2");
            assert!(answer["result"]["isError"] == true && !is_told, "{answer}");
            server.logs("hunter2");
        }
        server.assert_serves();
    });
}

#[test]
fn a_panic_in_a_hook_or_in_visible_if_is_an_error_answer() {
    for setting in ["panicking_hook", "panicking_predicate"] {
        on(EVERY_WAY, &[setting], |server| {
            assert_eq!(
                server.ask(call(1, "count", json!({})))["error"]["code"],
                -32603
            );
            server.assert_serves();
        });
    }
}

#[test]
fn progress_comes_before_the_result() {
    on(EVERY_WAY, &[], |server| {
        server.send(with_progress(1, "steps"));
        for step in [1.0, 2.0, 3.0] {
            let expected =
                json!({ "progressToken": "p", "progress": step, "total": 3.0, "message": "step" });
            assert_eq!(server.receive()["params"], expected);
        }
        assert_eq!(server.receive()["id"], 1);
    });
}

#[test]
fn cancellation_drops_a_read_and_lets_a_write_finish() {
    on(EVERY_WAY, &[], |server| {
        for (id, tool, started, ended) in [
            (1, "endless_read", "read started", "read dropped"),
            (2, "stubborn_write", "write started", "write finished"),
        ] {
            server.send(call(id, tool, json!({})));
            server.logs(started);
            server.cancel(id);
            server.logs(ended);
            server.assert_serves();
        }
    });
}

#[test]
fn a_wrapped_tool_sends_no_progress_once_it_is_cancelled() {
    on(EVERY_WAY, &["wrap_late"], |server| {
        server.send(with_progress(1, "late"));
        server.logs("late started");
        server.cancel(1);
        server.logs("late reported");
        server.assert_serves();
    });
}

#[test]
fn a_timeout_drops_a_read_and_warns_that_a_write_may_complete() {
    on(EVERY_WAY, &["timeout=50"], |server| {
        let answer = server.ask(call(1, "endless_read", json!({})));
        assert_eq!(text(&answer), "`endless_read` timed out after 50ms.");
        server.logs("read dropped");
        let answer = server.ask(call(2, "stubborn_write", json!({})));
        assert_says(text(&answer), &["timed out", "may still complete"]);
        server.logs("write finished");
    });
}

#[test]
fn a_hook_and_its_write_finish_together_after_a_timeout() {
    on(EVERY_WAY, &["timeout=50", "tenant_hook"], |server| {
        let answer = server.ask(call(1, "slow_write", json!({ "ms": 1_500 })));
        assert_says(text(&answer), &["timed out"]);
        assert_says(&server.logs("write finished"), &["acme"]);
    });
}

#[test]
fn an_id_that_is_in_flight_is_refused_even_after_its_write_is_cancelled() {
    on(CONNECTED, &[], |server| {
        server.send(call(1, "slow_write", json!({ "ms": 600_000 })));
        server.logs("write started");
        for _ in 0..2 {
            let answer = server.ask(call(1, "echo", json!({ "text": "second" })));
            assert_says(message(&answer), &["this id is still running"]);
            server.cancel(1);
        }
        server.assert_serves();
    });
}

#[test]
fn a_message_past_a_limit_is_refused_under_its_id_and_the_next_works() {
    on(EVERY_WAY, &["limit=5000", "values=500"], |server| {
        let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
        let many = format!("[{}0]", "0,".repeat(500));
        for (sent, says) in [
            (
                format!("\"{}\"", "x".repeat(300_000)),
                "limit of 5000 bytes",
            ),
            (format!("{many:?}"), "at most 10"),
            (many, "the limit is 500"),
            (deep, "128 levels"),
            (r#"[1],"numbers":[2]"#.into(), "is given twice"),
        ] {
            let request = call(7, "sum", json!({ "numbers": "@" }));
            server.send_edited(request, |text| text.replace("\"@\"", &sent));
            let answer = server.receive();
            assert_eq!(answer["id"], 7);
            assert_says(&answer.to_string(), &[says]);
            server.assert_serves();
        }
    });
}

#[test]
fn arguments_may_be_null_or_json_text() {
    on(EVERY_WAY, &[], |server| {
        assert_eq!(text(&server.ask(call(1, "count", Value::Null))), "0");
        let answer = server.ask(call(2, "sum", json!(r#"{"numbers": [1, 2]}"#)));
        assert_eq!(text(&answer), "3");
        let answer = server.ask(call(3, "sum", json!("{ numbers")));
        assert_says(message(&answer), &["`arguments` must be an object"]);
    });
}

#[test]
fn a_wrong_initialize_names_its_field() {
    on(&[Way::Stdio, Way::Session, Way::Stateless], &[], |server| {
        let mut request = initialize("2025-11-25");
        request["params"]["clientInfo"] = json!({ "name": "test" });
        assert_says(message(&server.ask(request)), &["clientInfo", "version"]);
    });
}

#[test]
fn a_client_is_not_asked_for_what_it_did_not_declare() {
    on(EVERY_WAY, &[], |server| {
        let answer = server.ask(call(1, "wants_input", json!({})));
        assert_says(&answer["error"].to_string(), &["elicitation"]);
    });
}

#[test]
fn a_rate_limit_says_when_to_retry() {
    on(EVERY_WAY, &["rate=2"], |server| {
        server.assert_serves();
        let answer = server.ask(call(1, "count", json!({})));
        assert_says(
            text(&answer),
            &["did not run", "2 calls in 600s", "Retry in"],
        );
    });
}

#[cfg(unix)]
mod signals {
    use rustix::process::Signal;

    use super::*;

    #[test]
    fn a_write_is_told_to_stop_and_is_answered() {
        for signal in [Signal::TERM, Signal::INT] {
            on(EVERY_WAY, &["drain=100"], |server| {
                server.send(call(1, "stubborn_write", json!({})));
                server.logs("write started");
                server.signal(signal);
                server.logs("write finished");
                assert_eq!(server.receive()["result"]["isError"], false);
                assert_eq!(server.exit_code(), Some(0));
            });
        }
    }

    #[test]
    fn a_write_that_ends_late_is_still_answered() {
        on(EVERY_WAY, &["drain=2000"], |server| {
            server.send(call(1, "sleep", json!({ "ms": 2_300 })));
            server.logs("sleep started");
            server.signal(Signal::TERM);
            assert_eq!(text(&server.receive()), "slept");
            assert_eq!(server.exit_code(), Some(0));
        });
    }

    #[test]
    fn a_write_that_is_cut_short_is_answered_and_logged() {
        on(EVERY_WAY, &["drain=100"], |server| {
            server.send(call(1, "sleep", json!({ "ms": 600_000 })));
            server.logs("sleep started");
            server.signal(Signal::TERM);
            assert_says(message(&server.receive()), &["may be half done"]);
            server.logs("a call of `sleep` was cut short");
            assert_eq!(server.exit_code(), Some(0));
        });
    }

    #[test]
    fn a_write_whose_client_has_left_finishes_and_an_idle_stream_does_not_hold_the_exit() {
        on(HTTP, &["drain=600000"], |server| {
            let _idle = server.url().request("GET", &[server.session()], "");
            server.send(call(1, "slow_write", json!({ "ms": 700 })));
            server.logs("write started");
            server.hang_up(1);
            server.signal(Signal::TERM);
            server.logs("write finished");
            assert_eq!(server.exit_code(), Some(0));
        });
    }

    #[test]
    fn tools_that_block_the_runtime_do_not_hold_the_exit() {
        on(EVERY_WAY, &["drain=100"], |server| {
            for id in 0..4 {
                server.send(call(id, "hog", json!({})));
            }
            server.logs("hog started");
            server.signal(Signal::TERM);
            server.logs("a call of `hog` was cut short");
            assert_eq!(server.exit_code(), Some(0));
        });
    }
}
