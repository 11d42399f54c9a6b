//! The stdio transport. Each pipe has a thread, so that no state of the server can block us.

mod pipes;
mod process;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio as Pipe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::error::{Error, excerpt};
use super::message::{Asides, Incoming, Next, Request, Transport};
use super::options::Options;
use crate::manifest::{self, MAX_BYTES};
use pipes::{Unfinished, keep_last_lines, lines};
pub use process::stop_all;
use process::{GRACE, Process, lock};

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
    /// Of standard output, then of standard error.
    unfinished: [Unfinished; 2],
    asides: Asides,
    /// The build tool that was started, until the server behind it has sent a message.
    builder: Option<&'static str>,
    timeout: Duration,
}

impl Stdio {
    pub fn start(command: &[OsString], options: &Options) -> Result<Self, Error> {
        let (program, arguments) = command.split_first().ok_or(Error::NotLive)?;
        // Windows looks only for an `.exe`, and `npx` is `npx.cmd`.
        let found = cfg!(windows).then(|| which::which(program).ok()).flatten();
        let mut command = Command::new(found.as_deref().unwrap_or(Path::new(program)));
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
        let unfinished: [Unfinished; 2] = Default::default();
        let stdout = unfinished[0].watch(child.stdout.take().expect("stdout is piped"));
        thread::spawn(move || lines(stdout, MAX_BYTES + 1).try_for_each(|line| read.send(line)));

        let stderr = Arc::new(Mutex::new(VecDeque::new()));
        let stderr_reader = child.stderr.take().map(|pipe| {
            let (pipe, kept) = (unfinished[1].watch(pipe), Arc::clone(&stderr));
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
            unfinished,
            asides: Asides::default(),
            builder: BUILD_TOOLS
                .into_iter()
                .find(|&tool| Path::new(program).file_stem() == Some(tool.as_ref())),
            timeout,
        })
    }

    /// A server that has stopped reading shows itself by not answering, so a failure needs no
    /// report of its own.
    fn send(&self, message: String) {
        if let Some(input) = &self.input {
            let _ = input.try_send(message + "\n");
        }
    }

    /// The message in `line`. Any other text is remembered as stray.
    fn message(&mut self, line: &[u8]) -> Result<Option<Incoming>, Error> {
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
        let message = match Incoming::find(line[start..].trim_end()) {
            // A log may quote a part of a response.
            Err(Error::Unreadable { .. }) if start > 0 => None,
            found => found?,
        };
        let stray = if message.is_some() {
            &line[..start]
        } else {
            &line
        };
        if self.asides.stray.is_none() && !stray.trim().is_empty() {
            self.asides.stray = Some(excerpt(stray));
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
            method: request.method.into(),
            output: self.other_output(),
        }
    }

    fn other_output(&self) -> String {
        let mut out = self.asides.as_postscript();
        let stderr = lock(&self.stderr);
        if !stderr.is_empty() {
            out += "\nThe end of its stderr:";
            out.extend(stderr.iter().map(|line| format!("\n  {line}")));
        }
        out
    }

    fn timed_out(&self, request: &Request) -> Error {
        let building = self.builder.map(|tool| {
            format!(
                "\n`{tool}` may still have been compiling. Build the server first, then try again."
            )
        });
        let prompt = self.unfinished.iter().find_map(Unfinished::text).map(|line| {
            format!("\nIt stopped in the middle of a line. If that is a prompt, nobody can answer it: {line}")
        });
        Error::Timeout {
            method: request.method.into(),
            limit: self.timeout,
            output: String::from_iter(building.into_iter().chain(prompt)) + &self.other_output(),
        }
    }
}

impl Transport for Stdio {
    fn exchange(&mut self, request: &Request) -> Result<Incoming, Error> {
        self.send(request.to_json());
        if request.id.is_none() {
            return Ok(Incoming::default());
        }
        while Instant::now() < request.deadline {
            match self.output.recv_timeout(POLL) {
                Ok(line) => {
                    let Some(message) = self.message(&line)? else {
                        continue;
                    };
                    match self.asides.sort(message, request)? {
                        Next::Answered(answer) => return Ok(answer),
                        Next::Reply(reply) => self.send(reply),
                        Next::Wait => {}
                    }
                }
                Err(RecvTimeoutError::Timeout) if self.process.wants_terminal() => {
                    return Err(Error::WantsTerminal {
                        output: self.other_output(),
                    });
                }
                // A child of the server may hold the pipe open after the server has failed.
                Err(RecvTimeoutError::Timeout)
                    if self
                        .process
                        .wait(Duration::ZERO)
                        .is_none_or(|status| status.success()) => {}
                Err(_) => return Err(self.ended(request)),
            }
        }
        Err(self.timed_out(request))
    }

    fn let_finish(&mut self, deadline: Instant) -> Option<bool> {
        self.input = None;
        // Its output must still be read, or it could block while writing.
        while self.process.wait(Duration::ZERO).is_none() && Instant::now() < deadline {
            if let Err(RecvTimeoutError::Disconnected) = self.output.recv_timeout(POLL) {
                self.process.wait(POLL);
            }
        }
        Some(self.process.wait(Duration::ZERO).is_some())
    }

    fn asides(&self) -> &Asides {
        &self.asides
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.input = None;
        self.process.wait(GRACE);
        self.process.stop();
    }
}
