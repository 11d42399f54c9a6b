use std::io::Write;
use std::sync::mpsc::RecvTimeoutError;
use std::thread;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;
use serde_json::{Value, json};

use crate::assert_says;
use crate::process::*;

fn cancel(id: u32) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } })
}

#[tokio::test]
async fn a_real_client_lists_calls_and_is_asked() {
    for settings in [&[][..], &["stdio"]] {
        let mut command = tokio::process::Command::new(SERVER);
        command.args(settings);
        let client = ().serve(TokioChildProcess::new(command).unwrap()).await.unwrap();
        let tools = client.list_all_tools().await.unwrap();
        assert!(tools.iter().any(|tool| tool.name == "get_tool_guide"));
        let asked = client
            .call_tool(CallToolRequestParams::new("ask"))
            .await
            .unwrap();
        assert_eq!(asked.content[0].as_text().unwrap().text, "answered");
        client.cancel().await.unwrap();
    }
}

#[test]
fn every_protocol_revision_gets_the_same_list() {
    let list = request(1, "tools/list", json!({}));
    let mut modern = Process::start(&[]);
    modern.send(stateless(request(0, "server/discover", json!({}))));
    let discovered = modern.receive();
    assert_eq!(
        discovered["result"]["_meta"]["io.modelcontextprotocol/serverInfo"]["name"],
        "framework-tests"
    );
    modern.send(stateless(list.clone()));
    let expected = modern.receive()["result"].take();
    assert_eq!(
        (&expected["cacheScope"], &expected["ttlMs"]),
        (&json!("private"), &json!(0))
    );
    for id in 2..4 {
        modern.send(stateless(call(id, "echo", json!({ "text": "hi" }))));
        assert_eq!(modern.receive()["result"]["resultType"], "complete");
    }
    modern.send(call(4, "echo", json!({ "text": "no version" })));
    assert_eq!(modern.receive()["error"]["code"], -32602);

    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = Process::start(&[]).initialize(version);
        server.send(&list);
        assert_eq!(
            server.receive()["result"].to_string(),
            json!({ "tools": expected["tools"] }).to_string()
        );
        server.send(request(2, "tools/list", json!({ "cursor": "x" })));
        assert_eq!(server.receive()["error"]["code"], -32602);
        server.assert_serves();
    }
}

