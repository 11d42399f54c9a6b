//! `toolguide call`.

use std::ffi::OsString;
use std::io;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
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
        let result = self.live.with_client(&source, |client, progress| {
            progress("waiting for the tool", 0, None);
            client.call(&self.tool, arguments)
        })?;

        match self.format {
            PlainFormat::Text => output::print(&text(&result))?,
            PlainFormat::Json => output::print_json(&result)?,
        }
        let needs_input = result["resultType"] == "input_required";
        if needs_input {
            output::warn("the tool asks for more input, which only an interactive client can give");
        }
        Ok(Outcome::failed_if(needs_input || result["isError"] == true))
    }

    fn arguments(&self) -> Result<Map<String, Value>> {
        let text = match &self.json {
            None => return Ok(Map::new()),
            Some(arg) if arg == "-" => super::input::text(io::stdin()).context("standard input")?,
            Some(arg) => arg.to_string_lossy().into_owned(),
        };
        serde_json::from_str(&text)
            .context(r#"the arguments must be one JSON object, quoted like '{"limit": 5}'"#)
    }
}

/// The result as a model would get it, with a note in place of each block that is not text.
fn text(result: &Value) -> String {
    let blocks = result["content"].as_array().map_or(&[][..], Vec::as_slice);
    let mut parts: Vec<String> = blocks.iter().map(block).collect();
    if parts.is_empty() {
        parts.extend(
            result
                .get("structuredContent")
                .map(|value| format!("{value:#}")),
        );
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
