//! Several users of one server. Nothing of one reaches another.

use serde_json::{Value, json};

use crate::assert_says;
use crate::process::*;
use crate::wire::{Headers, Response, Url, modern_headers};

fn start(settings: &[&str]) -> (Process, Url) {
    let server =
        Process::start(&[&["users", "authenticate"], settings, &["http=127.0.0.1:0"]].concat());
    let url = Url::of(&server);
    (server, url)
}

fn post(url: &Url, tool: &str, headers: Headers) -> Response {
    let request = stateless(call(1, tool, json!({})));
    let headers = [&modern_headers(&request), headers].concat();
    url.request("POST", &headers, &request.to_string())
}

fn call_as(url: &Url, user: &str, tool: &str) -> Value {
    post(url, tool, &[("x-user", user)]).next().unwrap()
}

fn open_session(url: &Url, user: &str) -> String {
    let opened = url.request(
        "POST",
        &[("x-user", user)],
        &initialize("2025-11-25").to_string(),
    );
    opened.header("mcp-session-id").unwrap().into()
}

#[test]
fn a_caller_is_checked_before_the_body_is_read() {
    let (_server, url) = start(&[]);
    for (user, status, says) in [
        ("", 401, "Send `X-User`."),
        ("banned", 403, "Not you."),
        ("crash", 503, "Authentication failed to run."),
    ] {
        let mut refused = url.request("POST", &[("x-user", user), ("content-length", "99")], "");
        assert_eq!(refused.status, status);
        assert_eq!(refused.header("www-authenticate").is_some(), status == 401);
        assert_eq!(message(&refused.next().unwrap()), says);
    }
}

#[test]
fn state_per_call_is_the_callers_own_and_is_made_only_for_tools_that_take_it() {
    let (_server, url) = start(&[]);
    assert_eq!(text(&call_as(&url, "ada", "account")), "ada 1");
    assert_eq!(text(&call_as(&url, "locked", "count")), "0");
    assert_eq!(text(&call_as(&url, "bob", "account")), "bob 2");
    let locked = call_as(&url, "locked", "account");
    assert_eq!(text(&locked), "This account is locked.");
    assert_eq!(locked["result"]["isError"], true);
}

#[test]
fn a_missing_scope_is_a_403_that_names_the_scopes() {
    let (_server, url) = start(&[]);
    let session = open_session(&url, "ada");
    for (scopes, status) in [("tasks:read", 403), ("tasks:read tasks:write", 200)] {
        let ada = [
            ("x-user", "ada"),
            ("x-scopes", scopes),
            ("mcp-session-id", &session),
        ];
        let in_session = url.request("POST", &ada, &call(1, "scoped", json!({})).to_string());
        for response in [in_session, post(&url, "scoped", &ada[..2])] {
            let challenge = r#"Bearer error="insufficient_scope", scope="tasks:read tasks:write""#;
            assert_eq!(response.status, status);
            assert_eq!(
                response.header("www-authenticate"),
                (status == 403).then_some(challenge)
            );
        }
    }
}

#[test]
fn a_resource_needs_its_scopes_and_gets_its_readers_state() {
    let (_server, url) = start(&[]);
    let read = json!({ "jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": { "uri": "notes://7" } });
    for (user, scopes, status, says) in [
        ("ada", "", 403, "notes:read"),
        ("ada", "notes:read", 200, "Note 7 of ada"),
        ("bob", "notes:read", 200, "Note 7 of bob"),
        ("locked", "notes:read", 200, "This account is locked."),
    ] {
        let session = open_session(&url, user);
        let headers = [
            ("x-user", user),
            ("x-scopes", scopes),
            ("mcp-session-id", &session),
        ];
        let mut response = url.request("POST", &headers, &read.to_string());
        assert_eq!(response.status, status);
        assert_says(&response.next().unwrap().to_string(), &[says]);
    }
}

#[test]
fn scopes_need_something_that_grants_them_except_on_stdio() {
    for auth in ["users", "token=s3cret", "elsewhere"] {
        let mut server = Process::start(&["users", auth, "http=127.0.0.1:0"]);
        assert_says(
            &server.logs("Error"),
            &["`scoped` has `scopes`", "`.authenticate(…)`"],
        );
        assert_eq!(server.exit_code(), Some(1));
    }
    let mut local = Process::initialized(&["users"]);
    local.send(call(1, "scoped", json!({})));
    assert_eq!(text(&local.receive()), "done");
}

#[test]
fn a_session_is_its_openers_alone_and_another_cannot_push_it_out() {
    let (_server, url) = start(&["sessions=4"]);
    let session = open_session(&url, "ada");
    for _ in 0..10 {
        open_session(&url, "bob");
    }
    let count = call(1, "count", json!({})).to_string();
    for (method, body, status) in [
        ("POST", &*count, 200),
        ("GET", "", 200),
        ("DELETE", "", 202),
    ] {
        let of = |user| {
            url.request(
                method,
                &[("x-user", user), ("mcp-session-id", &session)],
                body,
            )
        };
        assert_eq!(
            [of("bob").status, of("ada").status],
            [404, status],
            "{method}"
        );
    }
}

#[test]
fn each_user_has_a_rate_limit_of_their_own() {
    let (_server, url) = start(&["rate=1"]);
    assert_eq!(text(&call_as(&url, "ada", "count")), "0");
    assert_says(text(&call_as(&url, "ada", "count")), &["rate limit"]);
    assert_eq!(text(&call_as(&url, "bob", "count")), "1");
}

#[test]
fn each_call_ends_in_one_log_line_without_its_values() {
    let (server, url) = start(&["log", "timeout=50"]);
    for (tool, arguments, says) in [
        (
            "echo",
            json!({ "text": "hunter2" }),
            &["outcome=\"ran\"", "answer_bytes=7"][..],
        ),
        (
            "sum",
            json!({ "numbers": ["hunter2"] }),
            &["\"refused\"", "parameters=\"numbers\""],
        ),
        ("scoped", json!({}), &["\"denied\""]),
        ("panic_async", json!({}), &["\"failed\""]),
        ("endless_read", json!({}), &["\"timed out\""]),
        ("no_such_tool", json!({}), &["\"refused\""]),
    ] {
        let request = stateless(call(1, tool, arguments));
        let headers = [modern_headers(&request), vec![("x-user", "ada")]].concat();
        url.request("POST", &headers, &request.to_string());
        let line = server.logs("call ended");
        assert_says(
            &line,
            &[&[tool, "subject=\"ada\"", "duration_ms="], says].concat(),
        );
        assert!(!line.contains("hunter2"), "{line}");
    }
}
