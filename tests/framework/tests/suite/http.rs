//! HTTP's own rules: who gets in, which headers count, and the forms of a response.

use serde_json::{Value, json};

use crate::process::*;
use crate::ways::{Way, on};
use crate::wire::{Headers, Response, Url, modern_headers};
use crate::{assert_says, refusal};

const LOCAL: &str = "http=127.0.0.1:0";

fn start(settings: &[&str]) -> (Process, Url) {
    let server = Process::start(settings);
    let url = Url::of(&server);
    (server, url)
}

/// Sends `request` in protocol 2026-07-28, with these headers in place of its own.
fn post(url: &Url, request: Value, headers: Headers) -> Response {
    let mut all = modern_headers(&request);
    all.retain(|(name, _)| headers.iter().all(|(given, _)| given != name));
    all.extend(headers);
    url.request("POST", &all, &stateless(request.clone()).to_string())
}

fn echo() -> Value {
    call(1, "echo", json!({ "text": "hello" }))
}

#[test]
fn host_and_origin_must_be_allowed() {
    let (_server, url) = start(&[
        "elsewhere",
        "host=mcp.example",
        "origin=https://app.example:443",
        LOCAL,
    ]);
    for (header, status) in [
        (("host", "MCP.example:8080"), 200),
        (("host", "[::1]:80"), 200),
        (("host", "other.example"), 403),
        (("host", "localhost.other.example"), 403),
        (("host", ""), 403),
        (("origin", "http://localhost:3000"), 200),
        (("origin", "https://app.example"), 200),
        (("origin", "https://app.example:444"), 403),
        (("origin", "http://app.example:443"), 403),
        (("origin", "https://other.example"), 403),
        (("origin", "null"), 403),
    ] {
        assert_eq!(post(&url, echo(), &[header]).status, status, "{header:?}");
    }
    let server = || {
        toolguide::server!()
            .within("crate::guides")
            .auth_handled_elsewhere()
    };
    for wrong in [
        server().allowed_hosts(["https://mcp.example"]),
        server().allowed_hosts(["*.example"]),
        server().allowed_origins(["app.example"]),
        server().allowed_origins(["https://app.example/page"]),
    ] {
        assert_says(
            &wrong.http_service().unwrap_err().to_string(),
            &["write it as"],
        );
    }
}

#[test]
fn an_allowed_origin_gets_cors_before_it_is_authenticated() {
    let (_server, url) = start(&["token=s3cret", "origin=https://app.example", LOCAL]);
    let origin = ("origin", "https://app.example");
    let asked = (
        "access-control-request-headers",
        "authorization,mcp-param-region",
    );
    let preflight = url.request("OPTIONS", &[origin, asked], "");
    assert_eq!(preflight.status, 200);
    assert_eq!(
        preflight.header("access-control-allow-headers"),
        Some(asked.1)
    );
    let refused = post(&url, echo(), &[origin]);
    assert_eq!(refused.status, 401);
    assert_eq!(
        refused.header("access-control-allow-origin"),
        Some(origin.1)
    );
    let exposed = refused.header("access-control-expose-headers").unwrap();
    assert_says(exposed, &["mcp-session-id", "www-authenticate"]);
    let other = url.request("OPTIONS", &[("origin", "https://other.example")], "");
    assert_eq!(
        (other.status, other.header("access-control-allow-origin")),
        (403, None)
    );
}

#[test]
fn a_token_is_required_once_set_wherever_the_service_is_mounted() {
    for how in [LOCAL, "mounted"] {
        let (_server, url) = start(&["token=s3cret", how]);
        for (sent, status) in [
            ("", 401),
            ("Bearer s3cret", 200),
            ("bearer s3cret", 200),
            ("Bearer s3cre", 401),
            ("Basic s3cret", 401),
            ("Bearer", 401),
        ] {
            assert_eq!(
                post(&url, echo(), &[("authorization", sent)]).status,
                status,
                "{sent}"
            );
        }
    }
}

