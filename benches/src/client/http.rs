//! Calls over Streamable HTTP on loopback, with one call in flight on each connection.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::process::Process;
use super::{Call, Era, Until};
use crate::project::Binary;

pub struct Server {
    pub process: Process,
    pub port: u16,
    /// The `Authorization` header, if the server prints one before its address.
    credentials: String,
}

impl Server {
    pub fn spawn(mut command: Command) -> Result<Self> {
        let mut child = command.arg("http").stderr(Stdio::piped()).spawn()?;
        let mut stderr = BufReader::new(child.stderr.take().context("no stderr")?);
        let process = Process::watch(child);
        let mut line = String::new();
        stderr.read_line(&mut line)?;
        let mut credentials = String::new();
        if line.starts_with("Authorization:") {
            credentials = std::mem::take(&mut line).replace('\n', "\r\n");
            stderr.read_line(&mut line)?;
        }
        let port = line.split_once("http://127.0.0.1:").map(|(_, rest)| rest);
        let port = port.and_then(|rest| rest.split('/').next()?.parse().ok());
        let port = port.with_context(|| format!("the server did not start: {line}"))?;
        Ok(Self {
            process,
            port,
            credentials,
        })
    }

    /// A connection that is ready to send `call`.
    pub fn connect(&self, era: Era, call: &Call) -> Result<Connection> {
        Connection::open(self.port, &self.credentials, era, call)
    }

    /// Calls a second.
    pub fn rate(
        &self,
        era: Era,
        call: &Call,
        connections: usize,
        duration: Duration,
    ) -> Result<f64> {
        let connections = (0..connections).map(|_| self.connect(era, call));
        let mut connections = connections.collect::<Result<Vec<_>>>()?;
        super::rate(duration, |until| load(&mut connections, call, until))
    }
}

/// Starts a server, and returns its `echo` calls a second.
pub fn rate(binary: &Binary, era: Era, connections: usize, duration: Duration) -> Result<f64> {
    let server = Server::spawn(Command::new(&binary.path))?;
    server.rate(era, &Call::echo(era, "echo"), connections, duration)
}

fn load(connections: &mut [Connection], call: &Call, until: Until) -> Result<u64> {
    connections.iter_mut().try_for_each(|c| c.send(call))?;
    let mut answered = 0;
    loop {
        answered += connections.len() as u64;
        let goes_on = until.left(answered) > 0;
        for connection in &mut *connections {
            let serial = call.check(connection.receive()?)?;
            ensure!(serial == connection.serial, "an answer to another request");
            if goes_on {
                connection.send(call)?;
            }
        }
        if !goes_on {
            return Ok(answered);
        }
    }
}

pub struct Connection {
    pub stream: TcpStream,
    /// The request line and headers of every call.
    pub head: String,
    buffer: Vec<u8>,
    serial: u64,
    session: Option<String>,
}

impl Connection {
    fn open(port: u16, credentials: &str, era: Era, call: &Call) -> Result<Self> {
        let stream = TcpStream::connect(("127.0.0.1", port))?;
        stream.set_nodelay(true)?;
        let mut this = Self {
            stream,
            head: String::new(),
            buffer: Vec::new(),
            serial: 0,
            session: None,
        };
        let head = |headers: &str, length: usize| {
            format!(
                "POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: application/json\r\n\
                 Accept: application/json, text/event-stream\r\n{credentials}{headers}\
                 Content-Length: {length}\r\n\r\n"
            )
        };
        let mut headers = format!("MCP-Protocol-Version: {era}\r\n");
        if era == Era::Session {
            let initialize = Call::initialize();
            this.head = head("", initialize.request.len());
            this.send(&initialize)?;
            initialize.check(this.receive()?)?;
            if let Some(session) = &this.session {
                headers += &format!("Mcp-Session-Id: {session}\r\n");
            }
            let request = head(&headers, Era::INITIALIZED.len()) + Era::INITIALIZED;
            this.stream.write_all(request.as_bytes())?;
            this.receive()?;
        } else {
            headers += &format!("Mcp-Method: tools/call\r\nMcp-Name: {}\r\n", call.tool);
        }
        this.head = head(&headers, call.request.len());
        Ok(this)
    }

    pub fn once(&mut self, call: &Call) -> Result<()> {
        self.send(call)?;
        call.check(self.receive()?).map(drop)
    }

    pub fn send(&mut self, call: &Call) -> Result<()> {
        self.serial += 1;
        self.buffer.clear();
        self.buffer.extend_from_slice(self.head.as_bytes());
        call.render(self.serial, &mut self.buffer);
        Ok(self.stream.write_all(&self.buffer)?)
    }

    /// Reads one response and returns its body, with any chunk and event framing left in.
    fn receive(&mut self) -> Result<&[u8]> {
        self.buffer.clear();
        loop {
            let before = self.buffer.len();
            self.buffer
                .resize(before + before.clamp(2 << 10, 256 << 10), 0);
            let count = self.stream.read(&mut self.buffer[before..])?;
            ensure!(count > 0, "the server closed the connection");
            self.buffer.truncate(before + count);
            let mut headers = [httparse::EMPTY_HEADER; 16];
            let mut response = httparse::Response::new(&mut headers);
            let httparse::Status::Complete(start) = response.parse(&self.buffer)? else {
                continue;
            };
            let header = |name| {
                let mut headers = response.headers.iter();
                let found = headers.find(|header| header.name.eq_ignore_ascii_case(name))?;
                str::from_utf8(found.value).ok()
            };
            let is_whole = match header("content-length") {
                Some(length) => self.buffer.len() >= start + length.parse::<usize>()?,
                None => self.buffer.ends_with(b"\r\n0\r\n\r\n"),
            };
            if is_whole {
                let text = || String::from_utf8_lossy(&self.buffer);
                ensure!(matches!(response.code, Some(200 | 202)), "{}", text());
                if self.session.is_none() {
                    self.session = header("mcp-session-id").map(String::from);
                }
                return Ok(&self.buffer[start..]);
            }
        }
    }
}
