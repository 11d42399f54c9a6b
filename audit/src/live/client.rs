//! A connection to a server, and one request over it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Options;
use super::error::{Error, excerpt};
use super::http::Http;
use super::message::{HANDSHAKE_VERSION, Incoming, Params, Request, Transport, is_stateless};
use super::stdio::Stdio;
use crate::Source;
use crate::manifest::{self, MAX_BYTES, MAX_VALUES, ServerInfo};

/// How often one request is sent in a new session, when the server has lost the last.
const NEW_SESSIONS: usize = 8;

/// A connection to a server. Dropping it ends the session, and stops a server that it started.
pub struct Client {
    pub(super) transport: Box<dyn Transport>,
    pub(super) over_http: bool,
    pub(super) timeout: Duration,
    pub(super) version: Option<String>,
    pub(super) instructions: Option<String>,
    pub(super) server: Option<ServerInfo>,
    pub(super) warnings: Vec<String>,
    pub(super) last_id: u64,
    /// How many sessions it has started.
    pub(super) sessions: usize,
}

impl Client {
    /// What the server did wrong without stopping us, as sentences.
    pub fn warnings(&self) -> Vec<String> {
        let asides = self.transport.asides().sentences();
        self.warnings.iter().cloned().chain(asides).collect()
    }

    pub(super) fn open(source: &Source, options: &Options) -> Result<Self, Error> {
        let transport: Box<dyn Transport> = match source {
            Source::Url(url) => Box::new(Http::new(url, options)?),
            Source::Command(command) => Box::new(Stdio::start(command, options)?),
            Source::File(_) | Source::Stdin => return Err(Error::NotLive),
        };
        Ok(Self {
            transport,
            over_http: matches!(source, Source::Url(_)),
            timeout: options.timeout,
            version: None,
            instructions: None,
            server: None,
            warnings: Vec::new(),
            last_id: 0,
            sessions: 0,
        })
    }

    /// Starts a session.
    pub(super) fn initialize(&mut self, deadline: Instant) -> Result<(), Error> {
        let params = json!({
            "protocolVersion": HANDSHAKE_VERSION,
            "capabilities": {},
            "clientInfo": client_info(),
        });
        self.version = None;
        let result = self.exchange("initialize", params.into(), deadline)?.value;
        let version = result["protocolVersion"].as_str();
        self.version = Some(version.unwrap_or(HANDSHAKE_VERSION).to_owned());
        self.sessions += 1;
        self.meet(&result);
        match self.notify("notifications/initialized", json!({}), deadline) {
            // The next request will find out, and is the one to try again.
            Err(Error::SessionLost) => Ok(()),
            sent => sent,
        }
    }

    /// Keeps what the server says of itself in `result`.
    pub(super) fn meet(&mut self, result: &Value) {
        self.instructions = result["instructions"].as_str().map(str::to_owned);
        self.server = ServerInfo::find(result);
    }

    /// Whether the server is a process that we started.
    pub(crate) fn is_started(&self) -> bool {
        !self.over_http
    }

    pub(super) fn is_stateless(&self) -> bool {
        self.version.as_deref().is_some_and(is_stateless)
    }

    pub(super) fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// Sends a request. The `value` of what it returns is the response's result.
    pub(super) fn request(
        &mut self,
        method: &'static str,
        params: Params,
        deadline: Instant,
    ) -> Result<Incoming, Error> {
        for _ in 0..NEW_SESSIONS {
            match self.exchange(method, params.clone(), deadline) {
                // The request did not run, so it is safe to repeat even a write.
                Err(Error::SessionLost) => self.initialize(deadline)?,
                answered => return answered,
            }
        }
        self.exchange(method, params, deadline)
    }

    pub(super) fn notify(
        &mut self,
        method: &'static str,
        params: Value,
        deadline: Instant,
    ) -> Result<(), Error> {
        let notification = Request {
            id: None,
            method,
            params: params.into(),
            version: self.version.as_deref(),
            deadline,
        };
        self.transport.exchange(&notification).map(drop)
    }

    fn exchange(
        &mut self,
        method: &'static str,
        mut params: Params,
        deadline: Instant,
    ) -> Result<Incoming, Error> {
        if self.is_stateless() {
            let meta = &mut params.members["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = json!(self.version);
            meta["io.modelcontextprotocol/clientInfo"] = client_info();
            meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        }
        self.last_id += 1;
        let mut response = self.transport.exchange(&Request {
            id: Some(self.last_id),
            method,
            params,
            version: self.version.as_deref(),
            deadline,
        })?;
        response.value = match (&response.value["result"], &response.value["error"]) {
            (Value::Object(_), _) => response.value["result"].take(),
            (_, error @ Value::Object(_)) => return Err(Error::refusal(method, error)),
            _ => {
                return Err(Error::Protocol(
                    "it sent a response with neither a result nor an error",
                ));
            }
        };
        let kind = &response.value["resultType"];
        if kind.is_null()
            || kind == "complete"
            || (kind == "input_required" && method == "tools/call")
        {
            return Ok(response);
        }
        Err(Error::ResultType {
            method,
            kind: excerpt(&kind.to_string()),
        })
    }
}

fn client_info() -> Value {
    json!({"name": "toolguide", "version": env!("CARGO_PKG_VERSION")})
}

/// A step of many requests, which share one deadline and the limits of one manifest.
pub(super) struct Step {
    pub deadline: Instant,
    bytes: usize,
    values: usize,
}

impl Step {
    pub fn new(client: &Client) -> Self {
        Self {
            deadline: client.deadline(),
            bytes: 0,
            values: 0,
        }
    }

    /// The result in `response`, if the step is still within its limits.
    pub fn admit(&mut self, response: Incoming) -> Result<Value, Error> {
        self.bytes += response.text.len();
        self.values += response.values;
        if self.bytes > MAX_BYTES {
            Err(manifest::Error::TooLarge.into())
        } else if self.values > MAX_VALUES {
            Err(manifest::Error::TooManyValues.into())
        } else {
            Ok(response.value)
        }
    }
}
