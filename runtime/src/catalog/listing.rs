//! The authors' tools at one moment, and the part of them that one caller may see.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rmcp::model;

use super::Entry;
use crate::search::{Document, Index, overview};
use crate::text;

/// The declared tools, with those of one list of the wrapped handler. It has no built-in tool.
#[derive(Default)]
pub struct Listing {
    /// The wrapped handler's list as it came, to tell whether the next one differs.
    wrapped: Vec<Seen>,
    /// Sorted by name. No two names differ only in their case.
    entries: Vec<Arc<Entry>>,
    // The rest is worked out on first use, so that a server that never searches pays nothing.
    by_lowercase: OnceLock<HashMap<String, usize>>,
    index: OnceLock<Index>,
    overview: OnceLock<String>,
}

impl Listing {
    pub(super) fn new(wrapped: Vec<model::Tool>, mut entries: Vec<Arc<Entry>>) -> Self {
        entries.sort_by(|a, b| a.info.name().cmp(b.info.name()));
        Self {
            wrapped: wrapped.into_iter().map(Seen::new).collect(),
            entries,
            ..Self::default()
        }
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        self.place(name).map(|at| &self.entries[at])
    }

    fn place(&self, name: &str) -> Option<usize> {
        let entries = &self.entries;
        entries
            .binary_search_by(|entry| entry.info.name().cmp(name))
            .ok()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            Index::new(self.entries.iter().map(|entry| Document {
                labels: entry.labels(),
                definition: &entry.info.definition,
                guide: entry.guide.as_ref().map_or("", |guide| &guide.text),
            }))
        })
    }

    /// Whether `tools` is the list that this was built from, in any order. It is left as it was.
    fn is_from(&self, tools: &mut [model::Tool]) -> bool {
        if self.wrapped.len() != tools.len() {
            return false;
        }
        let mut pairs = self.wrapped.iter().zip(&mut *tools);
        match pairs.position(|(seen, tool)| !seen.is(tool)) {
            None => true,
            Some(at) if self.wrapped[at].rest.name == tools[at].name => false,
            Some(_) => {
                let (mut seen, mut tools) = (Vec::from_iter(&self.wrapped), Vec::from_iter(tools));
                seen.sort_by(|a, b| a.rest.name.cmp(&b.rest.name));
                tools.sort_by(|a, b| a.name.cmp(&b.name));
                seen.iter().zip(tools).all(|(seen, tool)| seen.is(tool))
            }
        }
    }
}

/// A wrapped tool as it was listed. Every search compares all of these with a fresh list, so the
/// description is kept apart: rmcp's macros make it static, and then its address is enough.
struct Seen {
    description: Option<Cow<'static, str>>,
    rest: model::Tool,
}

impl Seen {
    fn new(mut tool: model::Tool) -> Self {
        Self {
            description: tool.description.take(),
            rest: tool,
        }
    }

    fn is(&self, tool: &mut model::Tool) -> bool {
        let description = tool.description.take();
        let has_same_rest = self.rest == *tool;
        tool.description = description;
        has_same_rest
            && match (self.description.as_deref(), tool.description.as_deref()) {
                (Some(ours), Some(theirs)) if std::ptr::eq(ours, theirs) => true,
                (ours, theirs) => ours == theirs,
            }
    }
}

/// The listings that were used last, newest first. A wrapped handler may list differently for
/// each caller, and their listings must not evict each other.
#[derive(Default)]
pub struct Recent(Mutex<Vec<Arc<Listing>>>);

impl Recent {
    const MOST_LISTINGS: usize = 16;
    /// Bounds the memory that a large list which keeps changing holds.
    const MOST_TOOLS: usize = 40_000;

    pub fn newest(&self) -> Option<Arc<Listing>> {
        self.lock().first().cloned()
    }

