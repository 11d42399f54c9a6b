//! HTTP on a bare socket, so that a test can send half a request, stop reading, or hang up.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::process::{PATIENCE, Process};

pub type Headers<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Url {
    pub address: String,
    pub path: String,
}

pub struct Response {
    pub status: u16,
    headers: Vec<String>,
    body: BufReader<TcpStream>,
}

impl Url {
    pub fn of(server: &Process) -> Self {
        let line = server.logs("serving");
        let url = line.split_once("http://").unwrap().1;
        let (address, path) = url.split_at(url.find('/').unwrap());
        let (address, path) = (address.into(), path.into());
        Self { address, path }
    }

    pub fn at(&self, path: &str) -> Self {
        let (address, path) = (self.address.clone(), path.into());
        Self { address, path }
    }

    pub fn connect(&self) -> TcpStream {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket
    }

    /// Sends a request. `headers` replace the usual ones, and an empty one leaves it out.
    pub fn send(&self, method: &str, headers: Headers, body: &str) -> TcpStream {
        let length = body.len().to_string();
        let usual = [
            ("host", &*self.address),
            ("content-type", "application/json"),
            ("content-length", &length),
            ("accept", "application/json, text/event-stream"),
        ];
        let is_given = |name| headers.iter().any(|(given, _)| *given == name);
        let usual = usual.iter().filter(|(name, _)| !is_given(*name));
        // In HTTP/1.0 a response ends with its connection, and has no chunks to decode.
        let mut request = format!("{method} {} HTTP/1.0\r\n", self.path);
        for (name, value) in usual.chain(headers).filter(|(_, value)| !value.is_empty()) {
            request += &format!("{name}: {value}\r\n");
        }
        let mut socket = self.connect();
        socket
            .write_all(format!("{request}\r\n{body}").as_bytes())
            .unwrap();
        socket
    }

    pub fn request(&self, method: &str, headers: Headers, body: &str) -> Response {
        Response::read(self.send(method, headers, body)).expect("a response")
    }
}

/// The headers that protocol 2026-07-28 has a client send with `request`.
pub fn modern_headers(request: &Value) -> Vec<(&str, &str)> {
    let mut headers = vec![("mcp-protocol-version", "2026-07-28")];
    headers.extend(
        request["method"]
            .as_str()
            .map(|method| ("mcp-method", method)),
    );
    headers.extend(
        request["params"]["name"]
            .as_str()
            .map(|name| ("mcp-name", name)),
    );
    headers
}

impl Response {
    /// None if the connection ends first.
    pub fn read(socket: TcpStream) -> Option<Self> {
        let mut body = BufReader::new(socket);
        let mut lines = body.by_ref().lines().map_while(Result::ok);
        let status = lines.next()?.split(' ').nth(1)?.parse().ok()?;
        let headers = lines.take_while(|line| !line.is_empty()).collect();
        Some(Self {
            status,
            headers,
            body,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        headers.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The next line of the body that is not empty.
    pub fn line(&mut self) -> Option<String> {
        let mut lines = self.body.by_ref().lines().map_while(Result::ok);
        lines.find(|line| !line.is_empty())
    }

    pub fn text(mut self) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        text
    }
}

/// The messages in the body, be it JSON or events.
impl Iterator for Response {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        std::iter::from_fn(|| self.line())
            .find_map(|line| serde_json::from_str(line.trim_start_matches("data: ")).ok())
    }
}
