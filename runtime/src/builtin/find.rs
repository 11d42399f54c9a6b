//! `find_tools`: its definition and its answer.

use std::collections::HashSet;
use std::ops::Range;

use rmcp::model;
use serde::Serialize;
use toolguide_rules::{FIND_TOOL, POINTER};

use super::guide::Named;
use super::ranker::{Ranker, Search};
use crate::catalog::{Catalog, Entry, Visible};
use crate::search::signature;
use crate::tool::descriptor::{Args, Param, Tool, Wire};
use crate::{Context, Topic, json, text};

/// Ends the server's instructions, since a model takes a short list for the whole.
pub const INSTRUCTION: &str = "Most of this server's tools are not listed: search with find_tools before you decide that \
     one is missing.";

const MOST_QUERY_CHARS: usize = 1_000;
const INDEX_PAGE_BYTES: usize = 4_000;
/// Room for the members around a page's tools or names.
const FRAME_BYTES: usize = 112;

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

#[derive(Default, Serialize)]
struct Answer<'a> {
    tools: Vec<Hit<'a>>,
    matched: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<IndexPage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Answer<'_> {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("the answer holds only text and counts")
    }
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
        catalog: &Catalog,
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
        if let Some(own) = catalog.builtin_meant_by(name, visible, server)
            && named.is_none_or(|entry| entry.info.name().len() < own.len())
        {
            let note = Some(format!("`{own}` is already listed. Call it directly."));
            return Answer {
                note,
                ..Answer::default()
            }
            .text();
        }
        let end = self.page.saturating_mul(self.limit);
        let (others, matched) = match self.query.is_empty() {
            true => (Vec::new(), 0),
            false => self.ranked(visible, named, end, ranker, context).await,
        };
        let matched = matched + usize::from(named.is_some());
        let entries = named.into_iter().map(|entry| (entry, true));
        let entries = entries.chain(others.into_iter().map(|entry| (entry, false)));
        let hit = |(entry, named)| Hit::new(entry, named);
        // A page that the answer limit cut would lose what the next page does not repeat.
        let limit = catalog.style().limit(None);
        let room = limit.map(|limit| limit.bytes.saturating_sub(FRAME_BYTES));
        let places = match room {
            Some(room) => {
                let sizes = entries.clone().map(|entry| json::size(&hit(entry)));
                page_of(sizes, self.page, self.limit, room)
            }
            None => end - self.limit..end,
        };
        let answer = Answer {
            tools: entries
                .take(places.end)
                .skip(places.start)
                .map(hit)
                .collect(),
            matched,
            next_page: (places.end < matched).then(|| self.page + 1),
            index: (matched == 0).then(|| IndexPage::new(visible, self.page, room)),
            note: None,
        };
        answer.text()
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
    fn new(visible: &'a Visible, page: usize, room: Option<usize>) -> Self {
        let all = Vec::from_iter(visible.iter().map(|entry| entry.info.name()));
        let room = room.unwrap_or(usize::MAX);
        let for_names = room.min(INDEX_PAGE_BYTES);
        let places = page_of(all.iter().map(json::size), page, usize::MAX, for_names);
        let next_page = (places.end < all.len()).then(|| page + 1);
        let overview = (next_page == Some(2)).then(|| visible.overview());
        Self {
            overview: overview.filter(|text| json::size(text) <= room - for_names),
            names: all[places].to_vec(),
            of: all.len(),
            next_page,
        }
    }
}

/// The places of the items on `page`, where a page has at most `most` items in `room` bytes.
/// An item that is larger than that has a page to itself.
fn page_of(
    sizes: impl Iterator<Item = usize>,
    page: usize,
    most: usize,
    room: usize,
) -> Range<usize> {
    let (mut places, mut pages, mut bytes) = (0..0, 1, 0);
    for size in sizes.map(|size| size + ",".len()) {
        if places.len() == most || !places.is_empty() && bytes + size > room {
            if pages == page {
                break;
            }
            (places.start, pages, bytes) = (places.end, pages + 1, 0);
        }
        bytes += size;
        places.end += 1;
    }
    if pages < page {
        places.start = places.end;
    }
    places
}
