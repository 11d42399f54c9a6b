//! Talks to a running server, over stdio or Streamable HTTP, in either protocol era.
//!
//! Messages stay plain JSON from end to end. An SDK's typed `Tool` drops the keys that it does not
//! know, and those cost tokens too.

mod error;
mod guides;
mod headers;
mod http;
mod process;
mod stdio;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

pub use error::Error;
pub use headers::Header;
pub use process::stop_all;

use crate::manifest::{self, MAX_BYTES, MAX_TOOLS};
use crate::{Manifest, Progress, Source};

/// The last revision that opens with `initialize`.
const HANDSHAKE_VERSION: &str = "2025-11-25";
/// The first revision in which every request stands alone.
const STATELESS_VERSION: &str = "2026-07-28";

/// A server that sends this many pages with no tool in them is not going to finish.
const MAX_EMPTY_PAGES: usize = 100;

/// How to reach a live server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Headers for every HTTP request.
    pub headers: Vec<Header>,
    /// How long each step may take: connecting, the whole list, one call. The default is 30 s.
    pub timeout: Duration,
    /// Whether a started server writes to our standard error. Otherwise the end of what it wrote
    /// is shown if it fails.
    pub show_stderr: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            headers: Vec::new(),
            timeout: Duration::from_secs(30),
            show_stderr: false,
        }
    }
}

/// One request, with what a transport needs to deliver it.
struct Request<'a> {
    message: Value,
    /// The revision in use, once it is known.
    version: Option<&'a str>,
    /// The called tool's input schema, which may ask for arguments in headers.
    input_schema: Option<&'a Value>,
    deadline: Instant,
}

impl Request<'_> {
    fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or_default()
    }

    fn is_notification(&self) -> bool {
        self.message.get("id").is_none()
    }

    /// Whether `message` answers this request. An error without an id can only be about it.
    fn is_answered_by(&self, message: &Value) -> bool {
        message.get("method").is_none()
            && (message["id"] == self.message["id"]
                || (message["id"].is_null() && message["error"].is_object()))
    }
}

trait Transport {
    /// Sends `request`, and returns the response message; `null` for a notification.
    fn exchange(&mut self, request: &Request) -> Result<Value, Error>;

    /// The first thing the server wrote that was not a message.
    fn stray_output(&self) -> Option<&str> {
        None
    }
}

/// Our reply if `message` is a request from the server, which may be waiting for one.
fn reply_to(message: &Value) -> Option<Value> {
    let (id, method) = (message.get("id")?, message.get("method")?);
    Some(match method.as_str() {
        Some("ping") => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        _ => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
        }
    })
}

fn is_stateless(version: &str) -> bool {
    version >= STATELESS_VERSION
}

/// A connection to a server. Dropping it ends the session, and stops a server that it started.
pub struct Client {
    transport: Box<dyn Transport>,
    timeout: Duration,
    version: Option<String>,
    instructions: Option<String>,
    requests: u64,
    /// Whether a call must repeat some of its arguments in HTTP headers.
    over_http: bool,
    warnings: Vec<String>,
}

impl Client {
    /// Starts or reaches the server, and agrees on a protocol revision.
    pub fn connect(source: &Source, options: &Options) -> Result<Self, Error> {
        // `initialize` goes first because a stateless server refuses it politely, while older
        // servers may hang or exit on any other opening.
        let refusal = match Self::open(source, options)?.initialize() {
            Err(refusal) if refusal.may_be_another_era() => refusal,
            connected => return connected,
        };
        Self::open(source, options)?
            .discover()
            .map_err(|error| match error {
                Error::Version(_) => error,
                _ => refusal,
            })
    }

    fn open(source: &Source, options: &Options) -> Result<Self, Error> {
        let transport: Box<dyn Transport> = match source {
            Source::Url(url) => Box::new(http::Http::new(url, options)?),
            Source::Command(command) => Box::new(stdio::Stdio::start(command, options)?),
            Source::File(_) | Source::Stdin => return Err(Error::NotLive),
        };
        Ok(Self {
            transport,
            timeout: options.timeout,
            version: None,
            instructions: None,
            requests: 0,
            over_http: matches!(source, Source::Url(_)),
            warnings: Vec::new(),
        })
    }

