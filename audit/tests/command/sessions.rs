//! Replicas, and sessions that a server loses.

use serde_json::json;

use crate::mock::{Mock, Request, response};
use crate::support::{column, run};

/// A server of two pages, whose cursors and sessions each last for `requests` requests.
fn forgetful(mut requests: impl Iterator<Item = usize> + Send + 'static) -> Mock {
    let (mut session, mut left) = (0, 0);
    Mock::start(move |request: &Request| {
        let cursor = &request.body["params"]["cursor"];
        match request.method() {
            "server/discover" => response(400, &[], "no session"),
            "initialize" => {
                assert!(!request.head.contains("mcp-session-id"));
                (session, left) = (session + 1, requests.next().unwrap());
                response(
                    200,
                    &[&format!("mcp-session-id: {session}")],
                    request.message("{}"),
                )
            }
            _ if left == 0
                || !request
                    .head
                    .contains(&format!("mcp-session-id: {session}\r")) =>
            {
                response(404, &[], "")
            }
            _ => {
                left -= 1;
                match cursor.as_str() {
                    None => request.answer(
                        json!({"tools": [{"name": "a"}], "nextCursor": session.to_string()}),
                    ),
                    Some(own) if own == session.to_string() => {
                        request.answer(json!({"tools": [{"name": "b"}]}))
                    }
                    Some(_) => request.refuse(-32602),
                }
            }
        }
    })
}

#[test]
fn a_server_of_both_eras_is_asked_without_a_session() {
    let mock = Mock::start(|request| match request.method() {
        "server/discover" => request.answer(json!({
            "supportedVersions": ["2025-11-25", "2026-07-28"],
            "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "shop", "version": "2"}},
        })),
        _ => request.answer(json!({"tools": [{"name": "a"}]})),
    });
    let manifest = run(&format!("list {}", mock.url)).exits(0).json();
    assert_eq!(
        manifest["serverInfo"],
        json!({"name": "shop", "version": "2"})
    );
    let requests = mock.requests();
    assert_eq!(
        Vec::from_iter(requests.iter().map(Request::method)),
        ["server/discover", "tools/list"]
    );
}

#[test]
fn a_lost_session_is_started_anew_wherever_it_is_lost() {
    for lasts in 0..3 {
        let mock = forgetful([lasts, 100].into_iter());
        let manifest = run(&format!("list {}", mock.url)).exits(0).json();
        assert_eq!(column(&manifest["tools"], "name"), ["a", "b"]);
    }
}

#[test]
fn a_server_that_loses_every_session_is_told_why() {
    let mock = forgetful(std::iter::repeat(0));
    run(&format!("list {}", mock.url))
        .exits(2)
        .says("routing by `Mcp-Session-Id`");
}
