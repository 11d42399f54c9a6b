//! A scripted task: which of the tickets that one tool lists are open and of priority 5?

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Task, Way, api};
use crate::client::stdio::Client;
use crate::client::{Call, Era};
use crate::tokens;

/// What a model would have read and written.
pub struct Conversation {
    client: Client,
    pub tools: usize,
    pub tokens: usize,
}

impl Conversation {
    /// Reads what the first request holds: the instructions, and each tool as a model gets it.
    pub fn open(mut client: Client) -> Result<Self> {
        let instructions = tokens::of_text(client.result()?["instructions"].as_str().unwrap_or(""));
        let list = client.ask(&Call::list())?;
        ensure!(list["nextCursor"].is_null(), "the list has several pages");
        let tools = list["tools"].as_array().context("no tools")?;
        let for_a_model = |tool: &Value| {
            let keys = ["name", "description", "inputSchema"].into_iter();
            tokens::of(
                &keys
                    .filter_map(|key| Some((key, tool.get(key)?.clone())))
                    .collect(),
            )
        };
        Ok(Self {
            client,
            tools: tools.len(),
            tokens: instructions + tools.iter().map(for_a_model).sum::<usize>(),
        })
    }

    /// The answer's text. It counts once, although `structuredContent` may repeat it.
    fn call(&mut self, name: &str, arguments: Value) -> Result<String> {
        self.tokens += tokens::of(&json!({"name": name, "arguments": arguments}));
        let result = self
            .client
            .ask(&Call::tool(Era::Session, name, arguments, ""))?;
        let blocks = result["content"].as_array().context("no content")?;
        let text: String = blocks
            .iter()
            .filter_map(|block| block["text"].as_str())
            .collect();
        self.tokens += tokens::of_text(&text);
        Ok(text)
    }

    /// The tool through which to call the task's own, if the search finds that.
    fn search(&mut self, way: Way, task: &Task) -> Result<Option<String>> {
        let query = json!({"query": task.search});
        if way != Way::OnDemand {
            // The limiter cuts this answer too, so it need not be JSON.
            let found = self.call("search_tools", query)?;
            let name = format!(r#""name":"{}""#, task.tool);
            return Ok(found.contains(&name).then(|| "call_tool".into()));
        }
        let found: Value = serde_json::from_str(&self.call("find_tools", query)?)?;
        let mut tools = found["tools"].as_array().context("no tools")?.iter();
        let tool = tools.find(|tool| tool["name"] == task.tool);
        Ok(tool.and_then(|tool| Some(tool["call_with"].as_str()?.into())))
    }

    /// Runs the task, and says what kept it from the right answer, if anything did.
    pub fn run(&mut self, way: Way, task: &Task) -> Result<Option<String>> {
        let inner = json!({"name": task.tool, "arguments": task.arguments});
        let answer = match way {
            Way::Rmcp | Way::Converted => self.call(&task.tool, task.arguments.clone())?,
            Way::OnDemand | Way::FastMcp { .. } => {
                let Some(runner) = self.search(way, task)? else {
                    return Ok(Some("tool not found".into()));
                };
                self.call(&runner, inner)?
            }
        };
        let seen = match serde_json::from_str::<Value>(&answer).ok().as_ref().and_then(handle) {
            Some(handle) => self.call(
                "read_answer",
                json!({"answer": handle, "where": ["done=false", "priority=5"], "fields": ["title"]}),
            )?,
            None => answer,
        };
        let records = api::records();
        let is_wanted = |it: &&Value| it["done"] == false && it["priority"] == 5;
        let wanted: Vec<_> = records
            .iter()
            .take(task.records)
            .filter(is_wanted)
            .collect();
        let found = wanted
            .iter()
            .filter(|it| seen.contains(&it["title"].to_string()))
            .count();
        Ok((found < wanted.len()).then(|| format!("{found} of {} found", wanted.len())))
    }
}

fn handle(answer: &Value) -> Option<&Value> {
    answer.get("_partial")?.get("answer")
}
