//! The Streamable HTTP transport: each message is a POST, answered with JSON or an event stream.

use std::io::{self, BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{self, HeaderValue, Method, Response};
use ureq::{Agent, Body};
use url::Url;

use super::error::excerpt;
use super::{Error, Options, Request, Transport, headers, reply_to};
use crate::manifest::{self, MAX_BYTES};
use crate::web;

const SESSION: &str = "mcp-session-id";
const MAX_REDIRECTS: usize = 3;

pub(super) struct Http {
    agent: Agent,
    url: Url,
    options: Options,
    /// The session's id and revision, for a server that keeps sessions.
    session: Option<HeaderValue>,
    version: Option<String>,
}

impl Http {
    pub fn new(url: &str, options: &Options) -> Result<Self, Error> {
        let url = web::parse(url).map_err(Error::Unreachable)?;
        Ok(Self {
            agent: web::agent(&url),
            url,
            options: options.clone(),
            session: None,
            version: None,
        })
    }

    fn send(&self, method: Method, request: &Request) -> Result<Response<Body>, ureq::Error> {
        let body = if method == Method::POST {
            request.message.to_string()
        } else {
            String::new()
        };
        let mut builder = http::Request::builder()
            .method(method)
            .uri(self.url.as_str());
        for (name, value) in headers::for_request(request) {
            builder = builder.header(name, value);
        }
        let mut outgoing = builder
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .body(body)?;
        let all = outgoing.headers_mut();
        if let Some(session) = &self.session {
            all.insert(SESSION, session.clone());
        }
        for header in &self.options.headers {
            all.insert(&header.name, header.value.clone());
        }
        let left = request.deadline.checked_duration_since(Instant::now());
        let left = left.ok_or(ureq::Error::Timeout(ureq::Timeout::Global))?;
        self.agent.run(
            self.agent
                .configure_request(outgoing)
                .timeout_global(Some(left))
                .build(),
        )
    }

    /// Posts `request`. A redirect is followed only within the origin, which the headers are for.
    fn post(&mut self, request: &Request) -> Result<Response<Body>, Error> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self
                .send(Method::POST, request)
                .map_err(|e| self.failure(e, request))?;
            let location = response
                .headers()
                .get("location")
                .and_then(|to| to.to_str().ok());
            let status = response.status();
            match location.and_then(|to| self.url.join(to).ok()) {
                Some(to) if status.is_redirection() && to.origin() == self.url.origin() => {
                    self.url = to
                }
                Some(to) if status.is_redirection() => {
                    let to = excerpt(&web::without_secrets(to.as_str()));
                    let hint = format!("it redirects to {to}; give that URL if you trust it");
                    return Err(Error::Status {
                        status: status.as_u16(),
                        hint,
                    });
                }
                _ => return Ok(response),
            }
        }
        Err(Error::Unreachable("it redirects in a circle".into()))
    }

    fn failure(&self, error: ureq::Error, request: &Request) -> Error {
        match error {
            ureq::Error::Timeout(_) => Error::Timeout {
                method: request.method().to_owned(),
                limit: self.options.timeout,
                output: String::new(),
            },
            ureq::Error::BodyExceedsLimit(_) => manifest::Error::TooLarge.into(),
            error => Error::Unreachable(web::reason(error)),
        }
    }

    fn read_events(&mut self, stream: impl Read, request: &Request) -> Result<Value, Error> {
        let mut data = String::new();
        // The blank line at the end closes a last event that lacks its own.
        for line in BufReader::new(stream.chain(&b"\n\n"[..])).lines() {
            let line = line.map_err(|error| self.failure(error.into(), request))?;
            if let Some(more) = line.strip_prefix("data:") {
                data += more;
            } else if line.is_empty() && !data.trim().is_empty() {
                let message = serde_json::from_str(&std::mem::take(&mut data))
                    .map_err(|error| manifest::Error::syntax(&error, 0))?;
                if request.is_answered_by(&message) {
                    return Ok(message);
                } else if let Some(message) = reply_to(&message) {
                    self.post(&Request {
                        message,
                        ..*request
                    })?;
                }
            }
        }
        let (how, method) = ("closed its event stream".into(), request.method().into());
        Err(Error::Ended {
            how,
            method,
            output: String::new(),
        })
    }
}

impl Transport for Http {
    fn exchange(&mut self, request: &Request) -> Result<Value, Error> {
        self.version = request.version.map(str::to_owned);
        let (head, body) = self.post(request)?.into_parts();
        if let Some(session) = head.headers.get(SESSION) {
            self.session = Some(session.clone());
        }
        if head.status.is_success() && request.is_notification() {
            return Ok(Value::Null);
        }
        let is_stream = body.mime_type() == Some("text/event-stream");
        let body = body.into_with_config().limit(MAX_BYTES as u64).reader();
        if head.status.is_success() && is_stream {
            return self.read_events(body, request);
        }

        let status = head.status.as_u16();
        let hint = match status {
            401 | 403 => "give it a valid token with --header 'Authorization: Bearer TOKEN'",
            404 | 405 | 200..300 => {
                "this is not a Streamable HTTP endpoint (its path is often /mcp; the older /sse \
                 transport is not supported)"
            }
            429 => "it is limiting requests, so try again later",
            _ => "its log may say why",
        };
        let refusal = Error::Status {
            status,
            hint: hint.into(),
        };
        // What a server says about credentials may quote them.
        if matches!(status, 401 | 403) {
            return Err(refusal);
        }
        let text = io::read_to_string(body).map_err(|error| self.failure(error.into(), request))?;
        match serde_json::from_str::<Value>(&text) {
            Ok(message) if message["jsonrpc"].is_string() && !request.is_notification() => {
                Ok(message)
            }
            Err(error) if head.status.is_success() && text.starts_with('{') => {
                Err(manifest::Error::syntax(&error, 0).into())
            }
            _ => Err(refusal),
        }
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        if self.session.is_some() {
            let farewell = Request {
                message: Value::Null,
                version: self.version.as_deref(),
                input_schema: None,
                deadline: Instant::now() + Duration::from_secs(2),
            };
            // A server may refuse to end a session; it then expires by itself.
            let _ = self.send(Method::DELETE, &farewell);
        }
    }
}
