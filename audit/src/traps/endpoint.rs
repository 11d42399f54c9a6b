//! An OpenAI-compatible chat endpoint.

use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};
use ureq::Agent;
use url::Url;

use super::Error;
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
            let (status, retry_after, text) = self.post(&body).map_err(|error| match error {
                ureq::Error::Timeout(_) => {
                    Failure::Once(format!("no reply within {:?}", self.timeout))
                }
                error => Failure::Always(format!("cannot reach it: {}", web::reason(error))),
            })?;
            let reply: Value = serde_json::from_str(&text).unwrap_or_default();
            let said = reply["error"]["message"]
                .as_str()
                .or(reply["error"].as_str());
            let said = said
                .map(|said| format!(": {}", shorten(&self.redact(said), 300)))
                .unwrap_or_default();
            match status {
                200..300 => {
                    let content = reply["choices"][0]["message"]["content"].as_str();
                    let missing = || Failure::Once(format!("the response holds no message{said}"));
                    return content.map(|text| self.redact(text)).ok_or_else(missing);
                }
                408 | 429 | 500.. if attempt < ATTEMPTS => {
                    thread::sleep(
                        retry_after
                            .unwrap_or(FIRST_WAIT * (1 << (attempt - 1)))
                            .min(LONGEST_WAIT),
                    );
                    attempt += 1;
                }
                // What a provider says about a key may quote part of it.
                401 | 403 => {
                    return Err(Failure::Always(format!(
                        "HTTP {status}; set TOOLGUIDE_API_KEY to a valid key"
                    )));
                }
                300..=399 | 404 | 405 => {
                    return Err(Failure::Always(format!(
                        "HTTP {status}{said}; check --model, and that --endpoint is the API's base, which often ends in /v1"
                    )));
                }
                _ => return Err(Failure::Once(format!("HTTP {status}{said}"))),
            }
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
        let retry_after = response
            .headers()
            .get("retry-after")
            .and_then(|value| Duration::try_from_secs_f64(value.to_str().ok()?.parse().ok()?).ok());
        Ok((
            response.status().as_u16(),
            retry_after,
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
