//! An OpenAI-compatible chat endpoint.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::HeaderMap;
use url::Url;

use super::Error;
use super::completion::Completion;
use crate::escape::shorten;
use crate::web;

const ATTEMPTS: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// A model behind an OpenAI-compatible API.
pub struct Endpoint {
    /// How long one reply may take; 120 s by default.
    pub timeout: Duration,
    /// The sampling temperature. It is sent only if set, as some models refuse any.
    pub temperature: Option<f64>,
    agent: Agent,
    url: Url,
    model: String,
    key: Option<String>,
}

/// Why there is no reply.
pub(super) enum Failure {
    /// This question got none; the next may.
    Once(String),
    /// No question will get one.
    Always(String),
}

impl Endpoint {
    /// `url` is the API's base, such as `http://localhost:8080/v1`.
    ///
    /// The key is `TOOLGUIDE_API_KEY`. Failing that it is `OPENAI_API_KEY`, but only for OpenAI
    /// and this machine, so that no other provider is handed it by accident.
    pub fn new(url: &str, model: &str) -> Result<Self, Error> {
        let mut url = web::parse(url).map_err(Error::Endpoint)?;
        let base = match url
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions")
        {
            "" if !url.path().contains("chat") => "/v1",
            base => base,
        };
        url.set_path(&format!("{base}/chat/completions"));
        let key = |name| {
            env::var(name)
                .ok()
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty())
        };
        let is_openai = url.scheme() == "https" && url.host_str() == Some("api.openai.com");
        let openai_key = || key("OPENAI_API_KEY").filter(|_| is_openai || web::is_loopback(&url));
        Ok(Self {
            timeout: Duration::from_secs(120),
            temperature: None,
            agent: web::agent(&url),
            key: key("TOOLGUIDE_API_KEY").or_else(openai_key),
            model: model.to_owned(),
            url,
        })
    }

    /// The model's reply to `prompt`, in a conversation of its own.
    pub(super) fn ask(&self, prompt: &str) -> Result<String, Failure> {
        let mut body =
            json!({"model": self.model, "messages": [{"role": "user", "content": prompt}]});
        if let Some(temperature) = self.temperature {
            body["temperature"] = temperature.into();
        }
        let mut attempt = 1;
        loop {
            let response = self.post(&body);
            let asked_wait = match &response {
                Ok((408 | 429 | 500.., wait, _)) => Some(*wait),
                Err(error) if is_broken_connection(error) => Some(None),
                _ => None,
            };
            let Some(wait) = asked_wait.filter(|_| attempt < ATTEMPTS) else {
                let (status, _, text) = response.map_err(|error| self.failure(error))?;
                return self.read(status, &text);
            };
            thread::sleep(
                wait.unwrap_or(FIRST_WAIT * (1 << (attempt - 1)))
                    .min(LONGEST_WAIT),
            );
            attempt += 1;
        }
    }

    fn failure(&self, error: ureq::Error) -> Failure {
        match error {
            ureq::Error::Timeout(_) => Failure::Once(format!("no reply within {:?}", self.timeout)),
            error => Failure::Always(format!("cannot reach it: {}", web::reason(error))),
        }
    }

    fn read(&self, status: u16, text: &str) -> Result<String, Failure> {
        let reply: Value = serde_json::from_str(text).unwrap_or_default();
        let quote = |said: &str| format!(": {}", shorten(&self.redact(said), 300));
        let said = reply["error"]["message"]
            .as_str()
            .or(reply["error"].as_str());
        let said = said.map(quote).unwrap_or_default();
        match status {
            200..300 => match Completion::of(&reply["choices"][0]) {
                Completion::Text(text) => Ok(self.redact(&text)),
                Completion::Refused(why) => {
                    Err(Failure::Once(format!("the model refused{}", quote(why))))
                }
                Completion::Cut(reason) => Err(Failure::Once(format!(
                    "the reply was cut short, with the `finish_reason` {reason}"
                ))),
                Completion::Missing => Err(Failure::Once(format!(
                    "the response holds no message{said}"
                ))),
            },
            // What a provider says about a key may quote part of it.
            401 | 403 => Err(Failure::Always(format!(
                "HTTP {status}; set TOOLGUIDE_API_KEY to a valid key"
            ))),
            300..=399 | 404 | 405 => Err(Failure::Always(format!(
                "HTTP {status}{said}; check --model, and that --endpoint is the API's base, which often ends in /v1"
            ))),
            _ => Err(Failure::Once(format!("HTTP {status}{said}"))),
        }
    }

    fn post(&self, body: &Value) -> Result<(u16, Option<Duration>, String), ureq::Error> {
        let mut request = self
            .agent
            .post(self.url.as_str())
            .content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut response = request
            .config()
            .timeout_global(Some(self.timeout))
            .build()
            .send(body.to_string())?;
        Ok((
            response.status().as_u16(),
            retry_after(response.headers()),
            response.body_mut().read_to_string()?,
        ))
    }

    fn redact(&self, text: &str) -> String {
        // Local servers take a placeholder such as `x`, which is no secret and is in many words.
        match self.key.as_ref().filter(|key| key.len() >= 8) {
            Some(key) => text.replace(key, "[key]"),
            None => text.to_owned(),
        }
    }
}

/// Whether the endpoint was reached and then hung up, as one does under load.
fn is_broken_connection(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error, ureq::Error::Io(error)
        if matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof))
}

/// How long the endpoint asks us to wait: in milliseconds, in seconds, or until a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let span = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let until = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    span("retry-after-ms", 0.001)
        .or_else(|| span("retry-after", 1.0))
        .or_else(until)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_exact_wait_is_taken() {
        let wait = |headers: &[(&'static str, &str)]| {
            let header =
                |&(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
            retry_after(&headers.iter().map(header).collect()).map(|wait| wait.as_millis())
        };
        assert_eq!(
            wait(&[("retry-after", "2"), ("retry-after-ms", "250")]),
            Some(250)
        );
        assert_eq!(
            wait(&[("retry-after", "2"), ("retry-after-ms", "-1")]),
            Some(2_000)
        );
        assert_eq!(
            wait(&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")]),
            Some(0)
        );
        assert_eq!(wait(&[("retry-after", "soon")]), None);
    }
}
