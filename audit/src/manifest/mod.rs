//! A server's tools, read from any of the shapes that people save them in.

mod config;
mod error;
mod flaw;
pub(crate) mod json;
mod saved;
mod server;
mod shape;
mod tool;
mod transcript;

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;

use serde::Serialize;
use serde_json::Value;

pub(crate) use error::syntax_reason;
pub use error::{Error, NotOneServer};
pub use flaw::Flaw;
pub(crate) use flaw::{chat_shape, note_flaws};
pub use json::MAX_VALUES;
pub(crate) use saved::AsSent;
pub use server::ServerInfo;
pub use tool::Tool;

/// The most input that is read: 64 MiB.
pub const MAX_BYTES: usize = 64 << 20;
/// The most tools that are read.
pub const MAX_TOOLS: usize = 50_000;

/// The tools of one server, or of several, with whatever came with them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// The tools, in the order received. Of an on-demand server, its whole catalog.
    pub tools: Vec<Tool>,
    /// The short list that an on-demand server gives in place of its catalog.
    pub on_demand: Option<Vec<Tool>>,
    /// The server's name and version, if it gave them.
    pub server: Option<ServerInfo>,
    /// The server's instructions.
    pub instructions: Option<String>,
    /// The guides that several tools share. A tool's own guide is [`Tool::guide`].
    pub topics: Vec<Topic>,
    /// Whether this is one page of a longer list, so that every count is a lower bound.
    pub partial: bool,
    /// What the protocol does not allow in the result that held the tools.
    pub flaws: Vec<Flaw>,
}

/// A guide that several tools share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Topic {
    /// The name that `get_tool_guide` takes.
    pub name: String,
    /// One line on what it covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Its text.
    pub guide: String,
}

impl Manifest {
    /// Reads a saved manifest: JSON in any accepted shape, curl's `data:` lines, or a stdio
    /// transcript; in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let text = decode(bytes)?;
        let text = without_fence(&text);
        shape::refuse_long_list(text)?;
        match json::parse(text) {
            Ok(value) => Self::from_value(value),
            Err(_) if text.trim().is_empty() => Err(Error::Empty),
            Err(json::Error::TooManyValues) => Err(Error::TooManyValues),
            Err(error) => config::refuse_text(text).and_then(|()| transcript::read(text, error)),
        }
    }

    /// Like [`Manifest::parse`], reading no more than the limit from `reader`.
    pub fn read(reader: impl Read) -> Result<Self, Error> {
        Self::parse(&read_bytes(reader)?)
    }

    /// The tools that a server sent. They are definitions whatever their keys, never a
    /// configuration.
    pub(crate) fn from_definitions(definitions: Vec<Value>) -> Result<Self, Error> {
        let mut manifest = Self::default();
        shape::add_array(&mut manifest, definitions, None)?;
        Ok(manifest)
    }

    /// Reads a manifest from JSON in any accepted shape.
    pub fn from_value(value: Value) -> Result<Self, Error> {
        match value {
            Value::Array(messages) if messages.first().is_some_and(shape::is_message) => {
                transcript::from_messages(messages)
            }
            message if shape::is_message(&message) => transcript::from_messages(vec![message]),
            value => shape::read(value),
        }
    }

    pub(crate) fn require_every_page(&self) -> Result<(), NotOneServer> {
        if self.partial {
            Err(NotOneServer::OnePage)
        } else {
            Ok(())
        }
    }

    pub(crate) fn require_one_server(&self) -> Result<(), NotOneServer> {
        match self
            .tools
            .windows(2)
            .any(|pair| pair[0].server != pair[1].server)
        {
            true => Err(NotOneServer::Several),
            false => self.require_every_page(),
        }
    }

    /// Whether any guide or topic came with the tools.
    pub fn has_guides(&self) -> bool {
        !self.topics.is_empty() || self.tools.iter().any(|tool| tool.guide.is_some())
    }

    /// The `{"tools": […]}` form, which [`Manifest::from_value`] reads back as it was.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a manifest holds only JSON")
    }

    /// What `tools/list` gives, and so what a client loads at the start.
    pub fn listed(&self) -> &[Tool] {
        self.on_demand.as_deref().unwrap_or(&self.tools)
    }

    /// The [`tools`](Self::tools), then those with which an on-demand server finds and runs them.
    pub fn every_tool(&self) -> impl Iterator<Item = &Tool> {
        let listed = self.on_demand.as_deref().unwrap_or_default();
        let in_catalog: HashSet<_> = match listed {
            [] => HashSet::new(),
            _ => self.tools.iter().map(Tool::name).collect(),
        };
        let only_listed = move |tool: &&Tool| !in_catalog.contains(tool.name());
        self.tools.iter().chain(listed.iter().filter(only_listed))
    }
}

/// Reads any text file as a manifest is read: up to [`MAX_BYTES`], in UTF-8, or in UTF-16 with a
/// byte-order mark.
pub fn read_text(reader: impl Read) -> Result<String, Error> {
    decode(&read_bytes(reader)?).map(Cow::into_owned)
}

fn read_bytes(reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err(Error::Encoding),
    }
}

/// What is inside the code fence, for text that was copied from a chat or a README with it.
fn without_fence(text: &str) -> &str {
    let inside = text
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| {
        inside.trim_start_matches(char::is_alphanumeric)
    })
}
