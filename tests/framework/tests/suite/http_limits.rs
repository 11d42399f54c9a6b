//! What one HTTP client can hold, and what the others get meanwhile.

use std::io::{Read, Write};

use serde_json::json;

use crate::assert_says;
use crate::process::*;
use crate::ways::*;
use crate::wire::{Response, Url};

fn open_session(url: &Url) -> String {
    let opened = url.request("POST", &[], &initialize("2025-11-25").to_string());
    opened.header("mcp-session-id").unwrap().into()
}

fn ping(url: &Url, session: &str) -> u16 {
    let ping = request(1, "ping", json!({})).to_string();
    url.request("POST", &[("mcp-session-id", session)], &ping)
        .status
}

#[test]
fn a_request_past_the_limit_gets_503_until_a_slot_is_free() {
    on(HTTP, &["requests=2"], |server| {
        for id in 0..2 {
            server.send(call(id, "endless_read", json!({})));
            server.logs("read started");
        }
        let mut refused = Response::read(server.open(&call(2, "count", json!({})))).unwrap();
        assert_eq!(
            (refused.status, refused.header("retry-after")),
            (503, Some("1"))
        );
        assert_eq!(refused.next().unwrap()["id"], 2);
        server.cancel(0);
        server.logs("read dropped");
        let mut tries = (0..100).map(|_| server.ask(call(3, "count", json!({}))));
        assert_eq!(
            text(&tries.find(|answer| answer.get("error").is_none()).unwrap()),
            "0"
        );
    });
}

#[test]
fn a_stalled_upload_holds_up_no_small_call_and_makes_way_for_a_large_one() {
    on(
        &[Way::Modern, Way::Mounted],
        &["buffered=4000000"],
        |server| {
            let stalled = server
                .url()
                .send("POST", &[("content-length", "900000")], "{");
            server.assert_serves();
            let large = "x".repeat(900_000);
            assert!(text(&server.ask(call(1, "echo", json!({ "text": large })))) == large);
            assert_eq!(Response::read(stalled).unwrap().status, 408);
        },
    );
}

#[test]
fn an_unread_answer_holds_up_no_small_call_and_makes_way_for_a_large_one() {
    on(
        &[Way::Modern, Way::Mounted],
        &["buffered=4000000"],
        |server| {
            let large = |id| call(id, "count", json!({ "padding": 9_000_000 }));
            let unread = Response::read(server.open(&large(1))).unwrap();
            server.assert_serves();
            assert_eq!(text(&server.ask(large(2))).len(), 9_000_001);
            assert_eq!(unread.count(), 0, "it is cut off");
        },
    );
}

#[test]
fn unread_progress_holds_up_neither_the_write_nor_the_session() {
    on(HTTP, &[], |server| {
        let params = json!({ "name": "talkative_write", "_meta": { "progressToken": "p" } });
        let unread = server.open(&request(1, "tools/call", params));
        server.logs("write finished");
        server.assert_serves();
        assert_eq!(Response::read(unread).unwrap().last().unwrap()["id"], 1);
    });
}

#[test]
fn a_new_session_ends_the_one_that_is_longest_unused() {
    on(&[Way::Session, Way::Mounted], &["sessions=3"], |server| {
        let [second, third] = [(); 2].map(|()| open_session(server.url()));
        server.assert_serves();
        let fourth = open_session(server.url());
        let statuses = [second, third, fourth].map(|session| ping(server.url(), &session));
        assert_eq!(statuses, [404, 200, 200]);
        server.assert_serves();
    });
}

#[test]
fn a_session_ends_when_it_is_deleted_or_long_unused_and_not_while_it_listens() {
    let server = Process::start(&["session_timeout=1000", "http=127.0.0.1:0"]);
    let url = Url::of(&server);
    let listening = open_session(&url);
    let stream = url.request("GET", &[("mcp-session-id", &listening)], "");
    let idle = open_session(&url);
    std::thread::sleep(std::time::Duration::from_millis(1_100));
    assert_eq!([ping(&url, &idle), ping(&url, &listening)], [404, 200]);
    assert_eq!(
        url.request("DELETE", &[("mcp-session-id", &listening)], "")
            .status,
        202
    );
    assert_eq!((stream.count(), ping(&url, &listening)), (0, 404));
}

#[test]
fn an_initialize_too_large_to_keep_is_refused() {
    on(&[Way::Session], &[], |server| {
        let mut request = initialize("2025-11-25");
        request["params"]["clientInfo"]["name"] = "x".repeat(600_000).into();
        assert_says(message(&server.ask(request)), &["too large to keep"]);
        server.assert_serves();
    });
}

#[test]
fn idle_connections_make_way_for_a_caller_and_a_running_call_does_not() {
    on(&[Way::Modern], &["connections=4"], |server| {
        server.send(call(1, "slow_write", json!({ "ms": 2_000 })));
        server.logs("write started");
        let idle = Vec::from_iter((0..20).map(|_| server.url().connect()));
        for mut socket in idle.iter().step_by(2) {
            let _ = socket.write_all(b"POST /mcp HTTP/1.1\r\n");
        }
        server.send(call(2, "echo", json!({ "text": "served" })));
        let mut answers = [(); 2].map(|()| text(&server.receive()).to_owned());
        answers.sort();
        assert_eq!(answers, ["served", "written"]);
    });
}

#[test]
fn a_connection_that_sends_nothing_is_closed() {
    on(&[Way::Modern], &["client_timeout=1000"], |server| {
        assert_eq!(server.url().connect().read(&mut [0]).unwrap(), 0);
    });
}

#[test]
fn a_stream_that_only_listens_makes_way_for_a_caller() {
    on(&[Way::Session], &["connections=1"], |server| {
        let listening = server.url().request("GET", &[server.session()], "");
        server.assert_serves();
        assert_eq!((listening.status, listening.count()), (200, 0));
    });
}

#[test]
fn time_in_a_call_is_not_time_unused() {
    on(&[Way::Session], &["session_timeout=2000"], |server| {
        assert_eq!(
            text(&server.ask(call(1, "sleep", json!({ "ms": 2_200 })))),
            "slept"
        );
        server.assert_serves();
    });
}

#[test]
fn a_client_that_is_still_sending_gets_its_refusal() {
    let server = Process::start(&["token=s3cret", "http=127.0.0.1:0"]);
    let (url, body) = (Url::of(&server), " ".repeat(15 << 20));
    let token = ("authorization", "Bearer s3cret");
    for (headers, status) in [
        (&[][..], 401),
        (&[("host", "other.example")], 403),
        (&[token, ("content-type", "text/plain")], 415),
    ] {
        assert_eq!(url.request("POST", headers, &body).status, status);
    }
}

#[cfg(unix)]
#[test]
fn a_call_that_comes_while_the_server_drains_gets_as_long_as_those_before() {
    on(&[Way::Modern], &["drain=8000"], |server| {
        server.send(call(1, "slow_write", json!({ "ms": 4_000 })));
        server.logs("write started");
        server.signal(rustix::process::Signal::TERM);
        std::thread::sleep(std::time::Duration::from_millis(2_500));
        server.send(call(2, "slow_write", json!({ "ms": 7_000 })));
        for _ in 0..2 {
            assert_eq!(text(&server.receive()), "written");
        }
    });
}
