//! One client for every way of serving, so that one test holds them all to the same behaviour.

use std::collections::HashMap;
use std::net::{Shutdown, TcpStream};
use std::ops::{Deref, DerefMut};
use std::sync::mpsc::{Sender, channel};
use std::thread;

use serde_json::{Value, json};

use crate::process::*;
use crate::wire::{Response, Url, modern_headers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Stdio,
    /// Protocol 2026-07-28 on stdio.
    StdioModern,
    Session,
    /// Protocol 2026-07-28 over HTTP.
    Modern,
    Stateless,
    /// A session with a mounted service.
    Mounted,
}

use Way::*;

pub const EVERY_WAY: &[Way] = &[Stdio, StdioModern, Session, Modern, Stateless, Mounted];
/// The ways in which one request can know of another.
pub const CONNECTED: &[Way] = &[Stdio, StdioModern, Session, Mounted];
pub const HTTP: &[Way] = &[Session, Modern, Stateless, Mounted];

/// Runs `test` on a new server for each way.
pub fn on(ways: &[Way], settings: &[&str], test: impl Fn(&mut Served) + Sync) {
    thread::scope(|scope| {
        for &way in ways {
            let (test, thread) = (&test, thread::Builder::new().name(format!("{way:?}")));
            let run = move || test(&mut Served::start(way, settings));
            thread.spawn_scoped(scope, run).unwrap();
        }
    });
}

/// Whatever the server sends arrives in [`Process::receive`].
pub struct Served {
    pub way: Way,
    process: Process,
    http: Option<Http>,
}

struct Http {
    url: Url,
    session: String,
    received: Sender<String>,
    sockets: HashMap<String, TcpStream>,
}

impl Served {
    pub fn start(way: Way, settings: &[&str]) -> Self {
        let end: &[&str] = match way {
            Stdio | StdioModern => &[],
            Session | Modern => &["http=127.0.0.1:0"],
            Stateless => &["stateless", "http=127.0.0.1:0"],
            Mounted => &["elsewhere", "mounted"],
        };
        let mut process = Process::start(&[settings, end].concat());
        let mut http = None;
        if way == Stdio {
            process = process.initialize("2025-11-25");
        } else if way != StdioModern {
            let (url, (received, output)) = (Url::of(&process), channel());
            process.output = output;
            let opened = url.request("POST", &[], &initialize("2025-11-25").to_string());
            http = Some(Http {
                session: opened.header("mcp-session-id").unwrap_or("").into(),
                url,
                received,
                sockets: HashMap::new(),
            });
        }
        let mut served = Self { way, process, http };
        served.assert_serves();
        served
    }

    pub fn url(&self) -> &Url {
        &self.http.as_ref().unwrap().url
    }

    pub fn session(&self) -> (&'static str, &str) {
        ("mcp-session-id", &self.http.as_ref().unwrap().session)
    }

    pub fn send(&mut self, message: Value) {
        self.send_edited(message, |text| text);
    }

    /// For what a `Value` cannot hold.
    pub fn send_edited(&mut self, message: Value, edit: impl Fn(String) -> String) {
        if self.http.is_none() {
            let text = edit(self.dressed(&message));
            return self.process.send(text);
        }
        let socket = self.post(&message, &edit(self.dressed(&message)));
        let http = self.http.as_mut().unwrap();
        http.sockets
            .insert(message["id"].to_string(), socket.try_clone().unwrap());
        let received = http.received.clone();
        thread::spawn(move || {
            let mut messages = Response::read(socket).into_iter().flatten();
            messages.try_for_each(|message| received.send(message.to_string()))
        });
    }

    /// Sends `message` over HTTP, and leaves the response to the caller.
    pub fn open(&self, message: &Value) -> TcpStream {
        self.post(message, &self.dressed(message))
    }

    fn dressed(&self, message: &Value) -> String {
        match self.way {
            StdioModern | Modern if message.get("id").is_some() => {
                stateless(message.clone()).to_string()
            }
            _ => message.to_string(),
        }
    }

    fn post(&self, message: &Value, text: &str) -> TcpStream {
        let headers = match self.way {
            Modern => modern_headers(message),
            _ => vec![("mcp-protocol-version", "2025-11-25"), self.session()],
        };
        self.url().send("POST", &headers, text)
    }

    pub fn cancel(&mut self, id: u32) {
        let params = json!({ "requestId": id });
        let cancel =
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
        match self.way {
            Stdio | StdioModern => self.send(cancel),
            Session | Mounted => {
                assert_eq!(Response::read(self.open(&cancel)).unwrap().status, 202)
            }
            Modern | Stateless => self.hang_up(id),
        }
    }

    pub fn hang_up(&mut self, id: u32) {
        let socket = &self.http.as_ref().unwrap().sockets[&id.to_string()];
        socket.shutdown(Shutdown::Both).unwrap();
    }

    #[track_caller]
    pub fn ask(&mut self, message: Value) -> Value {
        self.send(message);
        self.receive()
    }

    /// The next answer is to a new call, so nothing else was answered meanwhile.
    #[track_caller]
    pub fn assert_serves(&mut self) {
        let answer = self.ask(call(9_999, "echo", json!({ "text": "alive" })));
        assert_eq!(text(&answer), "alive");
    }
}

impl Deref for Served {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Served {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}
