//! The Streamable HTTP transport: each message is a POST, answered with JSON or an event stream.

mod events;
mod headers;
mod status;

use std::io::{self, BufReader};
use std::thread;
use std::time::{Duration, Instant};

use ureq::http::{self, HeaderValue, Method, Response};
use ureq::{Agent, Body};
use url::Url;

use super::error::{Error, excerpt};
use super::message::{Asides, Incoming, Next, Request, Transport, is_stateless};
use super::options::Options;
use crate::manifest::{self, MAX_BYTES};
use crate::web;
use events::{Event, Events};
use status::Secrets;

const SESSION: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";
const MAX_REDIRECTS: usize = 3;

pub(super) struct Http {
    agent: Agent,
    url: Url,
    options: Options,
    secrets: Secrets,
    /// The session's id, for a server that keeps sessions.
    session: Option<HeaderValue>,
    version: Option<String>,
    asides: Asides,
}

impl Http {
    pub fn new(url: &str, options: &Options) -> Result<Self, Error> {
        let url = web::parse(url).map_err(Error::Unreachable)?;
        Ok(Self {
            agent: web::agent(&url),
            secrets: Secrets::new(&url, &options.headers),
            url,
            options: options.clone(),
            session: None,
            version: None,
            asides: Asides::default(),
        })
    }

    fn send(
        &self,
        method: Method,
        headers: &[(String, String)],
        body: &str,
        deadline: Instant,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut builder = http::Request::builder()
            .method(method)
            .uri(self.url.as_str())
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json");
        if let Some(version) = &self.version {
            builder = builder.header("MCP-Protocol-Version", version);
        }
        if let Some(session) = &self.session {
            builder = builder.header(SESSION, session);
        }
        for (name, value) in headers {
            builder = builder.header(name, value);
        }
        let mut outgoing = builder.body(body)?;
        for header in &self.options.headers {
            outgoing
                .headers_mut()
                .insert(&header.name, header.value.clone());
        }
        let left = deadline.checked_duration_since(Instant::now());
        let left = left.ok_or(ureq::Error::Timeout(ureq::Timeout::Global))?;
        let outgoing = self.agent.configure_request(outgoing);
        self.agent.run(outgoing.timeout_global(Some(left)).build())
    }

    /// Posts `request`. A redirect is followed only within the origin, which the headers are for.
    fn post(&mut self, request: &Request) -> Result<Response<Body>, Error> {
        let headers = match request.version.is_some_and(is_stateless) {
            true => headers::for_routing(request),
            false => Vec::new(),
        };
        let body = request.to_json();
        for _ in 0..=MAX_REDIRECTS {
            let response = self
                .send(Method::POST, &headers, &body, request.deadline)
                .map_err(|error| self.failure(error, request))?;
            let status = response.status();
            let location = response
                .headers()
                .get("location")
                .filter(|_| status.is_redirection());
            match location.and_then(|to| self.url.join(to.to_str().ok()?).ok()) {
                Some(to) if to.origin() == self.url.origin() => self.url = to,
                Some(to) => {
                    let to = excerpt(&web::without_secrets(to.as_str()));
                    return Err(Error::Status {
                        status: status.as_u16(),
                        hint: format!("it redirects to {to}; give that URL if you trust it"),
                    });
                }
                None => return Ok(response),
            }
        }
        Err(Error::Unreachable("it redirects in a circle".into()))
    }

    fn failure(&self, error: ureq::Error, request: &Request) -> Error {
        match error {
            ureq::Error::Timeout(_) => self.timeout(request),
            ureq::Error::BodyExceedsLimit(_) => manifest::Error::TooLarge.into(),
            error => Error::Unreachable(web::reason(error)),
        }
    }

    fn timeout(&self, request: &Request) -> Error {
        Error::Timeout {
            method: request.method.into(),
            limit: self.options.timeout,
            output: self.asides.as_postscript(),
        }
    }

