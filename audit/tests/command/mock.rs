//! A scripted HTTP server on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    /// The body as it was sent.
    pub text: String,
}

impl Request {
    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or_default()
    }

    /// The message that answers it with `result`, which is JSON text or a value.
    pub fn message(&self, result: impl ToString) -> String {
        let (id, result) = (&self.body["id"], result.to_string());
        format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)
    }

    pub fn answer(&self, result: impl ToString) -> String {
        response(200, &[], self.message(result))
    }

    pub fn refuse(&self, code: i64) -> String {
        let error = json!({"code": code, "message": "no"});
        response(
            200,
            &[],
            json!({"jsonrpc": "2.0", "id": self.body["id"], "error": error}),
        )
    }
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn start(respond: impl FnMut(&Request) -> String + Send + 'static) -> Self {
        Self::start_over("http", |stream| stream, respond)
    }

    /// An MCP server of 2025-11-25 that leaves all but its opening to `respond`.
    pub fn mcp(mut respond: impl FnMut(&Request) -> String + Send + 'static) -> Self {
        Self::start(move |request| match request.method() {
            "server/discover" => request.refuse(-32601),
            "initialize" => request.answer(json!({"protocolVersion": "2025-11-25"})),
            "notifications/initialized" => response(202, &[], ""),
            _ => respond(request),
        })
    }

    /// Like `start`, with `wrap` around each connection.
    pub fn start_over<S: Read + Write>(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        mut respond: impl FnMut(&Request) -> String + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(wrap) {
                if let Ok(request) = read(&mut stream) {
                    seen.lock().unwrap().push(request.clone());
                    let _ = stream.write_all(respond(&request).as_bytes());
                }
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: impl Read) -> io::Result<Request> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head)? > 2 {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body)?;
    Ok(Request {
        head,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        text: String::from_utf8_lossy(&body).into_owned(),
    })
}

/// A response. Each of `headers` is a whole line.
pub fn response(status: u16, headers: &[&str], body: impl ToString) -> String {
    let body = body.to_string();
    let headers: String = headers
        .iter()
        .map(|header| format!("{header}\r\n"))
        .collect();
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}
