//! The misbehaving server as a child process, driven line by line.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const SERVER: &str = env!("CARGO_BIN_EXE_framework-tests");
/// Only there so that a fault fails the test instead of hanging it.
pub const PATIENCE: Duration = Duration::from_secs(25);

pub struct Process {
    pub child: Child,
    pub input: Option<Box<dyn Write + Send>>,
    pub output: Receiver<String>,
    log: Receiver<String>,
}

fn lines(from: impl Read + Send + 'static, buffered: usize) -> Receiver<String> {
    let (sender, receiver) = sync_channel(buffered);
    thread::spawn(move || {
        BufReader::new(from)
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    receiver
}

impl Process {
    pub fn start(settings: &[&str]) -> Self {
        let mut child = Self::command(settings)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Self::of(child, input, output)
    }

    pub fn command(settings: &[&str]) -> Command {
        let mut command = Command::new(SERVER);
        command
            .args(settings)
            .env_remove("RUST_BACKTRACE")
            .stderr(Stdio::piped());
        command
    }

    /// Output is read only as fast as the test takes it.
    pub fn of(
        mut child: Child,
        input: impl Write + Send + 'static,
        output: impl Read + Send + 'static,
    ) -> Self {
        Self {
            input: Some(Box::new(input)),
            output: lines(output, 0),
            log: lines(child.stderr.take().unwrap(), 10_000),
            child,
        }
    }

    pub fn initialized(settings: &[&str]) -> Self {
        Self::start(settings).initialize("2025-11-25")
    }

    pub fn initialize(mut self, version: &str) -> Self {
        self.send(initialize(version));
        assert_eq!(self.receive()["result"]["protocolVersion"], version);
        self.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        self
    }

    pub fn send(&mut self, line: impl ToString) {
        self.input
            .as_mut()
            .unwrap()
            .write_all((line.to_string() + "\n").as_bytes())
            .unwrap();
    }

    #[track_caller]
    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.output.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    /// The next answer is to a new call, so nothing else was answered meanwhile.
    #[track_caller]
    pub fn assert_serves(&mut self) {
        self.send(call(9_999, "echo", json!({ "text": "alive" })));
        assert_eq!(text(&self.receive()), "alive");
    }

    /// Waits for a line of stderr that holds `part`.
    #[track_caller]
    pub fn logs(&self, part: &str) -> String {
        loop {
            let line = self.log.recv_timeout(PATIENCE).expect(part);
            if line.contains(part) {
                return line;
            }
        }
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status.code();
            }
            thread::sleep(Duration::from_millis(10));
        }
        panic!("the server did not exit");
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": params, "id": id })
}

pub fn initialize(version: &str) -> Value {
    let client = json!({ "name": "test", "version": "0" });
    request(
        0,
        "initialize",
        json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client }),
    )
}

pub fn call(id: u32, name: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({ "name": name, "arguments": arguments }),
    )
}

/// The request as protocol 2026-07-28 sends it, with no session.
pub fn stateless(mut request: Value) -> Value {
    let meta = &mut request["params"]["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request
}

#[track_caller]
pub fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{answer}"))
}

/// The message of an answer that is a protocol error.
#[track_caller]
pub fn message(answer: &Value) -> &str {
    let message = answer["error"]["message"].as_str();
    message.unwrap_or_else(|| panic!("{answer}"))
}
