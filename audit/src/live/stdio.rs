//! The stdio transport. Each pipe has a thread, so that no state of the server can block us.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio as Pipe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::error::{excerpt, stray_output};
use super::process::{GRACE, Process, lock};
use super::{Error, Options, Request, Transport, reply_to};
use crate::manifest::{self, MAX_BYTES};

const STDERR_LINES_KEPT: usize = 12;
/// Programs that may compile the server before they start it.
const BUILD_TOOLS: [&str; 12] = [
    "bazel", "cabal", "cargo", "dotnet", "go", "gradle", "gradlew", "make", "mvn", "stack",
    "swift", "zig",
];
const POLL: Duration = Duration::from_millis(50);

pub(super) struct Stdio {
    process: Arc<Process>,
    /// Dropping it closes the server's input.
    input: Option<SyncSender<String>>,
    output: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<VecDeque<String>>>,
    stderr_reader: Option<JoinHandle<()>>,
    stray: Option<String>,
    /// The build tool that was started, until the server behind it has sent a message.
    builder: Option<&'static str>,
    timeout: Duration,
}

impl Stdio {
    pub fn start(command: &[OsString], options: &Options) -> Result<Self, Error> {
        let (program, arguments) = command.split_first().ok_or(Error::NotLive)?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(Pipe::piped())
            .stdout(Pipe::piped());
        command.stderr(if options.show_stderr {
            Pipe::inherit()
        } else {
            Pipe::piped()
        });
        let process = Process::spawn(&mut command).map_err(|reason| Error::Start {
            hint: match reason.kind() {
                io::ErrorKind::NotFound if program.to_string_lossy().contains(' ') => {
                    "; write the command after `--` without quotes around the whole of it"
                }
                io::ErrorKind::NotFound => "; check the program's path",
                _ => "",
            },
            reason,
        })?;

        let mut child = process.child();
        let (input, to_write) = mpsc::sync_channel::<String>(1024);
        let mut stdin = child.stdin.take().expect("stdin is piped");
        thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|line| stdin.write_all(line.as_bytes()))
        });

        let (read, output) = mpsc::sync_channel(1);
        let stdout = child.stdout.take().expect("stdout is piped");
        thread::spawn(move || lines(stdout, MAX_BYTES + 1).try_for_each(|line| read.send(line)));

        let stderr = Arc::new(Mutex::new(VecDeque::new()));
        let stderr_reader = child.stderr.take().map(|pipe| {
            let kept = Arc::clone(&stderr);
            thread::spawn(move || keep_last_lines(pipe, &kept))
        });
        drop(child);
        let (input, timeout) = (Some(input), options.timeout);
        Ok(Self {
            process,
            input,
            output,
            stderr,
            stderr_reader,
            stray: None,
            builder: BUILD_TOOLS
                .into_iter()
                .find(|&tool| Path::new(program).file_stem() == Some(tool.as_ref())),
            timeout,
        })
    }

    /// A server that has stopped reading shows itself by not answering, so a failure needs no
    /// report of its own.
    fn send(&self, message: &Value) {
        if let Some(input) = &self.input {
            let _ = input.try_send(format!("{message}\n"));
        }
    }

    /// The message in `line`. Any other text is remembered as stray.
    fn message(&mut self, line: &[u8]) -> Result<Option<Value>, Error> {
        if line.len() > MAX_BYTES {
            return Err(manifest::Error::TooLarge.into());
        }
        let line = String::from_utf8_lossy(line);
        // A log without a line break runs into the next message.
        let start = if line.starts_with('{') {
            0
        } else {
            line.find("{\"").unwrap_or(0)
        };
        let (message, stray) = match serde_json::from_str::<Value>(&line[start..]) {
            Ok(message) if message.get("jsonrpc").is_some() => (Some(message), &line[..start]),
            Err(error) if error.to_string().starts_with("recursion limit") => {
                return Err(manifest::Error::syntax(&error, 0).into());
            }
            _ => (None, &*line),
        };
        if self.stray.is_none() && !stray.trim().is_empty() {
            self.stray = Some(excerpt(stray));
        }
        self.builder.take_if(|_| message.is_some());
        Ok(message)
    }

    fn ended(&self, request: &Request) -> Error {
        let how = match self.process.wait(GRACE) {
            Some(status) => format!("ended ({status})"),
            None => "closed its output".to_owned(),
        };
        // Its last words may still be in the pipe.
        let deadline = Instant::now() + GRACE;
        while self
            .stderr_reader
            .as_ref()
            .is_some_and(|r| !r.is_finished())
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(1));
        }
        Error::Ended {
            how,
            method: request.method().to_owned(),
            output: self.other_output(),
        }
    }

    fn other_output(&self) -> String {
        let mut out = String::new();
        if let Some(line) = &self.stray {
            out += &format!("\nAlso, {}", stray_output(line));
        }
        let stderr = lock(&self.stderr);
        if !stderr.is_empty() {
            out += "\nThe end of its stderr:";
            out.extend(stderr.iter().map(|line| format!("\n  {line}")));
        }
        out
    }
}

