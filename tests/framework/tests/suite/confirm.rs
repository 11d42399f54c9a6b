//! A tool that waits for its user's approval.

use std::sync::{Arc, Mutex};

use rmcp::ServerHandler;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult};
use serde_json::{Value, json};
use toolguide::testing::{self, Choice, Client, Reply};
use toolguide::{Context, Handler, Identity, Server, State, mcp_tool};

use crate::process::*;
use crate::{assert_says, client, refusal};

type Log = Arc<Mutex<Vec<String>>>;

/// Deletes a note.
#[mcp_tool(confirm = "Delete {name} {{{depth}}}, {reason}?")]
fn delete(
    #[arg(alias = "title")] name: String,
    #[arg(default = 2)] depth: u8,
    reason: Option<String>,
    log: State<Mutex<Vec<String>>>,
) -> String {
    log.lock().unwrap().push(format!("ran {name}"));
    format!("{name} {depth} {reason:?}")
}

/// Has the parameters of `delete`.
#[mcp_tool(confirm = "Archive {name}?")]
async fn archive(name: String, #[arg(default = 2)] depth: u8) -> String {
    format!("{name} {depth}")
}

/// Asks a question of its own, under the name that ours has.
#[mcp_tool(confirm = "Rename?")]
async fn rename(context: Context) -> CallToolResponse {
    let Some(answers) = context.input_responses() else {
        assert_eq!(context.request_state(), None);
        let schema = json!({ "type": "object", "properties": { "to": { "type": "string" } } });
        let params = json!({ "message": "To what?", "requestedSchema": schema });
        let requests = json!({ "confirm": { "method": "elicitation/create", "params": params } });
        let requests = serde_json::from_value(requests).unwrap();
        return InputRequiredResult::new(requests, Some("mine".into())).into();
    };
    let (to, state) = (
        &answers["confirm"]["content"]["to"],
        context.request_state(),
    );
    CallToolResult::success(vec![ContentBlock::text(format!("{to} {state:?}"))]).into()
}

fn server(log: &Log) -> Server {
    here!().state(log.clone())
}

/// A client whose user always chooses `choice`. The log has the questions and the runs.
fn user(choice: Choice) -> (Client, Log) {
    let log = Log::default();
    let asked = log.clone();
    let client = client(server(&log)).answering(move |question| {
        asked.lock().unwrap().push(question.into());
        choice.clone()
    });
    (client, log)
}

fn taken(log: &Log) -> Vec<String> {
    std::mem::take(&mut log.lock().unwrap())
}

#[tokio::test]
async fn the_user_sees_the_arguments_that_the_tool_will_get() {
    let (client, log) = user(Choice::Accept);
    let reply = client
        .call("delete", json!({ "title": "a" }))
        .await
        .unwrap();
    assert_eq!(reply.text(), "a 2 None");
    assert_eq!(taken(&log), ["Delete a {2}, (not given)?", "ran a"]);
}

#[tokio::test]
async fn the_model_is_told_why_the_tool_did_not_run() {
    let log = Log::default();
    let mute = (client(server(&log)), log);
    for ((client, log), why) in [
        (user(Choice::Decline), "the user declined"),
        (user(Choice::Dismiss), "the user dismissed"),
        (mute, "this client cannot ask"),
    ] {
        let reply = client.call("delete", json!({ "name": "a" })).await.unwrap();
        assert!(reply.is_error());
        assert_says(&reply.text(), &["`delete` did not run", why]);
        assert!(!taken(&log).contains(&"ran a".into()));
    }
}

#[tokio::test]
async fn nobody_is_asked_about_a_call_that_is_refused_or_that_a_hook_stops() {
    let server = server(&Log::default()).around(async |call| match call.tool().name() {
        "archive" => Err(rmcp::ErrorData::invalid_request("frozen", None)),
        _ => call.run().await,
    });
    let client = client(server).answering(|question| panic!("{question}"));
    let refused = client.call("delete", json!({ "name": [] })).await.unwrap();
    assert_says(&refused.text(), &["Fix these arguments"]);
    let stopped = client.call("archive", json!({ "name": "a" })).await;
    assert_eq!(stopped.unwrap_err().message, "frozen");
}

