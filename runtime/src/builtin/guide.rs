//! `get_tool_guide`: its definition and its answer.

use serde::Serialize;
use serde_json::json;
use toolguide_rules::{GUIDE_CAP, GUIDE_TOOL, NAMES_PER_REQUEST};

use crate::catalog::{Entry, Visible};
use crate::tool::descriptor::{Args, Param, Tool};
use crate::{Topic, text};

const MOST_ECHOED_CHARS: usize = 128;

/// It has no body of its own: the answer depends on what its caller may see.
pub static TOOL: Tool = Tool {
    name: GUIDE_TOOL,
    description: "Returns the reading guides of tools and topics: what results mean, and their \
                  limits. With no names, lists them.",
    params: &[
        Param::of::<Option<Vec<String>>>("tools", "Tool names."),
        Param::of::<Option<Vec<String>>>("topics", "Topic names."),
    ],
    read_only: Some(true),
    always_load: true,
    ..Tool::PLAIN
};

#[derive(Default, Serialize)]
struct Answer<'a> {
    tools: Vec<Named<'a>>,
    topics: Vec<Named<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    no_separate_guide: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_tools: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_topics: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    available_topics: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deferred: Option<Deferred<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    names_not_read: Option<usize>,
    /// The characters of guide text so far.
    #[serde(skip)]
    chars: usize,
}

#[derive(Serialize)]
pub struct Named<'a> {
    pub name: &'a str,
    pub guide: &'a str,
}

#[derive(Default, Serialize)]
struct Deferred<'a> {
    tools: Vec<&'a str>,
    topics: Vec<&'a str>,
}

/// The answer, as JSON text, for a caller who can see `visible` of the server named `server`.
pub fn call(args: &mut Args, visible: &Visible, server: &str) -> String {
    let [tools, topics] =
        &[(); 2].map(|()| args.owned::<Option<Vec<String>>>().unwrap_or_default());
    if tools.is_empty() && topics.is_empty() {
        return index(visible);
    }
    let mut answer = Answer::default();
    let mut read = Vec::new();
    for name in first_names(tools) {
        match visible.meant_by(name, server) {
            Some(entry) if read.contains(&entry.info.name()) => {}
            Some(entry) => {
                read.push(entry.info.name());
                answer.add_tool(entry);
            }
            None => note_unknown(&mut answer.unknown_tools, name),
        }
    }
    for name in first_names(topics) {
        let mut known = visible.iter().flat_map(|entry| entry.topics());
        match known.find(|topic| topic.name.eq_ignore_ascii_case(name)) {
            Some(topic) => answer.add_topic(topic),
            None => note_unknown(&mut answer.unknown_topics, name),
        }
    }
    if !answer.unknown_topics.is_empty() {
        answer.available_topics =
            Some(all_topics(visible).iter().map(|topic| topic.name).collect());
    }
    let not_read = [tools, topics].map(|names| names.len().saturating_sub(NAMES_PER_REQUEST));
    answer.names_not_read = Some(not_read[0] + not_read[1]).filter(|&count| count > 0);
    serde_json::to_string(&answer).expect("the answer holds only text and counts")
}

impl<'a> Answer<'a> {
    /// A guide and its topics fit the cap together, so the first tool is never deferred.
    fn add_tool(&mut self, entry: &'a Entry) {
        let name = entry.info.name();
        let Some(guide) = &entry.guide else {
            return self.no_separate_guide.push(name);
        };
        let topics = Vec::from_iter(entry.topics().filter(|topic| !self.has(topic)));
        if self.chars + guide.chars + topics.iter().map(|topic| topic.chars).sum::<usize>()
            > GUIDE_CAP
        {
            return self.deferred.get_or_insert_default().tools.push(name);
        }
        self.chars += guide.chars;
        self.tools.push(Named {
            name,
            guide: &guide.text,
        });
        topics.into_iter().for_each(|topic| self.add_topic(topic));
    }

    fn add_topic(&mut self, topic: &Topic) {
        let Topic {
            name, guide, chars, ..
        } = *topic;
        if self.has(topic) {
            return;
        }
        if self.chars + chars <= GUIDE_CAP {
            self.chars += chars;
            return self.topics.push(Named { name, guide });
        }
        let deferred = &mut self.deferred.get_or_insert_default().topics;
        if !deferred.contains(&name) {
            deferred.push(name);
        }
    }

    fn has(&self, topic: &Topic) -> bool {
        self.topics.iter().any(|given| given.name == topic.name)
    }
}

fn first_names(names: &[String]) -> impl Iterator<Item = &str> {
    names.iter().take(NAMES_PER_REQUEST).map(|name| name.trim())
}

fn note_unknown<'a>(unknown: &mut Vec<&'a str>, name: &'a str) {
    let name = text::cut(name, MOST_ECHOED_CHARS);
    if !unknown.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        unknown.push(name);
    }
}

fn all_topics(visible: &Visible) -> Vec<&'static Topic> {
    let mut topics: Vec<_> = visible.iter().flat_map(|entry| entry.topics()).collect();
    topics.sort_by_key(|topic| topic.name);
    topics.dedup_by_key(|topic| topic.name);
    topics
}

fn index(visible: &Visible) -> String {
    let tools = visible.iter().filter(|entry| entry.guide.is_some());
    let topics = all_topics(visible).into_iter();
    let topics = topics.map(|topic| json!({ "name": topic.name, "summary": topic.summary }));
    json!({
        "tools_with_guides": tools.map(|entry| entry.info.name()).collect::<Vec<_>>(),
        "topics": topics.collect::<Vec<_>>(),
    })
    .to_string()
}