impl Transport for Stdio {
    fn exchange(&mut self, request: &Request) -> Result<Value, Error> {
        self.send(&request.message);
        if request.is_notification() {
            return Ok(Value::Null);
        }
        while Instant::now() < request.deadline {
            match self.output.recv_timeout(POLL) {
                Ok(line) => match self.message(&line)? {
                    Some(message) if request.is_answered_by(&message) => return Ok(message),
                    Some(message) => reply_to(&message).iter().for_each(|reply| self.send(reply)),
                    None => {}
                },
                // A child of the server may hold the pipe open after the server has failed.
                Err(RecvTimeoutError::Timeout)
                    if self
                        .process
                        .wait(Duration::ZERO)
                        .is_none_or(|status| status.success()) => {}
                Err(_) => return Err(self.ended(request)),
            }
        }
        let method = request.method().to_owned();
        let building = self.builder.map(|tool| {
            format!(
                "\n`{tool}` may still have been compiling. Build the server first, then try again."
            )
        });
        Err(Error::Timeout {
            method,
            limit: self.timeout,
            output: building.unwrap_or_default() + &self.other_output(),
        })
    }

    fn stray_output(&self) -> Option<&str> {
        self.stray.as_deref()
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.input = None;
        self.process.wait(GRACE);
        self.process.stop();
    }
}

/// The lines of `pipe`. One that is longer than `limit` comes in pieces.
fn lines(pipe: impl Read, limit: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let read = pipe
            .by_ref()
            .take(limit as u64)
            .read_until(b'\n', &mut line)
            .ok()?;
        (read > 0).then_some(line)
    })
}

/// Keeps the last lines of `pipe`, without the stack frames that would push the message out.
fn keep_last_lines(pipe: impl Read, kept: &Mutex<VecDeque<String>>) {
    let (mut in_backtrace, mut in_line) = (false, false);
    for piece in lines(pipe, 4096) {
        if std::mem::replace(&mut in_line, !piece.ends_with(b"\n")) {
            continue;
        }
        let plain = anstream::adapter::strip_bytes(&piece).into_vec();
        let line = String::from_utf8_lossy(&plain);
        let (text, is_indented) = (line.trim(), line.starts_with([' ', '\t']));
        // Rust's frames need their heading: the causes of an error are numbered in the same way.
        in_backtrace = text.eq_ignore_ascii_case("stack backtrace:")
            || (in_backtrace && (is_indented || text.contains("RUST_BACKTRACE")));
        // As JavaScript, Java and .NET write them.
        let is_frame = is_indented && text.starts_with("at ") && text.contains([':', '(']);
        if in_backtrace || is_frame || text.is_empty() {
            continue;
        }
        let mut kept = lock(kept);
        if kept.len() == STDERR_LINES_KEPT {
            kept.pop_front();
        }
        kept.push_back(excerpt(text));
    }
}