#[cfg(unix)]
#[test]
fn a_socket_serves_like_a_pipe_even_when_left_non_blocking() {
    use std::os::fd::OwnedFd;
    let (ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
    let child = Process::command(&[])
        .stdin(input)
        .stdout(output)
        .spawn()
        .unwrap();
    let mut server = Process::of(child, ours.try_clone().unwrap(), ours).initialize("2025-11-25");
    server.send(call(1, "count", json!({ "padding": 3_000_000 })));
    assert_eq!(text(&server.receive()).len(), 3_000_001);
}

#[test]
fn prints_and_children_cannot_touch_the_stream() {
    let mut server = Process::initialized(&[]);
    server.send(call(1, "noisy", json!({})));
    assert_eq!(text(&server.receive()), "true");
    server.logs("noise from the tool");
    server.logs("the child read Some(0)");
}

#[test]
fn a_plain_function_does_not_stall_other_calls() {
    let mut server = Process::initialized(&[]);
    for id in 0..32 {
        server.send(call(id, "sleep", json!({ "ms": 600_000 })));
        server.logs("sleep started");
    }
    server.assert_serves();
}

#[test]
fn a_call_that_timed_out_keeps_its_slot() {
    let mut server = Process::initialized(&["timeout=1"]);
    for id in 0..256 {
        server.send(call(id, "sleep", json!({ "ms": 600_000 })));
        assert_says(text(&server.receive()), &["timed out"]);
    }
    server.send(call(256, "echo", json!({ "text": "queued" })));
    server.send(request(257, "ping", json!({})));
    assert_eq!(server.receive()["id"], 257, "the ping overtakes the call");
    let waited = server.output.recv_timeout(Duration::from_millis(300));
    assert_eq!(waited, Err(RecvTimeoutError::Timeout));
}

#[test]
fn the_largest_message_is_served_beside_a_call_that_never_ends() {
    let mut server = Process::initialized(&[]);
    server.send(call(1, "endless_read", json!({})));
    let envelope = call(2, "echo", json!({ "text": "" })).to_string().len();
    let largest = "x".repeat((16 << 20) - envelope);
    server.send(call(2, "echo", json!({ "text": largest })));
    assert!(text(&server.receive()) == largest);
    server.send(call(3, "echo", json!({ "text": largest + "x" })));
    assert_eq!(server.receive()["error"]["code"], -32600);
}

#[test]
fn a_line_that_is_no_message_gets_an_error_and_the_next_works() {
    let mut server = Process::initialized(&["limit=2000"]);
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    for (line, code, id, says) in [
        ("{ not json".to_owned(), -32700, json!(null), "not JSON"),
        ("[]".to_owned(), -32600, json!(null), "not one JSON-RPC"),
        (
            r#"{"id":7,"method":"ping"}"#.to_owned(),
            -32600,
            json!(7),
            "not one JSON-RPC",
        ),
        (
            call(8, "echo", json!({ "text": "x".repeat(300_000) })).to_string(),
            -32600,
            json!(8),
            "2000 bytes",
        ),
        (
            call(9, "echo", json!({ "text": 0 }))
                .to_string()
                .replace(":0}", &format!(":{deep}}}")),
            -32600,
            json!(9),
            "128 levels",
        ),
    ] {
        server.send(line);
        let answer = server.receive();
        assert_eq!(
            (&answer["error"]["code"], &answer["id"]),
            (&json!(code), &id)
        );
        assert_says(answer["error"]["message"].as_str().unwrap(), &[says]);
        server.assert_serves();
    }
    server
        .input
        .as_mut()
        .unwrap()
        .write_all(b"\xff\xfe\n")
        .unwrap();
    assert_eq!(server.receive()["error"]["code"], -32700);
}

#[test]
fn what_expects_no_answer_gets_none() {
    let mut server = Process::start(&[]);
    server.send(json!({ "jsonrpc": "2.0", "id": 5, "result": {} }));
    let mut server = server.initialize("2025-11-25");
    server.send("\r");
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": 3 }));
    server.assert_serves();
}

#[test]
fn cancellations_pass_a_queue_of_calls() {
    let mut server = Process::initialized(&[]);
    (0..1_000).for_each(|id| server.send(call(id, "endless_read", json!({}))));
    (0..1_000).rev().for_each(|id| server.send(cancel(id)));
    server.assert_serves();
}

#[test]
fn a_client_that_stops_reading_is_pushed_back_and_loses_nothing() {
    const CALLS: u32 = 6_000;
    let mut server = Process::initialized(&[]);
    let mut input = server.input.take().unwrap();
    let flood = thread::spawn(move || {
        (0..CALLS).for_each(|id| {
            writeln!(input, "{}", call(id, "count", json!({ "padding": 2_000 }))).unwrap()
        });
    });
    thread::sleep(Duration::from_secs(1));
    assert!(
        !flood.is_finished(),
        "the server took every call without being read"
    );
    let mut ids: Vec<_> = (0..CALLS)
        .map(|_| server.receive()["id"].as_u64().unwrap())
        .collect();
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..CALLS.into()));
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn a_write_that_is_told_to_stop_does_not_wait_for_its_progress_to_be_read() {
    let mut server = Process::initialized(&["timeout=2000"]);
    let params = json!({ "name": "talkative_write", "_meta": { "progressToken": "p" } });
    server.send(request(1, "tools/call", params));
    server.logs("write finished");
}