#[test]
fn an_exposed_server_without_a_word_on_auth_does_not_start() {
    for settings in [
        &["http=0.0.0.0:0"][..],
        &["mounted"],
        &["host=mcp.example", LOCAL],
    ] {
        let mut server = Process::start(settings);
        assert_says(
            &server.logs("Error: anyone who can reach"),
            &["`.bearer_token(…)`"],
        );
        assert_eq!(server.exit_code(), Some(1));
    }
}

#[test]
fn a_proxy_cannot_make_an_unguarded_server_public() {
    for (settings, status) in [(&[LOCAL][..], 403), (&["elsewhere", LOCAL], 200)] {
        let (_server, url) = start(settings);
        assert_eq!(post(&url, echo(), &[]).status, 200);
        for header in [
            ("forwarded", "for=192.0.2.1"),
            ("x-forwarded-for", "192.0.2.1"),
        ] {
            assert_eq!(post(&url, echo(), &[header]).status, status);
        }
    }
}

#[test]
fn a_setting_that_would_be_ignored_is_an_error_that_keeps_the_token_to_itself() {
    let server = || toolguide::server!().within("crate::guides");
    let unsendable = server()
        .bearer_token("s3cret\n")
        .http_service()
        .unwrap_err()
        .to_string();
    let twice = server()
        .bearer_token("s3cret")
        .bearer_token("s3cret")
        .http_service();
    let mounted = server()
        .bearer_token("s3cret")
        .max_connections(5)
        .http_router();
    for (error, says) in [
        (
            refusal(server().bearer_token("s3cret")),
            "would ignore `bearer_token`",
        ),
        (
            refusal(server().max_message_bytes(5)),
            "would ignore `max_message_bytes`",
        ),
        (
            Process::start(&["token=s3cret"]).logs("Error"),
            "stdio would ignore `bearer_token`",
        ),
        (
            mounted.unwrap_err().to_string(),
            "would ignore `max_connections`",
        ),
        (
            twice.unwrap_err().to_string(),
            "a second way to authenticate",
        ),
        (unsendable, "trim or replace it"),
    ] {
        assert!(error.contains(says) && !error.contains("s3cret"), "{error}");
    }
}

#[test]
fn a_header_decides_what_a_caller_sees() {
    let (_server, url) = start(&["roles", LOCAL]);
    for (role, sees) in [("admin", true), ("guest", false)] {
        let says = |request, part| {
            post(&url, request, &[("x-role", role)])
                .text()
                .contains(part)
        };
        assert_eq!(says(request(1, "tools/list", json!({})), "secret"), sees);
        assert_eq!(says(call(1, "get_tool_guide", json!({})), "secret"), sees);
        assert_eq!(says(call(1, "secret", json!({})), "swordfish"), sees);
        let without_its_header = call(1, "secret", json!({ "_region": "eu" }));
        assert_eq!(says(without_its_header, "Mcp-Param-Region"), sees);
    }
}

#[test]
fn what_middleware_attaches_is_among_the_extensions() {
    on(&[Way::Mounted], &["middleware_only"], |server| {
        let list = server.ask(request(1, "tools/list", json!({})));
        assert_says(&list.to_string(), &["\"count\""]);
    });
}

#[test]
fn headers_must_agree_with_the_body() {
    let (_server, url) = start(&[LOCAL]);
    let region = |region: &str| call(1, "secret", json!({ "_region": region }));
    for (request, headers, status) in [
        (echo(), &[("mcp-method", "tools/list")][..], 400),
        (echo(), &[("mcp-method", "")], 400),
        (echo(), &[("mcp-name", "secret")], 400),
        (echo(), &[("mcp-name", "echo"), ("mcp-name", "secret")], 400),
        (echo(), &[("mcp-name", "=?base64?ZWNobw==?=")], 200),
        (echo(), &[("mcp-protocol-version", "2025-11-25")], 400),
        (region("eu"), &[("mcp-param-region", "eu")], 200),
        (region("eu"), &[("mcp-param-region", "us")], 400),
        (region("é"), &[("mcp-param-region", "=?base64?w6k=?=")], 200),
        (
            call(1, "secret", json!({})),
            &[("mcp-param-region", "eu")],
            400,
        ),
    ] {
        let mut response = post(&url, request, headers);
        assert_eq!(response.status, status, "{headers:?}");
        let answer = response.next().unwrap();
        assert_eq!(answer["error"]["code"] == -32020, status == 400, "{answer}");
        assert_eq!(answer["id"], 1);
    }
}

