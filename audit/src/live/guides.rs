//! Reads every guide and topic from a server's `get_tool_guide`.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use toolguide_rules::{GUIDE_TOOL, NAMES_PER_REQUEST};

use super::client::Step;
use super::error::excerpt;
use super::{Client, Error};
use crate::{Manifest, Progress, Tool, Topic};

#[derive(Deserialize)]
struct Index {
    tools_with_guides: Vec<String>,
    #[serde(default)]
    topics: Vec<IndexedTopic>,
}

#[derive(Deserialize)]
struct IndexedTopic {
    name: String,
    summary: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    tools: Vec<Guide>,
    topics: Vec<Guide>,
    deferred: Deferred,
}

#[derive(Deserialize)]
struct Guide {
    name: String,
    guide: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Deferred {
    topics: Vec<String>,
}

impl Client {
    /// The [`tools`](Self::tools), and the guides and topics that `get_tool_guide` serves.
    pub fn manifest(&mut self, progress: Progress) -> Result<Manifest, Error> {
        let mut manifest = self.tools(progress)?;
        if manifest.tools.iter().any(serves_guides) {
            let step = Step::new(self);
            Reader { client: self, step }.read(&mut manifest, progress)?;
        }
        Ok(manifest)
    }
}

struct Reader<'a> {
    client: &'a mut Client,
    step: Step,
}

impl Reader<'_> {
    fn read(&mut self, manifest: &mut Manifest, progress: Progress) -> Result<(), Error> {
        let index = match self.ask::<Index>(json!({})) {
            Ok(Some(index)) => index,
            Ok(None) | Err(Error::Refused { .. }) => {
                let warning = format!("{GUIDE_TOOL} gave no index, so no guides were read");
                self.client.warnings.push(warning);
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        let mut unread: HashSet<_> = index.tools_with_guides.iter().map(String::as_str).collect();
        let mut tools = Vec::from_iter(
            manifest
                .tools
                .iter_mut()
                .filter(|tool| unread.remove(tool.name())),
        );
        let total = tools.len() + index.topics.len();

        // An answer does not say which of its tools a topic came with.
        let at_once = if index.topics.is_empty() {
            NAMES_PER_REQUEST
        } else {
            1
        };
        let mut done = 0;
        while done < tools.len() {
            progress("reading guides", done, Some(total));
            let end = tools.len().min(done + at_once);
            done += self.read_guides(&mut tools[done..end])?;
        }
        for (IndexedTopic { name, summary }, done) in index.topics.into_iter().zip(done..) {
            progress("reading guides", done, Some(total));
            let answer: Answer = self.ask(json!({"topics": [name]}))?.unwrap_or_default();
            let guide = by_name(answer.topics).remove(&name);
            let guide = guide.ok_or_else(|| Error::Guide(excerpt(&name)))?;
            manifest.topics.push(Topic {
                name,
                summary,
                guide,
            });
        }
        Ok(())
    }

    /// Asks for the guides of `tools`, and returns how many of the first now have theirs. A server
    /// defers those that do not fit one answer.
    fn read_guides(&mut self, tools: &mut [&mut Tool]) -> Result<usize, Error> {
        let names = Vec::from_iter(tools.iter().map(|tool| tool.name()));
        let answer: Answer = self.ask(json!({"tools": names}))?.unwrap_or_default();
        let topics = answer.topics.into_iter().map(|topic| topic.name);
        let topics = Vec::from_iter(topics.chain(answer.deferred.topics));
        let mut guides = by_name(answer.tools);
        let mut read = 0;
        for tool in tools.iter_mut() {
            let Some(guide) = guides.remove(tool.name()) else {
                break;
            };
            (tool.guide, tool.topics) = (Some(guide), topics.clone());
            read += 1;
        }
        match (read, tools.len()) {
            (0, 1) => Err(Error::Guide(excerpt(tools[0].name()))),
            (0, _) => self.read_guides(&mut tools[..1]),
            _ => Ok(read),
        }
    }

    fn ask<T: DeserializeOwned>(&mut self, arguments: Value) -> Result<Option<T>, Error> {
        let params = json!({"name": GUIDE_TOOL, "arguments": arguments});
        let result = match self
            .client
            .request("tools/call", params.into(), self.step.deadline)
        {
            Err(Error::Timeout { limit, .. }) => return Err(Error::SlowGuides(limit)),
            response => self.step.admit(response?)?,
        };
        let text = result["content"][0]["text"].as_str();
        Ok(text.and_then(|text| serde_json::from_str(text).ok()))
    }
}

/// Goes by the parameters too, so that a stranger's tool of the same name is not called.
fn serves_guides(tool: &Tool) -> bool {
    let takes = |name| {
        tool.input_schema()
            .is_some_and(|s| s["properties"][name].is_object())
    };
    tool.name() == GUIDE_TOOL && takes("tools") && takes("topics")
}

fn by_name(guides: Vec<Guide>) -> HashMap<String, String> {
    guides
        .into_iter()
        .map(|guide| (guide.name, guide.guide))
        .collect()
}
