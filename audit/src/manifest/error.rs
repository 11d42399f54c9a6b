//! Why a manifest could not be read. No message quotes a value that could be a secret.

use super::json;
use crate::escape;

/// Why a manifest could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input says how to reach servers, and may hold their secrets.
    #[error(
        "this is an MCP client configuration (it has the key `{key}`), not a list of tools. Such \
         files hold secrets, so nothing from it is shown. Ask the server itself: `toolguide list \
         -- COMMAND` or `toolguide list URL`"
    )]
    ClientConfig {
        /// The key that gave it away.
        key: &'static str,
    },
    /// The input is over [`MAX_BYTES`](super::MAX_BYTES).
    #[error("the input is over the limit of 64 MiB; read one server at a time")]
    TooLarge,
    /// The input has more than [`MAX_TOOLS`](super::MAX_TOOLS).
    #[error("the input is over the limit of 50,000 tools; read one server at a time")]
    TooManyTools,
    /// The input has more than [`MAX_VALUES`](super::MAX_VALUES).
    #[error("the input is over the limit of 4,000,000 JSON values; read one server at a time")]
    TooManyValues,
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The input is blank.
    #[error("the input is empty; expected the JSON of a tools/list response")]
    Empty,
    /// The bytes are not text.
    #[error("the input is not UTF-8, or UTF-16 with a byte-order mark; save it as UTF-8")]
    Encoding,
    /// The text is not JSON.
    #[error("the input is not valid JSON: {reason} at line {line}, column {column}")]
    Syntax {
        /// What the parser expected.
        reason: String,
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
    },
    /// An object gives one key two values, of which a JSON parser would keep only one.
    #[error(
        "the key {key} has two different values in the object that ends at line {line}, column \
         {column}; remove or rename one"
    )]
    RepeatedKey {
        /// The key, quoted.
        key: String,
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
    },
    /// One manifest follows another.
    #[error(
        "the input is two documents, or more: the second starts on line {line}. Give one at a \
         time, or name each: {{\"a\": …, \"b\": …}}"
    )]
    SeveralDocuments {
        /// The line, from 1.
        line: usize,
    },
    /// The input lists prompts or resources.
    #[error("this is a list of `{0}`, not of tools; save the server's answer to tools/list")]
    NotTools(&'static str),
    /// The saved response is a JSON-RPC error.
    #[error("the server answered with an error, not with its tools: {0}")]
    ErrorResponse(String),
    /// The messages include no answer to `tools/list`.
    #[error("none of the messages is a tools/list response; save the server's answer to it")]
    NoListResponse,
    /// The JSON is in none of the accepted shapes.
    #[error(
        "found no list of tools: {0}. Expected a tools/list response, {{\"tools\": […]}}, an \
         array of tools, or a map of servers or of tools"
    )]
    Shape(String),
    /// One entry is not a tool definition.
    #[error("{place} {problem}")]
    Entry {
        /// Which entry.
        place: String,
        /// What is wrong with it.
        problem: &'static str,
    },
}

impl Error {
    /// A failure to parse text that starts `lines_before` lines into the input.
    pub(crate) fn json(error: json::Error, lines_before: usize) -> Self {
        match error {
            json::Error::Syntax(error) => Self::syntax(&error, lines_before),
            json::Error::RepeatedKey { key, at } => Self::RepeatedKey {
                key: quoted(&key),
                line: lines_before + at.line(),
                column: at.column(),
            },
            json::Error::TooManyValues => Self::TooManyValues,
        }
    }

    /// A syntax error in text that starts `lines_before` lines into the input.
    pub(super) fn syntax(error: &serde_json::Error, lines_before: usize) -> Self {
        Self::Syntax {
            reason: syntax_reason(error),
            line: lines_before + error.line(),
            column: error.column(),
        }
    }
}

/// What the parser expected, without the place.
pub(crate) fn syntax_reason(error: &serde_json::Error) -> String {
    match error.to_string().split(" at line ").next() {
        _ if error.is_eof() => "it is cut short",
        Some("recursion limit exceeded") => "it nests past the limit of 128 levels",
        reason => reason.unwrap_or_default(),
    }
    .to_owned()
}

/// Why a manifest cannot stand for one whole server.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NotOneServer {
    /// It lacks tools.
    #[error(
        "the manifest is one page of a longer list; use the live server, or save every page with `toolguide list`"
    )]
    OnePage,
    /// It is a map of servers.
    #[error("the manifest has several servers; give one at a time")]
    Several,
}

pub(super) fn quoted(key: &str) -> String {
    format!("`{}`", escape::terminal(&escape::shorten(key, 64)))
}
