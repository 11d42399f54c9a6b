//! Reads every guide and topic from a server's `get_tool_guide`.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use toolguide_rules::GUIDE_TOOL;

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

pub(super) fn fetch(
    client: &mut Client,
    manifest: &mut Manifest,
    progress: Progress,
) -> Result<(), Error> {
    if !manifest.tools.iter().any(serves_guides) {
        return Ok(());
    }
    let index = match ask::<Index>(client, json!({})) {
        Ok(Some(index)) => index,
        Ok(None) | Err(Error::Refused { .. }) => {
            client.warnings.push(format!(
                "{GUIDE_TOOL} gave no index, so no guides were read"
            ));
            return Ok(());
        }
        Err(error) => return Err(error),
    };

    // One tool a call, because an answer does not say which of its tools a topic came with.
    let total = index.tools_with_guides.len() + index.topics.len();
    let mut with_guides: std::collections::HashSet<_> = index.tools_with_guides.iter().collect();
    let mut done = 0;
    for tool in &mut manifest.tools {
        let name = tool.name().to_owned();
        if with_guides.remove(&name) {
            progress("reading guides", done, Some(total));
            let answer: Answer = ask(client, json!({"tools": [name]}))?.unwrap_or_default();
            tool.guide = Some(find(answer.tools, &name)?);
            let topics = answer.topics.into_iter().map(|topic| topic.name);
            tool.topics = topics.chain(answer.deferred.topics).collect();
            done += 1;
        }
    }
    for (IndexedTopic { name, summary }, done) in index.topics.into_iter().zip(done..) {
        progress("reading guides", done, Some(total));
        let answer: Answer = ask(client, json!({"topics": [name]}))?.unwrap_or_default();
        let guide = find(answer.topics, &name)?;
        manifest.topics.push(Topic {
            name,
            summary,
            guide,
        });
    }
    Ok(())
}

/// Goes by the parameters too, so that a stranger's tool of the same name is not called.
fn serves_guides(tool: &Tool) -> bool {
    let takes = |name| {
        tool.input_schema()
            .is_some_and(|s| s["properties"][name].is_object())
    };
    tool.name() == GUIDE_TOOL && takes("tools") && takes("topics")
}

fn ask<T: DeserializeOwned>(client: &mut Client, arguments: Value) -> Result<Option<T>, Error> {
    let result = client.call_with_schema(GUIDE_TOOL, arguments, None)?;
    Ok(result["content"][0]["text"]
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok()))
}

fn find(guides: Vec<Guide>, name: &str) -> Result<String, Error> {
    let found = guides.into_iter().find(|guide| guide.name == name);
    found
        .map(|found| found.guide)
        .ok_or_else(|| Error::Guide(excerpt(name)))
}
