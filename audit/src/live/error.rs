//! Why a live server could not be read.

use std::time::Duration;

use serde_json::Value;

use crate::{escape, manifest};

/// Why a live server could not be read. No message quotes a header's value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source is a saved manifest.
    #[error("this needs a running server: give its URL, or its command after `--`")]
    NotLive,
    /// The command could not be started.
    #[error("cannot start the server: {reason}{hint}")]
    Start {
        /// What the system said.
        reason: std::io::Error,
        /// A likely fix.
        hint: &'static str,
    },
    /// The server exited, or closed its output.
    #[error("the server {how} before it answered {method}{output}")]
    Ended {
        /// How it ended.
        how: String,
        /// The request in flight.
        method: String,
        /// What it wrote apart from messages.
        output: String,
    },
    /// The server took too long.
    #[error(
        "the server did not answer {method} within {limit:?}; if it is only slow, raise \
         --timeout{output}"
    )]
    Timeout {
        /// The request in flight.
        method: String,
        /// The time allowed.
        limit: Duration,
        /// What it wrote apart from messages.
        output: String,
    },
    /// The server was suspended when it used the terminal.
    #[error(
        "the server tried to prompt on the terminal, which a client does not give it. Run it once \
         by hand, or pass what it asks for as a flag or a variable{output}"
    )]
    WantsTerminal {
        /// What it wrote apart from messages.
        output: String,
    },
    /// The server's answer is not JSON.
    #[error("the server's answer is not valid JSON: {reason}, in `{near}`")]
    Unreadable {
        /// What the parser expected.
        reason: String,
        /// The text around that place.
        near: String,
    },
    /// The result is of a kind that the request cannot have.
    #[error(
        "the server answered {method} with the `resultType` {kind}, not with a complete result"
    )]
    ResultType {
        /// The request.
        method: &'static str,
        /// The kind, as JSON.
        kind: String,
    },
    /// The server sent a request whose id is past the limit.
    #[error("the server sent a request whose id is over the limit of 1,024 bytes")]
    LongId,
    /// The server does not know the session that it has just started.
    #[error(
        "the server answered HTTP 404 in each new session; replicas that keep sessions need \
         routing by `Mcp-Session-Id`"
    )]
    SessionLost,
    /// The guides together took too long.
    #[error(
        "the server did not serve all its guides within {0:?}; if it is only slow, raise --timeout"
    )]
    SlowGuides(Duration),
    /// The request needs a capability of an interactive client.
    #[error(
        "the server needs input for {method}, which only an interactive client can give; it \
         requires {required}: {message}"
    )]
    NeedsInput {
        /// The request.
        method: &'static str,
        /// The capabilities, as JSON.
        required: String,
        /// The error's message.
        message: String,
    },
    /// The server answered with a JSON-RPC error.
    #[error("the server refused {method}: {message} (code {code})")]
    Refused {
        /// The request.
        method: &'static str,
        /// The error's code.
        code: i64,
        /// The error's message.
        message: String,
    },
    /// The server speaks no revision that we do.
    #[error("the server speaks only these protocol revisions, which toolguide does not: {0}")]
    Version(String),
    /// The list leads back to a page that was already read.
    #[error(
        "the server repeats a cursor on page {page} of tools/list, so the list never ends; its \
         last page must have no `nextCursor`"
    )]
    RepeatedCursor {
        /// The page that repeated it, from 1.
        page: usize,
    },
    /// The server sent something that the protocol does not allow.
    #[error("the server breaks the protocol: {0}")]
    Protocol(&'static str),
    /// `get_tool_guide` lists a guide and does not serve it.
    #[error("get_tool_guide lists `{0}` but does not serve its guide")]
    Guide(String),
    /// The HTTP request did not get through.
    #[error("cannot reach the server: {0}")]
    Unreachable(String),
    /// The HTTP status was not a success.
    #[error("the server answered HTTP {status}; {hint}")]
    Status {
        /// The status code.
        status: u16,
        /// A likely fix.
        hint: String,
    },
    /// A header is not written `Name: value`.
    #[error("a header is not of the form 'Name: value' (it is not shown, as it may be a secret)")]
    Header,
    /// The tools are past a limit, or are not tool definitions.
    #[error(transparent)]
    Manifest(#[from] manifest::Error),
}

impl Error {
    pub(super) fn refusal(method: &'static str, error: &Value) -> Self {
        let message = excerpt(error["message"].as_str().unwrap_or_default());
        match (
            &error["data"]["supported"],
            &error["data"]["requiredCapabilities"],
        ) {
            (versions @ Value::Array(_), _) if method == "server/discover" => {
                Self::Version(excerpt(&versions.to_string()))
            }
            (_, required @ Value::Object(_)) => Self::NeedsInput {
                method,
                required: excerpt(&required.to_string()),
                message,
            },
            _ => Self::Refused {
                method,
                code: error["code"].as_i64().unwrap_or_default(),
                message: match &error["data"] {
                    Value::Null => message,
                    data => format!("{message}: {}", excerpt(&data.to_string())),
                },
            },
        }
    }

    /// Whether this is how a server that has no `initialize` may answer it.
    pub(super) fn may_be_another_era(&self) -> bool {
        matches!(
            self,
            Self::Refused { .. }
                | Self::Status {
                    status: 400 | 404,
                    ..
                }
        )
    }
}

pub(super) fn excerpt(text: &str) -> String {
    escape::terminal(&escape::shorten(text.trim(), 400)).into_owned()
}
