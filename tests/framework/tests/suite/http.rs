use serde_json::{Value, json};

use crate::process::*;
use crate::{assert_says, refusal};

struct Http {
    process: Process,
    url: String,
}

impl Http {
    fn start(settings: &[&str]) -> Self {
        let process = Process::start(settings);
        let url = process
            .logs("serving")
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned();
        Self { process, url }
    }

    fn post(&self, request: Value, headers: &[(&str, &str)]) -> (u16, String) {
        post(&self.url, request, headers)
    }
}

fn post(url: &str, request: Value, headers: &[(&str, &str)]) -> (u16, String) {
    let agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .new_agent();
    let mut post = agent
        .post(url)
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", request["method"].as_str().unwrap());
    for (name, value) in request["params"]["name"]
        .as_str()
        .map(|name| ("mcp-name", name))
        .iter()
        .chain(headers)
    {
        post = post.header(*name, *value);
    }
    let mut response = post.send(stateless(request.clone()).to_string()).unwrap();
    (
        response.status().as_u16(),
        response.body_mut().read_to_string().unwrap(),
    )
}

fn echo() -> Value {
    call(1, "echo", json!({ "text": "hello" }))
}

#[test]
fn loopback_needs_no_token_and_checks_host_and_origin() {
    let server = Http::start(&[
        "elsewhere",
        "host=mcp.example",
        "origin=https://app.example:443",
        "limit=2000",
        "http=127.0.0.1:0",
    ]);
    let (status, body) = server.post(echo(), &[]);
    assert_eq!(
        (status, text(&serde_json::from_str(&body).unwrap())),
        (200, "hello")
    );
    for (header, status) in [
        (("host", "mcp.example"), 200),
        (("host", "other.example"), 403),
        (("origin", "http://localhost:3000"), 200),
        (("origin", "https://app.example"), 200),
        (("origin", "https://other.example"), 403),
        (("origin", "null"), 403),
    ] {
        assert_eq!(server.post(echo(), &[header]).0, status, "{header:?}");
    }
    assert_eq!(
        server
            .post(call(1, "echo", json!({ "text": "x".repeat(2_000) })), &[])
            .0,
        413
    );
}

#[test]
fn a_token_is_required_once_set_wherever_the_service_is_mounted() {
    for how in ["http=127.0.0.1:0", "mounted"] {
        let server = Http::start(&["token=s3cret", how]);
        assert_eq!(server.post(echo(), &[]).0, 401);
        for (sent, status) in [
            ("Bearer s3cret", 200),
            ("bearer s3cret", 200),
            ("Bearer s3cre", 401),
            ("Basic s3cret", 401),
            ("Bearer", 401),
        ] {
            assert_eq!(
                server.post(echo(), &[("authorization", sent)]).0,
                status,
                "{sent}"
            );
        }
    }
}

#[test]
fn an_exposed_server_without_a_word_on_auth_does_not_start() {
    for settings in [&["http=0.0.0.0:0"][..], &["mounted"]] {
        let mut server = Process::start(settings);
        assert_says(
            &server.logs("Error: anyone who can reach"),
            &["`.bearer_token(…)`"],
        );
        assert_eq!(server.exit_code(), Some(1));
    }
    let server = || toolguide::server!().within("crate::guides");
    assert_says(
        &server()
            .bearer_token("")
            .http_service()
            .unwrap_err()
            .to_string(),
        &["token is empty"],
    );
    assert!(server().auth_handled_elsewhere().http_service().is_ok());
    assert!(!refusal(server().bearer_token("s3cret").read_only()).contains("s3cret"));
}

#[test]
fn a_header_decides_what_a_caller_sees() {
    let server = Http::start(&["roles", "http=127.0.0.1:0"]);
    for (role, sees) in [("admin", true), ("guest", false)] {
        let says = |request, part| server.post(request, &[("x-role", role)]).1.contains(part);
        assert_eq!(says(request(1, "tools/list", json!({})), "secret"), sees);
        assert_eq!(says(call(1, "get_tool_guide", json!({})), "secret"), sees);
        assert_eq!(says(call(1, "secret", json!({})), "swordfish"), sees);
        let without_its_header = call(1, "secret", json!({ "_region": "eu" }));
        assert_eq!(says(without_its_header, "Mcp-Param-Region"), sees);
    }
}

#[test]
fn a_handler_made_per_session_keeps_nothing_for_the_next_caller() {
    for (how, second) in [("wrap", "request-1"), ("wrap_per_session", "request-0")] {
        let server = Http::start(&[how, "http=127.0.0.1:0"]);
        for name in ["request-0", second] {
            assert_says(
                &server.post(request(1, "prompts/list", json!({})), &[]).1,
                &[name],
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn a_signal_lets_calls_in_flight_be_answered() {
    let Http { mut process, url } = Http::start(&["http=127.0.0.1:0"]);
    let caller =
        std::thread::spawn(move || post(&url, call(1, "sleep", json!({ "ms": 300 })), &[]));
    process.logs("sleep started");
    process.signal(rustix::process::Signal::TERM);
    assert_says(&caller.join().unwrap().1, &["slept"]);
    assert_eq!(process.exit_code(), Some(0));
}