    fn initialize(mut self) -> Result<Self, Error> {
        let params = json!({
            "protocolVersion": HANDSHAKE_VERSION,
            "capabilities": {},
            "clientInfo": client_info(),
        });
        let result = self.request("initialize", params, None, self.deadline())?;
        let version = result["protocolVersion"]
            .as_str()
            .unwrap_or(HANDSHAKE_VERSION);
        self.version = Some(version.to_owned());
        self.instructions = result["instructions"].as_str().map(str::to_owned);
        self.transport.exchange(&Request {
            message: json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            version: Some(version),
            input_schema: None,
            deadline: self.deadline(),
        })?;
        Ok(self)
    }

    fn discover(mut self) -> Result<Self, Error> {
        self.version = Some(STATELESS_VERSION.to_owned());
        let result = self.request("server/discover", json!({}), None, self.deadline())?;
        self.instructions = result["instructions"].as_str().map(str::to_owned);
        Ok(self)
    }

    /// Every page of `tools/list`, with the server's instructions.
    pub fn tools(&mut self, progress: Progress) -> Result<Manifest, Error> {
        let deadline = self.deadline();
        let (mut tools, mut cursors) = (Vec::new(), HashSet::new());
        let (mut bytes, mut empty_pages) = (0, 0);
        let mut params = json!({});
        loop {
            progress("listing tools", tools.len(), None);
            let mut page = self.request("tools/list", params, None, deadline)?;
            bytes += page.to_string().len();
            let Some(Value::Array(more)) = page.get_mut("tools") else {
                return Err(Error::Protocol(
                    "its answer to tools/list has no `tools` array",
                ));
            };
            empty_pages += usize::from(more.is_empty());
            tools.append(more);
            if bytes > MAX_BYTES {
                return Err(manifest::Error::TooLarge.into());
            } else if tools.len() > MAX_TOOLS {
                return Err(manifest::Error::TooManyTools.into());
            } else if !manifest::has_next_page(&page) {
                break;
            } else if !cursors.insert(page["nextCursor"].to_string()) {
                return Err(Error::RepeatedCursor {
                    page: cursors.len() + 1,
                });
            } else if empty_pages == MAX_EMPTY_PAGES {
                return Err(Error::Protocol(
                    "it sends page after page of tools/list with no tools",
                ));
            }
            params = json!({"cursor": page["nextCursor"]});
        }
        let mut manifest = Manifest::from_definitions(tools)?;
        manifest.instructions.clone_from(&self.instructions);
        Ok(manifest)
    }

    /// The [`tools`](Self::tools), and the guides and topics that `get_tool_guide` serves.
    pub fn manifest(&mut self, progress: Progress) -> Result<Manifest, Error> {
        let mut manifest = self.tools(progress)?;
        guides::fetch(self, &mut manifest, progress)?;
        Ok(manifest)
    }

    /// Calls a tool, and returns the result as sent. A tool's own failure is a result too.
    pub fn call(&mut self, tool: &str, arguments: Map<String, Value>) -> Result<Value, Error> {
        let mut schema = None;
        if self.over_http && self.version.as_deref().is_some_and(is_stateless) {
            let tools = self.tools(&crate::no_progress)?.tools;
            schema = tools
                .iter()
                .find(|t| t.name() == tool)
                .and_then(|t| t.input_schema().cloned());
        }
        self.call_with_schema(tool, arguments.into(), schema.as_ref())
    }

    /// What the server did wrong without stopping us, as sentences.
    pub fn warnings(&self) -> Vec<String> {
        let stray = self.transport.stray_output().map(error::stray_output);
        self.warnings.iter().cloned().chain(stray).collect()
    }

    fn call_with_schema(
        &mut self,
        tool: &str,
        arguments: Value,
        schema: Option<&Value>,
    ) -> Result<Value, Error> {
        let params = json!({"name": tool, "arguments": arguments});
        self.request("tools/call", params, schema, self.deadline())
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    fn request(
        &mut self,
        method: &'static str,
        mut params: Value,
        input_schema: Option<&Value>,
        deadline: Instant,
    ) -> Result<Value, Error> {
        let version = self.version.as_deref();
        if version.is_some_and(is_stateless) {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientInfo": client_info(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.requests += 1;
        let message =
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params});
        let request = Request {
            message,
            version,
            input_schema,
            deadline,
        };
        let mut response = self.transport.exchange(&request)?;
        match (&response["result"], &response["error"]) {
            (Value::Object(_), _) => Ok(response["result"].take()),
            (_, error @ Value::Object(_)) => Err(Error::refusal(method, error)),
            _ => Err(Error::Protocol(
                "it sent a response with neither a result nor an error",
            )),
        }
    }
}

fn client_info() -> Value {
    json!({"name": "toolguide", "version": env!("CARGO_PKG_VERSION")})
}
