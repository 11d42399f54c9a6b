//! `toolguide call`.

use std::ffi::OsString;
use std::io;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use toolguide_audit::live::{Arguments, CallResult, Client};
use toolguide_audit::render::counted;
use toolguide_audit::{Source, escape};

use super::Outcome;
use super::output::{self, PlainFormat};
use super::source::LiveArgs;

/// Call one tool of a live server
///
/// Exits with 1 when the tool reports an error.
#[derive(clap::Args)]
pub struct Args {
    /// The tool's name
    tool: String,
    /// Its arguments as a JSON object, or `-` to read them from standard input
    json: Option<OsString>,
    /// The server's Streamable HTTP URL
    url: Option<OsString>,
    /// `json` prints the whole result as it was sent
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,
    #[command(flatten)]
    live: LiveArgs,
}

impl Args {
    pub fn run(mut self) -> Result<Outcome> {
        // The arguments are optional, so a lone value is the server unless it opens an object.
        let is_json = |arg: &OsString| arg.to_string_lossy().trim_start().starts_with('{');
        if self.url.is_none() && self.live.command.is_empty() {
            self.url = self.json.take_if(|arg| !is_json(arg));
        }
        let source = match self.live.sources([&self.url]) {
            Ok([source @ (Source::Url(_) | Source::Command(_))]) => source,
            _ => bail!("a call needs one running server: give its URL, or its command after `--`"),
        };
        let arguments = self.arguments()?;
        let connect = Client::connect_stateless_first;
        let result = self
            .live
            .with_client(&source, connect, |client, progress| {
                client.call(&self.tool, &arguments, progress)
            })?;

        let text = text(&result);
        match self.format {
            PlainFormat::Text => output::print(&text)?,
            PlainFormat::Json => output::print_json(&result)?,
        }
        let content = &result.value()["content"];
        ensure!(
            content.is_array() || content.is_null(),
            "the result's `content` is not a list, so clients refuse it; `--format json` shows it"
        );
        if result.is_error() && text.trim().is_empty() {
            output::warn("the tool reports an error, and gives no reason");
        }
        let needed = result.needed_input();
        needed.iter().for_each(|needed| output::warn(needed));
        Ok(Outcome::failed_if(needed.is_some() || result.is_error()))
    }

    fn arguments(&self) -> Result<Arguments> {
        let text = match &self.json {
            None => return Ok(Arguments::default()),
            Some(arg) if arg == "-" => super::input::text(io::stdin()).context("standard input")?,
            Some(arg) => arg.to_string_lossy().into_owned(),
        };
        text.parse()
            .context(r#"the arguments must be one JSON object, quoted like '{"limit": 5}'"#)
    }
}

/// The result as a model would get it, with a note in place of each block that is not text.
fn text(result: &CallResult) -> String {
    let blocks = result.value()["content"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let mut parts: Vec<String> = blocks.iter().map(block).collect();
    if parts.is_empty() {
        let structured = result.structured();
        parts.extend(structured.and_then(|value| serde_json::to_string_pretty(&value).ok()));
    }
    // JSON stays JSON, so that it can be piped on.
    let escaped = |part: &String| match serde_json::from_str::<serde::de::IgnoredAny>(part) {
        Ok(_) => escape::json(part).replace('\r', ""),
        Err(_) => escape::terminal_lines(part),
    };
    parts
        .iter()
        .map(|part| format!("{}\n", escaped(part).trim_end_matches('\n')))
        .collect()
}

fn block(block: &Value) -> String {
    let inner = block.get("resource").unwrap_or(block);
    if let Some(text) = inner["text"].as_str() {
        return text.to_owned();
    }
    let data = inner["data"].as_str().or(inner["blob"].as_str());
    let size = data.map(|base64| counted(base64.trim_end_matches('=').len() * 3 / 4, "byte"));
    let facts = [
        block["type"].as_str(),
        inner["uri"].as_str(),
        inner["mimeType"].as_str(),
        size.as_deref(),
    ];
    format!(
        "[{}]",
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}
