//! Answers that come as an event stream.

use serde_json::json;

use crate::mock::{Mock, Request, response};
use crate::support::run;

fn stream(events: &str) -> String {
    response(
        200,
        &["content-type: text/event-stream; charset=utf-8"],
        events,
    )
}

fn list(request: &Request) -> String {
    request.message(json!({"tools": [{"name": "only"}]}))
}

#[test]
fn a_stream_is_read_as_the_standard_defines_it() {
    for events in [
        "event: ping\ndata: alive\n\ndata: LIST\n\n",
        "data: not JSON\n\n: a comment\nid: 1\ndata:\n\nevent: message\ndata:LIST\n\n",
        "event: message\rdata: LIST\r\r",
        "\u{feff}data: LIST\r\n\r\n",
        "data:\ndata: LIST\ndata\n\n",
        "event: other\ndata: {\"jsonrpc\":\"2.0\",\"error\":{}}\n\ndata: LIST\n\n",
        "data: LIST",
    ] {
        let mock = Mock::mcp(move |request| stream(&events.replace("LIST", &list(request))));
        run(&format!("list {}", mock.url)).exits(0).says("only");
    }
}

#[test]
fn a_broken_stream_is_resumed_after_its_last_whole_event() {
    let mut answer = String::new();
    let mock = Mock::mcp(move |request| {
        if request.method() == "tools/list" {
            answer = list(request);
            stream(&format!(
                "id: 1\nretry: 1\ndata:\n\nid: 2\ndata: {}",
                &answer[..40]
            ))
        } else if request.head.contains("last-event-id: 1\r") {
            // The connection drops before the promised length.
            stream("id: 5\ndata:\n\nlost").replace("lost", "")
        } else if request.head.starts_with("get") && request.head.contains("last-event-id: 5\r") {
            stream(&format!("data: {answer}\n\n"))
        } else {
            response(400, &[], "")
        }
    });
    run(&format!("list {}", mock.url)).exits(0).says("only");
}

#[test]
fn resuming_ends_with_a_refusal_or_the_timeout() {
    let refusing = Mock::mcp(|request| match request.method() {
        "tools/list" => stream("id: 1\nretry: 1\ndata:\n\n"),
        _ => response(405, &[], ""),
    });
    run(&format!("list {}", refusing.url))
        .exits(2)
        .says("closed its event stream");
    let endless = Mock::mcp(|_| stream("id: 1\nretry: 99999999\ndata:\n\n"));
    run(&format!("list {} --timeout 1", endless.url))
        .exits(2)
        .says("did not answer tools/list");
}
