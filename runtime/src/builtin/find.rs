//! `find_tools`: its definition and its answer.

use std::collections::HashSet;

use rmcp::model;
use serde::Serialize;
use toolguide_rules::{FIND_TOOL, POINTER};

use super::guide::Named;
use super::ranker::{Ranker, Search};
use crate::catalog::{Entry, Visible};
use crate::search::signature;
use crate::tool::descriptor::{Args, Param, Tool, Wire};
use crate::{Context, Topic, text};

/// Ends the server's instructions, since a model takes a short list for the whole.
pub const INSTRUCTION: &str = "Most of this server's tools are not listed: search with find_tools before you decide that \
     one is missing.";

const MOST_QUERY_CHARS: usize = 1_000;
const INDEX_PAGE_CHARS: usize = 4_000;

pub static TOOL: Tool = Tool {
    name: FIND_TOOL,
    description: "Searches this server's tools, most of which are not listed. Gives each one's \
                  parameters and the tool to call it with.",
    params: &[
        Param::of::<Option<String>>(
            "query",
            "Keywords, or a tool's name. Omit it for all names.",
        ),
        Param::of::<usize>("limit", "")
            .default(Wire::Json("5"))
            .min(Wire::Json("1"))
            .max(Wire::Json("20")),
        Param::of::<usize>("page", "")
            .default(Wire::Json("1"))
            .min(Wire::Json("1")),
    ],
    read_only: Some(true),
    always_load: true,
    ..Tool::PLAIN
};

/// Ends the tool's description with what this caller can find.
pub fn add_overview(definition: &mut model::Tool, visible: &Visible) {
    let description = definition.description.get_or_insert_default().to_mut();
    description.extend([" ", &visible.overview()]);
}

#[derive(Serialize)]
struct Answer<'a> {
    tools: Vec<Hit<'a>>,
    matched: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<IndexPage<'a>>,
}

#[derive(Serialize)]
struct Hit<'a> {
    name: &'a str,
    call_with: &'static str,
    description: &'a str,
    parameters: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    guide: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    topics: Vec<Named<'a>>,
}

#[derive(Serialize)]
struct IndexPage<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    overview: Option<String>,
    names: Vec<&'a str>,
    of: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<usize>,
}

pub struct Request {
    query: String,
    limit: usize,
    page: usize,
}

impl Request {
    pub fn read(args: &mut Args) -> Self {
        let query: Option<String> = args.owned();
        let query = query.unwrap_or_default();
        Self {
            query: text::cut(query.trim(), MOST_QUERY_CHARS).to_owned(),
            limit: args.owned(),
            page: args.owned(),
        }
    }

    /// The answer, as JSON text, of the server named `server`.
    pub async fn answer(
        self,
        visible: &Visible,
        server: &str,
        ranker: Option<&Ranker>,
        context: &Context,
    ) -> String {
        let name = self.query.trim_matches(['`', '"', '\'']);
        // A sentence that ends in `src/search` does not name the tool `search`.
        let named = match name.contains(char::is_whitespace) {
            true => visible.get(name),
            false => visible.meant_by(name, server),
        };
        let named = named.map(|entry| &**entry);
        let end = self.page.saturating_mul(self.limit);
        let (others, matched) = match self.query.is_empty() {
            true => (Vec::new(), 0),
            false => self.ranked(visible, named, end, ranker, context).await,
        };
        let matched = matched + usize::from(named.is_some());
        let entries = named.into_iter().map(|entry| (entry, true));
        let entries = entries.chain(others.into_iter().map(|entry| (entry, false)));
        let entries = entries.take(end).skip(end - self.limit);
        let answer = Answer {
            tools: entries
                .map(|(entry, named)| Hit::new(entry, named))
                .collect(),
            matched,
            index: (matched == 0).then(|| IndexPage::new(visible, self.page)),
        };
        serde_json::to_string(&answer).expect("the answer holds only text and counts")
    }

    /// At least the first `count` matches other than `named`, and how many there are.
    async fn ranked<'v>(
        &self,
        visible: &'v Visible,
        named: Option<&Entry>,
        count: usize,
        ranker: Option<&Ranker>,
        context: &Context,
    ) -> (Vec<&'v Entry>, usize) {
        visible.prepare_search().await;
        if let Some(rank) = ranker {
            match rank(Search::new(&self.query, visible, context)).await {
                Ok(names) => {
                    let mut seen = HashSet::<&str>::from_iter(named.map(|entry| entry.info.name()));
                    let entries = names.iter().filter_map(|name| Some(&**visible.get(name)?));
                    let entries = Vec::from_iter(entries.filter(|e| seen.insert(e.info.name())));
                    let matched = entries.len();
                    return (entries, matched);
                }
                Err(error) => crate::lifecycle::warn(format_args!(
                    "`rank_tools` failed, so this search is ranked by words: {error}"
                )),
            }
        }
        visible.search(&self.query, count, named)
    }
}

impl<'a> Hit<'a> {
    fn new(entry: &'a Entry, with_guide: bool) -> Self {
        let tool = &entry.info.definition;
        let description = tool.description.as_deref().unwrap_or_default();
        let guide = entry.guide.as_ref().filter(|_| with_guide);
        let topics = entry.topics().filter(|_| with_guide);
        let topics = topics.map(|&Topic { name, guide, .. }| Named { name, guide });
        Self {
            name: &tool.name,
            call_with: entry.class().runner(),
            description: guide
                .and_then(|_| description.strip_suffix(POINTER))
                .unwrap_or(description),
            parameters: signature(&tool.input_schema),
            guide: guide.map(|guide| &*guide.text),
            topics: topics.collect(),
        }
    }
}

impl<'a> IndexPage<'a> {
    fn new(visible: &'a Visible, page: usize) -> Self {
        let (mut names, mut of) = (Vec::new(), 0);
        let (mut pages, mut chars) = (1, 0);
        for name in visible.iter().map(|entry| entry.info.name()) {
            let size = name.chars().count() + r#""","#.len();
            if chars > 0 && chars + size > INDEX_PAGE_CHARS {
                (pages, chars) = (pages + 1, 0);
            }
            chars += size;
            of += 1;
            names.extend((pages == page).then_some(name));
        }
        Self {
            overview: (page == 1 && pages > 1).then(|| visible.overview()),
            names,
            of,
            next_page: (page < pages).then(|| page + 1),
        }
    }
}
