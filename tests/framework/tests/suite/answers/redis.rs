//! Real processes around a real Redis or Valkey server. `tests/framework/with-redis` runs these.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use toolguide::RedisStore;

use super::notice;
use crate::assert_says;
use crate::process::Process;

/// A server of this test's own, which is killed when it is dropped.
struct Redis(Child);

impl Redis {
    fn start(port: u16) -> Self {
        let program = std::env::var("REDIS_SERVER").expect("`with-redis` sets REDIS_SERVER");
        let mut command = Command::new(program);
        command.args([
            "--bind",
            "127.0.0.1",
            "--save",
            "",
            "--port",
            &port.to_string(),
        ]);
        let mut redis = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(redis.0.stdout.as_mut().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("Ready to accept connections")));
        redis
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn result(process: &mut Process, tool: &str, arguments: Value) -> (String, bool) {
    let params = json!({ "name": tool, "arguments": arguments });
    process.send(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
    let result = process.receive()["result"].take();
    (
        result["content"][0]["text"].as_str().unwrap().into(),
        result["isError"] == true,
    )
}

/// The handle of a new answer of 30,000 numbers, or `null`.
fn answer(process: &mut Process) -> Value {
    let text = json!(Vec::from_iter(0..30_000)).to_string();
    let (first, is_error) = result(process, "echo", json!({ "text": text }));
    assert!(!is_error && first.contains("[0,1,2,"));
    notice(&first)["answer"].take()
}

fn last_page(process: &mut Process, handle: &Value) -> String {
    result(
        process,
        "read_answer",
        json!({ "answer": handle, "from": -2 }),
    )
    .0
}

#[test]
#[ignore = "needs a Redis or Valkey server"]
fn one_process_answers_another_reads_and_the_store_is_killed() {
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let store = format!("redis=redis://127.0.0.1:{port}");
    let redis = Redis::start(port);
    let [mut one, mut other] = [(); 2].map(|()| Process::initialized(&[&store]));
    let end = r#""items":[29998,29999]"#;

    let (read, unread) = (answer(&mut one), answer(&mut one));
    assert_says(&last_page(&mut other, &read), &[end]);

    drop(redis);
    assert_eq!(answer(&mut one), Value::Null);
    assert_says(&last_page(&mut other, &unread), &["cannot be reached"]);
    assert_says(&last_page(&mut other, &read), &[end]);
    let mut started_while_down = Process::initialized(&[&store]);
    assert_eq!(answer(&mut started_while_down), Value::Null);

    let _redis = Redis::start(port);
    assert_says(&last_page(&mut other, &unread), &["expired"]);
    for process in [&mut one, &mut started_while_down] {
        assert_says(&last_page(&mut other, &answer(process)), &[end]);
    }
}

#[test]
fn a_wrong_address_is_refused_without_its_password() {
    let refusal = RedisStore::new("http://:hunter2@localhost")
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("redis://host:port") && !refusal.contains("hunter2"),
        "{refusal}"
    );
}