    /// Reads events until one answers `request`, and resumes the stream each time that it breaks.
    fn read_events(&mut self, mut body: Body, request: &Request) -> Result<Incoming, Error> {
        let mut events = Events::new();
        loop {
            if let Some(answer) = self.read_stream(&mut events, body, request)? {
                return Ok(answer);
            }
            let ended = Error::Ended {
                how: "closed its event stream".into(),
                method: request.method.into(),
                output: self.asides.as_postscript(),
            };
            let Some(id) = events.resume() else {
                return Err(ended);
            };
            let left = request.deadline.saturating_duration_since(Instant::now());
            thread::sleep(events.retry.min(left));
            let place = [("Last-Event-ID".into(), id)];
            body = match self.send(Method::GET, &place, "", request.deadline) {
                Ok(response) if is_event_stream(&response) => response.into_body(),
                Err(ureq::Error::Timeout(_)) => return Err(self.timeout(request)),
                _ => return Err(ended),
            };
        }
    }

    /// The answer, or `None` if the stream ends or breaks before it.
    fn read_stream(
        &mut self,
        events: &mut Events,
        body: Body,
        request: &Request,
    ) -> Result<Option<Incoming>, Error> {
        let mut stream = BufReader::with_capacity(1 << 16, body.into_reader());
        while Instant::now() < request.deadline {
            let (message, has_ended) = match events.next(&mut stream).map_err(ureq::Error::from) {
                Ok(Event::Message(data)) => (Incoming::find(&data)?, false),
                Ok(Event::Other) => continue,
                Ok(Event::TooLarge) => return Err(manifest::Error::TooLarge.into()),
                Err(ureq::Error::Timeout(_)) => break,
                Ok(Event::End) | Err(_) => {
                    let last = events.unfinished();
                    (last.and_then(|data| Incoming::find(&data).ok()?), true)
                }
            };
            match message
                .map(|message| self.asides.sort(message, request))
                .transpose()?
            {
                Some(Next::Answered(answer)) => return Ok(Some(answer)),
                _ if has_ended => return Ok(None),
                Some(Next::Reply(reply)) => {
                    self.send(Method::POST, &[], &reply, request.deadline)
                        .map_err(|error| self.failure(error, request))?;
                }
                Some(Next::Wait) | None => {}
            }
        }
        Err(self.timeout(request))
    }
}

fn is_event_stream(response: &Response<Body>) -> bool {
    let kind = response.body().mime_type();
    response.status().is_success()
        && kind.is_some_and(|kind| kind.eq_ignore_ascii_case(EVENT_STREAM))
}

impl Transport for Http {
    fn exchange(&mut self, request: &Request) -> Result<Incoming, Error> {
        self.version = request.version.map(str::to_owned);
        if request.method == "initialize" {
            self.session = None;
        }
        let response = self.post(request)?;
        let status = response.status();
        if status == 404 && self.session.is_some() {
            return Err(Error::SessionLost);
        } else if request.method == "initialize" {
            self.session = response.headers().get(SESSION).cloned();
        }
        if status.is_success() && request.id.is_none() {
            return Ok(Incoming::default());
        } else if is_event_stream(&response) {
            return self.read_events(response.into_body(), request);
        }

        let (head, body) = response.into_parts();
        let body = body
            .into_with_config()
            .limit(MAX_BYTES as u64)
            .lossy_utf8(!status.is_success());
        let text = io::read_to_string(body.reader())
            .map_err(|error| self.failure(error.into(), request))?;
        let is_message = |message: &Incoming| message.value["jsonrpc"].is_string();
        match Incoming::parse(&text) {
            Ok(message) if status.is_success() && is_message(&message) => Ok(message),
            Err(error) if status.is_success() && text.trim_start().starts_with('{') => Err(error),
            Ok(mut message) if is_message(&message) && !matches!(status.as_u16(), 401 | 403) => {
                if let Some(said) = message.value.pointer_mut("/error/message") {
                    *said = self.secrets.hide(said.as_str().unwrap_or_default()).into();
                }
                Ok(message)
            }
            _ => Err(status::refusal(&head, &text, &self.secrets)),
        }
    }

    fn asides(&self) -> &Asides {
        &self.asides
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        if self.session.is_some() {
            // A server may refuse to end a session; it then expires by itself.
            let _ = self.send(
                Method::DELETE,
                &[],
                "",
                Instant::now() + Duration::from_secs(2),
            );
        }
    }
}
