//! Calls the tools that are safe to try, and measures what they answer.

mod report;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::escape::shorten;
use crate::live::{self, Arguments, CallResult, Client};
use crate::params::list;
use crate::{Manifest, Progress, Tool, tokens};

/// After this many timeouts in a row, the server is taken to be stuck.
const TIMEOUTS_IN_A_ROW: usize = 3;

/// How large a server's answers are.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Answers {
    /// The answers, largest first.
    pub measured: Vec<Answer>,
    /// The tools that were called and gave an error or no answer.
    pub failed: Vec<Unmeasured>,
    /// The tools that were not called.
    pub not_tried: Vec<Unmeasured>,
}

/// The size of what one tool answers to no arguments.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The tool's name.
    pub tool: String,
    /// The UTF-8 bytes of its text, or of its compact `structuredContent` if that is larger. A
    /// client shows the model one of the two.
    pub bytes: usize,
    /// The `o200k_base` tokens of the same.
    pub tokens: usize,
    /// Whether this is a first part, whose rest the server keeps for `read_answer`.
    pub partial: bool,
    /// The clients that are reported to cut an answer of this size.
    pub cut_by: Vec<&'static str>,
}

/// A tool whose answer has no size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unmeasured {
    /// The tool's name.
    pub tool: String,
    /// Why.
    pub reason: String,
}

/// Calls each tool of `manifest` that is marked read-only and needs no argument, once.
pub fn measure(client: &mut Client, manifest: &Manifest, progress: Progress) -> Answers {
    let mut answers = Answers::default();
    let mut namesakes = HashMap::<_, usize>::new();
    for tool in &manifest.tools {
        *namesakes.entry(tool.name()).or_default() += 1;
    }
    let (mut timeouts, mut has_ended) = (0, false);
    for (tool, done) in manifest.tools.iter().zip(0..) {
        let unmeasured = |reason: &str| Unmeasured {
            tool: tool.short_name(),
            reason: reason.to_owned(),
        };
        let is_gone = has_ended || timeouts == TIMEOUTS_IN_A_ROW;
        let obstacle = obstacle(tool, namesakes[tool.name()]);
        if let Some(reason) = obstacle.or(is_gone.then_some("the server had stopped answering")) {
            answers.not_tried.push(unmeasured(reason));
            continue;
        }
        progress("calling tools", done, Some(manifest.tools.len()));
        let called = client.call_or_cancel(tool.name(), &Arguments::default(), None);
        let timed_out = matches!(called, Err(live::Error::Timeout { .. }));
        timeouts = if timed_out { timeouts + 1 } else { 0 };
        has_ended = matches!(called, Err(live::Error::Ended { .. })) && client.is_started();
        match called
            .map_err(|error| error.to_string())
            .and_then(|result| Answer::of(tool, &result))
        {
            Ok(answer) => answers.measured.push(answer),
            Err(reason) => answers.failed.push(unmeasured(&shorten(
                reason.lines().next().unwrap_or_default(),
                200,
            ))),
        }
    }
    answers
        .measured
        .sort_by_key(|answer| std::cmp::Reverse((answer.tokens, answer.bytes)));
    answers
}

/// Why `tool` must not be called without arguments.
fn obstacle(tool: &Tool, namesakes: usize) -> Option<&'static str> {
    let annotations = tool.definition().get("annotations");
    let needs_arguments = |schema: &Value| {
        list(&schema["required"]).len() > 0
            || jsonschema::validator_for(schema)
                .is_ok_and(|validator| !validator.is_valid(&json!({})))
    };
    if annotations.is_none_or(|annotations| annotations["readOnlyHint"] != true) {
        Some("not marked read-only")
    } else if namesakes > 1 {
        // The call might reach the other one, which may write.
        Some("another tool has its name")
    } else if tool.input_schema().is_some_and(needs_arguments) {
        Some("needs an argument")
    } else {
        None
    }
}

impl Answer {
    fn of(tool: &Tool, result: &CallResult) -> Result<Self, String> {
        let blocks = list(&result.value()["content"]);
        let texts =
            blocks.filter_map(|block| block.get("resource").unwrap_or(block)["text"].as_str());
        let text = String::from_iter(texts);
        if let Some(needed) = result.needed_input() {
            return Err(needed);
        } else if result.is_error() {
            return Err(match text.trim() {
                "" => "it reports an error, and gives no reason".into(),
                text => format!("it reports an error: {text}"),
            });
        }
        let structured = result
            .structured()
            .and_then(|value| serde_json::to_string(&value).ok());
        let shown = structured
            .filter(|json| json.len() > text.len())
            .unwrap_or(text);
        let (bytes, chars, tokens) = (shown.len(), shown.chars().count(), tokens::count(&shown));
        let raised = tool
            .definition()
            .get("_meta")
            .and_then(|meta| meta["anthropic/maxResultSizeChars"].as_u64());
        let limits = [
            ("VS Code", bytes > 8 << 10),
            ("Codex", tokens > 10_000),
            ("Gemini CLI", chars > 40_000),
            ("opencode", bytes > 50 << 10),
            (
                "Claude Code",
                raised.map_or(chars > 50_000 || tokens > 25_000, |most| {
                    chars as u64 > most
                }),
            ),
            ("Claude Desktop", chars > 150_000),
        ];
        Ok(Self {
            tool: tool.short_name(),
            bytes,
            tokens,
            partial: shown.starts_with(r#"{"_partial":"#),
            cut_by: limits
                .into_iter()
                .filter_map(|(client, cuts)| cuts.then_some(client))
                .collect(),
        })
    }
}