#[tokio::test]
async fn values_are_bounded_plain_text() {
    let (client, log) = user(Choice::Decline);
    let shown = async |name: &str| {
        client
            .call("archive", json!({ "name": name }))
            .await
            .unwrap();
        taken(&log)[0]["Archive ".len()..]
            .strip_suffix('?')
            .unwrap()
            .to_owned()
    };
    for plain in [r#"C:\it's "naïve" 🦀"#, "{depth}", "नमस्ते", "e\u{301}"] {
        assert_eq!(shown(plain).await, plain);
    }
    assert_eq!(shown("a\n\u{202e}\u{1b}[2J").await, r"a\n\u{202e}\u{1b}[2J");
    assert_eq!(shown("").await, r#""""#);
    let long = shown(&"é".repeat(5_000)).await;
    assert_eq!(long, "é".repeat(200) + "… (4800 more characters)");

    let mut rng = fastrand::Rng::with_seed(1);
    let alphabet = [
        'a',
        '"',
        '\\',
        '\'',
        '\r',
        '\n',
        '\0',
        '\u{2028}',
        '\u{2066}',
        '\u{e0041}',
    ];
    for _ in 0..200 {
        let name = String::from_iter((0..rng.usize(..400)).map(|_| rng.choice(alphabet).unwrap()));
        let shown = shown(&name).await;
        assert!(
            shown.len() < 2_000 && !shown.contains(&alphabet[4..]),
            "{shown:?}"
        );
    }
}

#[tokio::test]
async fn a_tool_with_rounds_of_its_own_is_approved_once_and_keeps_its_state() {
    let (client, log) = user(Choice::Submit(json!({ "to": "b" })));
    let reply = client.call("rename", json!({})).await.unwrap();
    assert_eq!(reply.text(), r#""b" Some("mine")"#);
    assert_eq!(taken(&log), ["Rename?", "To what?"]);
}

/// One round as `subject`, which always carries an acceptance. `Err` is the state of a new question.
async fn round(handler: &Handler, subject: &str, mut params: Value) -> Result<String, String> {
    let mut request = testing::context().request().clone();
    request.extensions.insert(Identity::new(subject));
    request.meta = serde_json::from_value(with_forms(json!({}))["params"]["_meta"].take()).unwrap();
    params["inputResponses"] = json!({ "confirm": { "action": "accept" } });
    let members = params.as_object_mut().unwrap();
    members.retain(|_, value| !value.is_null());
    let response = handler.call_tool(serde_json::from_value(params).unwrap(), request);
    match response.await.unwrap() {
        CallToolResponse::Complete(result) => Ok(Reply(result).text()),
        CallToolResponse::InputRequired(asked) => Err(asked.request_state.unwrap()),
        other => panic!("{other:?}"),
    }
}

fn with_forms(request: Value) -> Value {
    let mut request = stateless(request);
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({ "elicitation": {} });
    request
}

#[tokio::test]
async fn an_approval_holds_once_for_one_user_tool_and_arguments() {
    let log = Log::default();
    let handler = server(&log).into_handler().unwrap();
    let params = |tool, name, state: Option<&str>| json!({ "name": tool, "arguments": { "name": name }, "requestState": state });
    let state = round(&handler, "ada", params("delete", "a", None))
        .await
        .unwrap_err();

    let mut misuses = vec![
        ("grace", params("delete", "a", Some(&state))),
        ("ada", params("archive", "a", Some(&state))),
        ("ada", params("delete", "b", Some(&state))),
        ("ada", params("delete", "a", Some(""))),
    ];
    for at in 0..state.len() {
        let other = if &state[at..=at] == "A" { "B" } else { "A" };
        let altered = [&state[..at], other, &state[at + 1..]].concat();
        misuses.push(("ada", params("delete", "a", Some(&altered))));
    }
    for (subject, params) in misuses {
        let reply = round(&handler, subject, params).await.unwrap();
        assert_says(&reply, &["did not run", "not issued for this user"]);
    }
    assert!(taken(&log).is_empty());

    let approved = params("delete", "a", Some(&state));
    assert_eq!(
        round(&handler, "ada", approved.clone()).await.unwrap(),
        "a 2 None"
    );
    assert_ne!(round(&handler, "ada", approved).await.unwrap_err(), state);
    assert_eq!(taken(&log), ["ran a"]);
}

#[test]
fn another_process_takes_the_answer_only_if_it_has_the_key() {
    let key = format!("approval_key={}", "k".repeat(32));
    let erase = |options: Value| {
        with_forms(call(
            1,
            "erase",
            json!({ "disk": "sda", "_options": options }),
        ))
    };
    let mut first = Process::start(&[&key]);
    first.send(erase(json!({ "a": 1, "b": 2 })));
    let asked = first.receive()["result"].take();
    assert_eq!(
        asked["inputRequests"]["confirm"]["params"]["message"],
        "Erase sda?"
    );

    let mut answer = erase(json!({ "b": 2, "a": 1 }));
    answer["params"]["requestState"] = asked["requestState"].clone();
    answer["params"]["inputResponses"] = json!({ "confirm": { "action": "accept" } });
    for (settings, says) in [(&[&*key][..], "erased sda"), (&[], "`approval_key`")] {
        let mut second = Process::start(settings);
        second.send(&answer);
        assert_says(text(&second.receive()), &[says]);
    }
}

#[test]
fn an_older_client_is_asked_while_its_call_waits() {
    let mut server = Process::start(&[]);
    let mut hello = initialize("2025-11-25");
    hello["params"]["capabilities"] = json!({ "elicitation": {} });
    server.send(hello);
    server.receive();
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    let ask = |server: &mut Process, id| {
        server.send(call(id, "erase", json!({ "disk": "sda" })));
        let question = server.receive();
        assert_eq!(question["params"]["message"], "Erase sda?");
        question["id"].clone()
    };

    // Cancelling withdraws the question. A late approval runs nothing, as the count below shows.
    let late = ask(&mut server, 1);
    let cancel = json!({ "requestId": 1 });
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": cancel }));
    assert_eq!(server.receive()["params"]["requestId"], late);
    server.send(json!({ "jsonrpc": "2.0", "id": late, "result": { "action": "accept" } }));

    for (id, (member, answer, says)) in (2..).zip([
        (
            "result",
            json!({ "action": "decline" }),
            "the user declined",
        ),
        (
            "result",
            json!({ "action": "cancel" }),
            "the user dismissed",
        ),
        ("result", json!({ "action": "yes" }), "failed to ask"),
        (
            "error",
            json!({ "code": -32601, "message": "no" }),
            "failed to ask",
        ),
        (
            "result",
            json!({ "action": "accept" }),
            "erased sda, call 0",
        ),
    ]) {
        let question = ask(&mut server, id);
        server.send(json!({ "jsonrpc": "2.0", "id": question, member: answer }));
        assert_says(text(&server.receive()), &[says]);
    }
}

#[test]
fn a_short_key_is_refused() {
    assert_says(&refusal(here!().approval_key("hunter2")), &["32 bytes"]);
}
