//! The JSON-RPC messages that the client and its transports exchange.

use std::time::Instant;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::error::{Error, excerpt};
use crate::manifest;
use crate::manifest::json::{self, Parser};

/// The last revision that opens with `initialize`.
pub(super) const HANDSHAKE_VERSION: &str = "2025-11-25";
/// The first revision in which every request stands alone.
pub(super) const STATELESS_VERSION: &str = "2026-07-28";

/// A reply repeats the id, so replies that a server does not read could fill the memory.
const LONGEST_ID: usize = 1024;

pub(super) fn is_stateless(version: &str) -> bool {
    version >= STATELESS_VERSION
}

pub(super) trait Transport {
    /// Sends `request`, and returns its response; an empty one for a notification.
    fn exchange(&mut self, request: &Request) -> Result<Incoming, Error>;

    /// Ends the input of a server that we started, and tells whether it then exits by `deadline`.
    /// `None` for any other server.
    fn let_finish(&mut self, _deadline: Instant) -> Option<bool> {
        None
    }

    /// What the server sent besides answers.
    fn asides(&self) -> &Asides;
}

/// A request's parameters.
#[derive(Clone, Default, Serialize)]
pub(super) struct Params<'a> {
    /// A call's arguments. They stay text, which keeps every digit of a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<&'a RawValue>,
    /// The called tool's input schema, which may ask for arguments in headers.
    #[serde(skip)]
    pub input_schema: Option<&'a Value>,
    #[serde(flatten)]
    pub members: Value,
}

impl From<Value> for Params<'_> {
    fn from(members: Value) -> Self {
        Self {
            members,
            ..Self::default()
        }
    }
}

/// A request, or without an id a notification, with what a transport needs to deliver it.
#[derive(Serialize)]
#[serde(tag = "jsonrpc", rename = "2.0")]
pub(super) struct Request<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    pub method: &'static str,
    pub params: Params<'a>,
    /// The revision in use, once it is known.
    #[serde(skip)]
    pub version: Option<&'a str>,
    #[serde(skip)]
    pub deadline: Instant,
}

impl Request<'_> {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a request holds only JSON")
    }
}

/// A message from the server.
#[derive(Default)]
pub(super) struct Incoming {
    pub value: Value,
    /// The text that it was read from.
    pub text: String,
    /// How many JSON values it holds.
    pub values: usize,
}

impl Incoming {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut parser = Parser::default();
        match parser.parse(text) {
            Ok(value) => Ok(Self {
                value,
                text: text.to_owned(),
                values: parser.values,
            }),
            Err(json::Error::Syntax(error)) => Err(Error::Unreadable {
                near: excerpt(around(text, error.line(), error.column())),
                reason: manifest::syntax_reason(&error),
            }),
            Err(error) => Err(manifest::Error::json(error, 0).into()),
        }
    }

    /// The message in `text`, or `None` if it is something else, such as a log line. A response
    /// that cannot be read is an error, as no other will come.
    pub fn find(text: &str) -> Result<Option<Self>, Error> {
        let has = |key| text.contains(key);
        match Self::parse(text) {
            Ok(message) => Ok(Some(message).filter(|m| m.value.get("jsonrpc").is_some())),
            Err(error) if has("\"jsonrpc\"") && (has("\"result\"") || has("\"error\"")) => {
                Err(error)
            }
            Err(_) => Ok(None),
        }
    }
}

/// The text on both sides of a parser's error.
fn around(text: &str, line: usize, column: usize) -> &str {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let boundary = |at: usize| (0..=at.min(line.len())).rfind(|&at| line.is_char_boundary(at));
    let [start, end] = [column.saturating_sub(40), column + 40].map(|at| boundary(at).unwrap_or(0));
    &line[start..end]
}

/// What to do with a message that comes while a request is in flight.
pub(super) enum Next {
    Answered(Incoming),
    /// The server made a request of its own, and may be waiting for this.
    Reply(String),
    Wait,
}

/// The first of each thing that a server sent besides answers, kept for warnings and errors.
#[derive(Default)]
pub(super) struct Asides {
    /// Text on stdout that is not a message.
    pub stray: Option<String>,
    /// A request that only an interactive client can meet.
    pub asked: Option<String>,
    /// The id of a response to a request that we never made.
    pub unknown_id: Option<String>,
}

impl Asides {
    pub fn sort(&mut self, message: Incoming, request: &Request) -> Result<Next, Error> {
        let (value, id) = (&message.value, &message.value["id"]);
        let Some(method) = value.get("method") else {
            // An error without an id can only be about the request in flight.
            if id.as_u64() == request.id || (id.is_null() && value["error"].is_object()) {
                return Ok(Next::Answered(message));
            } else if id.as_u64().is_none_or(|id| Some(id) > request.id) {
                self.unknown_id
                    .get_or_insert_with(|| excerpt(&id.to_string()));
            }
            return Ok(Next::Wait);
        };
        let reply = if id.is_null() {
            return Ok(Next::Wait);
        } else if id.to_string().len() > LONGEST_ID {
            return Err(Error::LongId);
        } else if method == "ping" {
            json!({"jsonrpc": "2.0", "id": id, "result": {}})
        } else {
            if request.method == "tools/call" {
                self.asked.get_or_insert_with(|| describe_request(value));
            }
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
        };
        Ok(Next::Reply(reply.to_string()))
    }

    /// The [`sentences`](Self::sentences), to follow an error's own.
    pub fn as_postscript(&self) -> String {
        self.sentences()
            .map(|sentence| format!("\nAlso, {sentence}"))
            .collect()
    }

    /// Each of them as a sentence.
    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let stray = self.stray.iter().map(|line| {
            format!(
                "the server wrote to stdout what is not a JSON-RPC message, which breaks some \
                 clients; logs belong on stderr: {line}"
            )
        });
        let asked = self.asked.iter().map(|request| asks_for_input(request));
        let unknown_id = self
            .unknown_id
            .iter()
            .map(|id| format!("the server sent a response with the id {id}, which no request had"));
        stray.chain(asked).chain(unknown_id)
    }
}

/// A server's request as its method, and its question if it has one.
pub(super) fn describe_request(request: &Value) -> String {
    let method = excerpt(request["method"].as_str().unwrap_or("a request"));
    match request["params"]["message"].as_str() {
        Some(question) => format!("{method}: \"{}\"", excerpt(question)),
        None => method,
    }
}

pub(super) fn asks_for_input(what: &str) -> String {
    format!("the tool asks for more input, which only an interactive client can give ({what})")
}
