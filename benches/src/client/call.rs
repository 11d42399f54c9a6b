//! A request that is rendered once, and the bytes by which its answer is known.

use std::fmt;

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use serde_json::{Value, json};

/// Every id has ten digits, so that it can be written over the last.
const FIRST_ID: u64 = 1_000_000_000;
const BEFORE_ID: &str = r#"{"jsonrpc":"2.0","id":"#;

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    /// Opens with `initialize`.
    Session,
    /// Repeats the client's details in every request.
    Stateless,
}

impl Era {
    pub const BOTH: [Self; 2] = [Self::Session, Self::Stateless];
    pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
}

impl fmt::Display for Era {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Session => "2025-11-25",
            Self::Stateless => "2026-07-28",
        })
    }
}

pub struct Call {
    /// One line, with its line break.
    pub request: Vec<u8>,
    /// The tool that it calls, if any.
    pub tool: String,
    expected: Finder<'static>,
    is_refused: bool,
    refusal: Finder<'static>,
    error: Finder<'static>,
    id: Finder<'static>,
}

impl Call {
    /// A request whose answer must be a success that holds `expected`.
    pub fn new(era: Era, method: &str, mut params: Value, expected: &str) -> Self {
        if era == Era::Stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": era.to_string(),
                "io.modelcontextprotocol/clientInfo": client_info(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let request = format!(r#"{BEFORE_ID}{FIRST_ID},"method":"{method}","params":{params}}}"#);
        Self {
            request: (request + "\n").into(),
            tool: params["name"].as_str().unwrap_or_default().into(),
            expected: Finder::new(expected).into_owned(),
            is_refused: false,
            refusal: Finder::new(r#""isError":true"#),
            error: Finder::new(r#""error":{"#),
            id: Finder::new(r#""id":"#),
        }
    }

    pub fn initialize() -> Self {
        let version = Era::Session.to_string();
        let params =
            json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client_info()});
        Self::new(Era::Session, "initialize", params, "protocolVersion")
    }

    pub fn list() -> Self {
        Self::new(Era::Session, "tools/list", json!({}), r#""tools":["#)
    }

    pub fn tool(era: Era, name: &str, arguments: Value, expected: &str) -> Self {
        let params = json!({"name": name, "arguments": arguments});
        Self::new(era, "tools/call", params, expected)
    }

    /// A call whose result must be exactly `text`.
    pub fn text(era: Era, name: &str, arguments: Value, text: &str) -> Self {
        Self::tool(era, name, arguments, &format!(r#""text":{}"#, json!(text)))
    }

    pub fn echo(era: Era, name: &str) -> Self {
        Self::text(era, name, json!({"text": "Hello, world"}), "Hello, world")
    }

    /// Expects a tool error or a protocol error instead.
    pub fn refused(self) -> Self {
        Self {
            is_refused: true,
            ..self
        }
    }

    /// Appends the request, as the `serial`th of its connection.
    pub fn render(&self, serial: u64, batch: &mut Vec<u8>) {
        let at = batch.len() + BEFORE_ID.len();
        batch.extend_from_slice(&self.request);
        let mut id = FIRST_ID + serial;
        for digit in batch[at..at + 10].iter_mut().rev() {
            *digit = b'0' + (id % 10) as u8;
            id /= 10;
        }
    }

    /// Checks an answer without parsing it, and returns the serial of its request.
    pub fn check(&self, answer: &[u8]) -> Result<u64> {
        let excerpt = || String::from_utf8_lossy(&answer[..answer.len().min(400)]);
        let is_refused = self.refusal.find(answer).is_some() || self.error.find(answer).is_some();
        let is_expected = is_refused == self.is_refused && self.expected.find(answer).is_some();
        ensure!(is_expected, "unexpected answer: {}", excerpt());
        let serial = self.id.find(answer).and_then(|at| {
            let digits = answer[at + self.id.needle().len()..].get(..10)?;
            let id: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
            id.checked_sub(FIRST_ID)
        });
        serial.with_context(|| format!("an answer without our id: {}", excerpt()))
    }
}

fn client_info() -> Value {
    json!({"name": "bench", "version": "1"})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_expected_success_counts() {
        let call = Call::echo(Era::Session, "echo");
        let check = |rest: &str| call.check(format!(r#"{{"id":1000000042,{rest}}}"#).as_bytes());
        let hello = r#""content":[{"text":"Hello, world"}]"#;
        assert_eq!(check(&format!(r#""result":{{{hello}}}"#)).unwrap(), 42);
        assert!(check(&format!(r#""result":{{{hello},"isError":true}}"#)).is_err());
        assert!(check(&format!(r#""error":{{"data":{{{hello}}}}}"#)).is_err());
        assert!(check(r#""result":{"content":[{"text":"Hello"}]}"#).is_err());
    }
}