    /// The listing for `tools`, which `build` makes only if they are new.
    pub fn get(
        &self,
        mut tools: Vec<model::Tool>,
        build: impl FnOnce(Vec<model::Tool>) -> Listing,
    ) -> Arc<Listing> {
        // Comparing and building are slow, so neither holds the lock.
        let known = self.lock().clone();
        let known = known
            .into_iter()
            .find(|listing| listing.is_from(&mut tools));
        let listing = known.unwrap_or_else(|| build(tools).into());

        let mut recent = self.lock();
        recent.retain(|other| !Arc::ptr_eq(other, &listing));
        recent.truncate(Self::MOST_LISTINGS - 1);
        let mut tools = listing.entries.len();
        recent.retain(|other| {
            tools += other.entries.len();
            tools <= Self::MOST_TOOLS
        });
        recent.insert(0, listing.clone());
        listing
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Listing>>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

/// The tools that one caller may know of. Lists, searches, guides and suggestions all start here.
#[derive(Clone)]
pub struct Visible {
    listing: Arc<Listing>,
    /// For each of the listing's entries.
    shown: Vec<bool>,
}

impl Visible {
    pub fn all(listing: Arc<Listing>) -> Self {
        let shown = vec![true; listing.entries.len()];
        Self { listing, shown }
    }

    pub fn only<E>(
        listing: Arc<Listing>,
        shows: impl Fn(&Entry) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let shown = listing.entries.iter().map(|entry| shows(entry));
        let shown = shown.collect::<Result<_, E>>()?;
        Ok(Self { listing, shown })
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Entry>> + Clone {
        let entries = self.listing.entries.iter().zip(&self.shown);
        entries.filter_map(|(entry, shown)| shown.then_some(entry))
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        self.at(self.listing.place(name)?)
    }

    fn at(&self, place: usize) -> Option<&Arc<Entry>> {
        self.shown[place].then(|| &self.listing.entries[place])
    }

    /// The tool that a model means by `name`: in any letter case, and after any prefix that a
    /// client puts before the tools of the server named `server`. The longest name wins.
    pub fn meant_by(&self, name: &str, server: &str) -> Option<&Arc<Entry>> {
        const MOST_BYTES: usize = 512;
        if let Some(entry) = self.get(name) {
            return Some(entry);
        }
        let by_lowercase = self.listing.by_lowercase.get_or_init(|| {
            let names = self.listing.entries.iter().map(|entry| entry.info.name());
            names.map(str::to_ascii_lowercase).zip(0..).collect()
        });
        let name = (name.len() <= MOST_BYTES).then(|| name.to_ascii_lowercase())?;
        name.char_indices().find_map(|(at, _)| {
            let (prefix, rest) = name.split_at(at);
            let entry = self.at(*by_lowercase.get(rest)?)?;
            is_client_prefix(prefix, server).then_some(entry)
        })
    }

    /// A sentence that offers the tool which `name` was meant to be, or nothing.
    pub fn suggestion(&self, name: &str, server: &str) -> String {
        let names = self.iter().map(|entry| entry.info.name());
        let meant = self.meant_by(name, server).map(|entry| entry.info.name());
        text::did_you_mean(meant.unwrap_or(name), names)
    }

    /// The tools that match `query`, at most `count` of them and the best first, and how many
    /// match in all. The tool `except` is not among them.
    pub fn search(
        &self,
        query: &str,
        count: usize,
        except: Option<&Entry>,
    ) -> (Vec<&Entry>, usize) {
        let mut matches = self.listing.index().matches(query, &self.shown);
        if let Some(except) = except.and_then(|entry| self.listing.place(entry.info.name())) {
            matches.retain(|&(at, _)| at != except);
        }
        let matched = matches.len();
        let best = crate::search::best(matches, count).into_iter();
        (best.map(|at| &*self.listing.entries[at]).collect(), matched)
    }

    /// Builds the search index, if it is missing, on a thread where that stalls no other call.
    pub async fn prepare_search(&self) {
        if self.listing.index.get().is_none() {
            let listing = self.listing.clone();
            // If this fails, the search builds the index itself.
            let _ = tokio::task::spawn_blocking(move || _ = listing.index()).await;
        }
    }

    pub fn overview(&self) -> String {
        let make = || overview(&Vec::from_iter(self.iter().map(|entry| entry.labels())));
        match self.shown.contains(&false) {
            true => make(),
            false => self.listing.overview.get_or_init(make).clone(),
        }
    }
}

/// Whether a model means `tool` by `name`, by the rules of [`Visible::meant_by`].
pub(super) fn means(name: &str, tool: &str, server: &str) -> bool {
    let name = name.to_ascii_lowercase();
    (name.strip_suffix(tool)).is_some_and(|prefix| is_client_prefix(prefix, server))
}

/// `prefix` is in lower case.
fn is_client_prefix(prefix: &str, server: &str) -> bool {
    let server = server.to_lowercase().replace('-', "_");
    // A lone `_` also joins words, and `delete_user` is not a spelling of `user`.
    let is_label = |label: &str| label.starts_with("mcp_") || label.ends_with(&server);
    prefix.is_empty()
        || prefix.ends_with("__")
        || prefix.ends_with(['.', ':', '/'])
        || prefix
            .replace('-', "_")
            .strip_suffix('_')
            .is_some_and(is_label)
}