#[test]
fn a_response_is_in_a_form_that_the_client_takes() {
    let (_server, url) = start(&[LOCAL]);
    for (accept, kind) in [
        ("", "application/json"),
        ("*/*", "application/json"),
        ("application/json;q=0.9", "application/json"),
        ("text/event-stream", "text/event-stream"),
    ] {
        let mut response = post(&url, echo(), &[("accept", accept)]);
        assert_eq!(response.header("content-type"), Some(kind));
        assert_eq!(text(&response.next().unwrap()), "hello");
    }
    assert_eq!(post(&url, echo(), &[("accept", "text/html")]).status, 406);
    assert_eq!(
        post(&url, echo(), &[("content-type", "text/plain")]).status,
        415
    );
}

#[test]
fn a_handler_made_per_session_keeps_nothing_for_the_next_caller() {
    for (how, second) in [("wrap", "request-1"), ("wrap_per_session", "request-0")] {
        let (_server, url) = start(&[how, LOCAL]);
        for name in ["request-0", second] {
            assert_says(
                &post(&url, request(1, "prompts/list", json!({})), &[]).text(),
                &[name],
            );
        }
    }
}

#[test]
fn a_tool_asks_its_client_in_a_session_and_is_told_why_it_cannot_without_one() {
    on(&[Way::Session, Way::Mounted], &[], |server| {
        server.send(call(1, "ask", json!({})));
        for _ in 0..2 {
            let id = server.receive()["id"].take();
            server.send(json!({ "jsonrpc": "2.0", "id": id, "result": {} }));
        }
        assert_eq!(text(&server.receive()), "answered");
    });
    on(&[Way::Stateless], &[], |server| {
        assert_eq!(server.session().1, "");
        assert_says(
            text(&server.ask(call(1, "ask", json!({})))),
            &["needs a session"],
        );
        assert_eq!(server.url().request("GET", &[], "").status, 405);
    });
}

#[test]
fn a_stream_that_breaks_is_resumed() {
    on(&[Way::Session], &[], |server| {
        let mut stream = Response::read(server.open(&call(1, "ask", json!({})))).unwrap();
        let last_event = stream.line().unwrap().replace("id: ", "");
        let mut asked = stream.next().unwrap();
        drop(stream);
        let resume = [server.session(), ("last-event-id", &last_event)];
        let mut stream = server.url().request("GET", &resume, "");
        for _ in 0..2 {
            server.send(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": {} }));
            asked = stream.next().unwrap();
        }
        assert_eq!(text(&asked), "answered");
    });
}

#[cfg(unix)]
#[test]
fn health_needs_no_token_and_fails_while_calls_drain() {
    let (server, url) = start(&["token=s3cret", "drain=600000", LOCAL]);
    let health = || {
        url.at("/health")
            .request("GET", &[("host", "10.0.0.7")], "")
            .status
    };
    assert_eq!(health(), 200);
    let write = stateless(call(1, "stubborn_write", json!({})));
    let headers = [
        modern_headers(&write),
        vec![("authorization", "Bearer s3cret")],
    ]
    .concat();
    let _running = url.send("POST", &headers, &write.to_string());
    server.logs("write started");
    server.signal(rustix::process::Signal::TERM);
    assert!((0..1_000).any(|_| health() == 503));
}
