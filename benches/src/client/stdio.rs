//! Calls over a child's standard input and output.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::process::Process;
use super::{Call, Era, Until};
use crate::project::Binary;

#[derive(Clone, Copy)]
pub enum Channel {
    Pipes,
    /// What Node gives a child.
    Sockets,
}

impl Channel {
    pub const BOTH: [Self; 2] = [Self::Pipes, Self::Sockets];

    /// An end to read and an end to write.
    fn pair(self) -> io::Result<(OwnedFd, OwnedFd)> {
        match self {
            Self::Pipes => io::pipe().map(|(read, write)| (read.into(), write.into())),
            Self::Sockets => UnixStream::pair().map(|(read, write)| (read.into(), write.into())),
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Pipes => "pipes",
            Self::Sockets => "sockets",
        })
    }
}

pub struct Client {
    // First, so that the server is stopped before it can see its streams close.
    pub process: Process,
    pub requests: File,
    pub answers: Answers,
    serial: u64,
}

pub struct Answers {
    reader: BufReader<File>,
    line: Vec<u8>,
}

impl Answers {
    pub fn line(&mut self) -> Result<&[u8]> {
        self.line.clear();
        self.reader.read_until(b'\n', &mut self.line)?;
        ensure!(self.line.ends_with(b"\n"), "the server closed its output");
        Ok(&self.line)
    }

    fn has_line(&self) -> bool {
        memchr::memchr(b'\n', self.reader.buffer()).is_some()
    }
}

impl Client {
    pub fn start(binary: &Binary, channel: Channel, era: Era) -> Result<Self> {
        let mut command = Command::new(&binary.path);
        command.arg(binary.io);
        Self::spawn(command, channel, era)
    }

    pub fn spawn(mut command: Command, channel: Channel, era: Era) -> Result<Self> {
        let ((stdin, requests), (answers, stdout)) = (channel.pair()?, channel.pair()?);
        let child = command.stdin(stdin).stdout(stdout).spawn()?;
        // It holds the child's ends, which would hide an exit.
        drop(command);
        let mut client = Self {
            process: Process::watch(child),
            requests: requests.into(),
            answers: Answers {
                reader: BufReader::with_capacity(256 << 10, answers.into()),
                line: Vec::new(),
            },
            serial: 0,
        };
        if era == Era::Session {
            client.once(&Call::initialize())?;
            let line = format!("{}\n", Era::INITIALIZED);
            client.requests.write_all(line.as_bytes())?;
        }
        Ok(client)
    }

    pub fn once(&mut self, call: &Call) -> Result<()> {
        self.load(call, 1, Until::Calls(1)).map(drop)
    }

    /// Parses the answer, for one that may hold any text, and gives its `result` if it is a success.
    pub fn ask(&mut self, call: &Call) -> Result<Value> {
        let mut request = Vec::new();
        self.serial += 1;
        call.render(self.serial, &mut request);
        self.requests.write_all(&request)?;
        loop {
            let mut message: Value = serde_json::from_slice(self.answers.line()?)?;
            if message.get("method").is_none() {
                let result = &message["result"];
                let is_success = result.is_object() && result["isError"] != true;
                ensure!(
                    is_success,
                    "unexpected answer: {:.400}",
                    message.to_string()
                );
                return Ok(message["result"].take());
            }
        }
    }

    /// The `result` of the last answer.
    pub fn result(&self) -> Result<Value> {
        Ok(serde_json::from_slice::<Value>(&self.answers.line)?["result"].take())
    }

    pub fn rate(&mut self, call: &Call, in_flight: u64, duration: Duration) -> Result<f64> {
        super::rate(duration, |until| self.load(call, in_flight, until))
    }

    /// Keeps calls in flight, replacing all those that one read answers with one write.
    ///
    /// One thread does both, so several calls in flight must fit in the channel's buffer.
    pub fn load(&mut self, call: &Call, in_flight: u64, until: Until) -> Result<u64> {
        let (mut sent, mut answered, mut batch) = (0, 0, Vec::new());
        // Each serial goes in when it is sent and when it is answered.
        let mut unanswered = 0;
        loop {
            batch.clear();
            for _ in 0..until.left(sent).min(in_flight - (sent - answered)) {
                self.serial += 1;
                call.render(self.serial, &mut batch);
                unanswered ^= self.serial;
                sent += 1;
            }
            if answered == sent {
                ensure!(unanswered == 0, "the answers' ids are not the requests'");
                return Ok(answered);
            }
            self.requests.write_all(&batch)?;
            loop {
                unanswered ^= call.check(self.answers.line()?)?;
                answered += 1;
                if answered == sent || !self.answers.has_line() {
                    break;
                }
            }
        }
    }
}
