//! Calls the tools that are safe to call, to see how large their answers are.

use std::cmp::Reverse;
use std::fmt;

use rmcp::model::Tool;
use serde_json::{Value, json};

use super::{Client, Reply};
use crate::catalog::Class;
use crate::{answer, text};

/// What [`Client::assert_answers_fit`] found. `Display` gives it as a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnswerSizes {
    /// The largest first.
    pub answers: Vec<AnswerSize>,
    /// The name of each tool that could not be tried, and why.
    pub not_tried: Vec<(String, String)>,
}

/// The size of one tool's answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnswerSize {
    /// The tool's name.
    pub tool: String,
    /// The bytes of its text or of its structured content, whichever is larger, as served.
    pub bytes: usize,
    /// Whether that is only its first part.
    pub is_cut: bool,
}

impl Client {
    /// Calls every `read_only` tool that needs no argument, and prints and returns each size.
    ///
    /// # Panics
    ///
    /// If an answer, as it is served, has more than `bytes`, or if no tool could be tried.
    pub async fn assert_answers_fit(&self, bytes: usize) -> AnswerSizes {
        let tools = self.clone().through_runners().tools().await;
        let mut tools = tools.expect("the tools could not be listed");
        let catalog = &self.handler.0.catalog;
        tools.retain(|tool| {
            catalog
                .get(&tool.name)
                .is_none_or(|own| own.builtin().is_none())
        });
        let mut sizes = AnswerSizes::default();
        for tool in tools {
            match self.try_tool(&tool).await {
                Ok(size) => sizes.answers.push(size),
                Err(reason) => sizes.not_tried.push((tool.name.into(), reason)),
            }
        }
        sizes.answers.sort_by_key(|size| Reverse(size.bytes));

        let over = sizes.answers.iter().filter(|size| size.bytes > bytes);
        let over = Vec::from_iter(over.map(|size| format!("`{}`", size.tool)));
        assert!(
            over.is_empty(),
            "more than {bytes} bytes came from {}; return less, or set `answer_limit`\n{sizes}",
            over.join(", "),
        );
        assert!(!sizes.answers.is_empty(), "no tool could be tried\n{sizes}");
        eprint!("{sizes}");
        sizes
    }

    async fn try_tool(&self, tool: &Tool) -> Result<AnswerSize, String> {
        if Class::of(tool) != Class::Read {
            return Err("it is not read-only".into());
        }
        let required = tool.input_schema.get("required").and_then(Value::as_array);
        if required.is_some_and(|names| !names.is_empty()) {
            return Err("it needs arguments".into());
        }
        let failed = |reason: &str| format!("it failed: {}", text::quote(reason));
        let reply = self.call(&tool.name, json!({})).await;
        let reply = reply.map_err(|error| failed(&error.message))?;
        if reply.is_error() {
            return Err(failed(&reply.text()));
        }
        Ok(AnswerSize {
            tool: tool.name.to_string(),
            bytes: answer::size_of_result(&reply.0),
            is_cut: is_cut(&reply),
        })
    }
}

fn is_cut(reply: &Reply) -> bool {
    let notice = format!(r#"{{"{}":"#, answer::NOTICE_KEY);
    reply.text().starts_with(&notice) || reply.json().get(answer::NOTICE_KEY).is_some()
}

impl fmt::Display for AnswerSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for AnswerSize {
            tool,
            bytes,
            is_cut,
        } in &self.answers
        {
            writeln!(
                f,
                "{bytes:>10}  {tool}{}",
                if *is_cut { " (cut)" } else { "" }
            )?;
        }
        for (tool, reason) in &self.not_tried {
            writeln!(f, " not tried  {tool}: {reason}")?;
        }
        Ok(())
    }
}