#[test]
fn the_end_of_input_before_initialize_is_a_clean_exit() {
    let mut server = Process::start(&[]);
    server.input = None;
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn the_end_of_input_waits_longer_than_rmcp_would() {
    let mut server = Process::initialized(&[]);
    server.send(call(1, "sleep", json!({ "ms": 5_500 })));
    server.input = None;
    assert_eq!(text(&server.receive()), "slept");
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn the_wait_at_the_end_of_input_is_bounded() {
    let mut server = Process::initialized(&["drain=100"]);
    server.send(call(1, "sleep", json!({ "ms": 600_000 })));
    server.send(call(2, "stubborn_write", json!({})));
    server.input = None;
    assert_eq!(server.receive()["id"], 2, "a write is told before the exit");
    assert_eq!(server.exit_code(), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_that_leaves_behind_a_full_queue_is_noticed() {
    let mut server = Process::initialized(&["drain=100"]);
    (0..1_300).for_each(|id| server.send(call(id, "endless_read", json!({}))));
    server.input = None;
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn every_request_that_was_read_is_answered_and_every_cut_write_is_logged() {
    let mut server = Process::initialized(&["drain=1000"]);
    (0..1_000).for_each(|id| server.send(call(id, "slow_write", json!({ "ms": 600_000 }))));
    server.input = None;
    let answers = Vec::from_iter((0..1_000).map(|_| server.receive()));
    let saying = |part| {
        answers
            .iter()
            .filter(|answer| message(answer).contains(part))
            .count()
    };
    assert_eq!(
        [saying("may be half done"), saying("did not run")],
        [256, 744]
    );
    for _ in 0..256 {
        server.logs("`slow_write` was cut short");
    }
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn a_ping_is_answered_while_every_slot_is_taken() {
    let mut server = Process::initialized(&[]);
    (0..300).for_each(|id| server.send(call(id, "endless_read", json!({}))));
    server.send(request(300, "ping", json!({})));
    assert_eq!(server.receive()["id"], 300);
}

#[test]
fn the_end_of_input_fails_requests_that_wait_on_the_client() {
    let mut server = Process::initialized(&[]);
    server.send(call(1, "ask", json!({})));
    assert_eq!(server.receive()["method"], "ping");
    server.input = None;
    assert_eq!(server.receive()["method"], "ping");
    assert_says(text(&server.receive()), &["closed its input"]);
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn the_end_of_input_ends_subscriptions() {
    let mut server = Process::start(&["wrap"]);
    server.send(stateless(request(
        1,
        "subscriptions/listen",
        json!({ "notifications": { "toolsListChanged": true } }),
    )));
    assert_eq!(
        server.receive()["method"],
        "notifications/subscriptions/acknowledged"
    );
    server.input = None;
    assert_eq!(server.receive()["result"]["resultType"], "complete");
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn closed_output_lets_writes_finish_and_exits_with_the_input_open() {
    let mut server = Process::initialized(&[]);
    server.send(call(1, "stubborn_write", json!({})));
    server.logs("write started");
    // The reading thread closes the pipe when it fails to pass a line on.
    server.output = std::sync::mpsc::channel().1;
    server.send(call(2, "count", json!({})));
    server.send(call(3, "sleep", json!({ "ms": 500 })));
    server.logs("write finished");
    assert_eq!(server.exit_code(), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_server_exits_when_its_output_closes_and_not_when_it_is_one_way() {
    use std::os::fd::OwnedFd;
    let pipe = std::io::pipe().unwrap();
    let socket = std::os::unix::net::UnixStream::pair().unwrap();
    socket.0.shutdown(std::net::Shutdown::Write).unwrap();
    let channels: [(OwnedFd, OwnedFd); 2] = [
        (pipe.0.into(), pipe.1.into()),
        (socket.0.into(), socket.1.into()),
    ];
    for (ours, theirs) in channels {
        let mut command = Process::command(&[]);
        command.stdin(std::process::Stdio::piped()).stdout(theirs);
        let mut child = command.spawn().unwrap();
        let input = child.stdin.take().unwrap();
        let mut server = Process::of(child, input, std::io::empty());
        let mut answers =
            std::io::BufRead::lines(std::io::BufReader::new(std::fs::File::from(ours)));
        for message in [
            initialize("2025-11-25"),
            call(1, "sleep", json!({ "ms": 50 })),
        ] {
            server.send(message);
            assert!(!answers.next().unwrap().unwrap().contains("cancelled"));
        }
        drop(answers);
        assert_eq!(server.exit_code(), Some(0));
    }
}

#[tokio::test]
async fn run_inside_a_runtime_names_the_fix() {
    assert_says(
        &toolguide::server!().run().unwrap_err().to_string(),
        &["`serve_stdio().await`"],
    );
}
