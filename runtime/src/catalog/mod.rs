//! The catalog: every served tool, checked and built once at start.

mod binding;
mod declared;
mod edition;
mod entry;
mod signature;
mod types;
mod wrapped;

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::Arc;

use rmcp::model;

pub use edition::{Edition, Selector};
pub use entry::{Builtin, Entry, Runner, Style, ToolInfo};
pub use signature::Signature;

use crate::schema::Definitions;
use crate::tool::descriptor::Tool;
use crate::{Error, Result};
use types::Types;

pub struct Catalog {
    /// The declared tools and, if one of them has a guide, the guide tool. Sorted by name.
    pub entries: Vec<Arc<Entry>>,
    pub guide_tool: Arc<Entry>,
    pub definitions: Definitions,
    pub edition: Edition,
    style: Style,
}

impl Catalog {
    /// `wrapped` is what the wrapped handler lists, or `None` if it will only tell a real caller.
    pub fn build(
        edition: Edition,
        style: Style,
        guide_tool: &'static Tool,
        wrapped: Option<&[model::Tool]>,
    ) -> Result<Self> {
        let mut tools: Vec<&Tool> = inventory::iter::<Tool>().collect();
        tools.sort_by_key(|tool| (tool.name, tool.file, tool.line));
        let mut mistakes = edition.unmatched(&tools, wrapped);

        let mut types = Types::default();
        let mut entries = Vec::with_capacity(tools.len() + 1);
        for tool in tools.iter().filter(|&&tool| edition.keeps(&tool.into())) {
            match declared::entry(tool, None, style, &mut types) {
                Ok(entry) => entries.push(Arc::new(entry)),
                Err(found) => {
                    let Tool {
                        name, file, line, ..
                    } = tool;
                    mistakes.extend(
                        found
                            .iter()
                            .map(|found| format!("{file}:{line}: tool `{name}`: {found}")),
                    );
                }
            }
        }
        let guide_tool = declared::entry(guide_tool, Some(Builtin::Guide), style, &mut types)
            .map_err(Error::Catalog)?;
        let mut catalog = Self {
            entries,
            guide_tool: Arc::new(guide_tool),
            definitions: types.definitions,
            edition,
            style,
        };
        catalog.entries = catalog.completed(catalog.entries.clone());

        let served = catalog.with_wrapped(wrapped.unwrap_or_default().to_vec(), &mut mistakes);
        topic_twins(&served, &mut mistakes);
        if served.is_empty() && mistakes.is_empty() && wrapped.is_some() {
            mistakes.push(match tools.is_empty() {
                true => NO_TOOLS.into(),
                false => "this edition leaves out every tool; loosen its selectors".into(),
            });
        }
        mistakes
            .is_empty()
            .then_some(catalog)
            .ok_or(Error::Catalog(mistakes))
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        let at = self
            .entries
            .binary_search_by(|entry| entry.info.name().cmp(name));
        at.ok().map(|at| &self.entries[at])
    }

    /// The entry for a wrapped tool, unless the edition leaves it out or it adds to `mistakes`.
    pub fn wrapped(&self, tool: model::Tool, mistakes: &mut Vec<String>) -> Option<Entry> {
        let name = tool.name.clone();
        let entry = self
            .edition
            .keeps(&(&tool).into())
            .then(|| wrapped::entry(tool, self.style))?;
        let place = |found: &String| format!("wrapped tool `{name}`: {found}");
        entry
            .inspect_err(|found| mistakes.extend(found.iter().map(place)))
            .ok()
    }

    /// Every entry, with those of `tools` that can be served. The others add to `mistakes`.
    pub fn with_wrapped(
        &self,
        tools: Vec<model::Tool>,
        mistakes: &mut Vec<String>,
    ) -> Vec<Arc<Entry>> {
        let mut entries = self.entries.clone();
        entries.extend(
            tools
                .into_iter()
                .filter_map(|tool| self.wrapped(tool, mistakes))
                .map(Arc::new),
        );
        let mut taken = HashMap::new();
        for entry in entries {
            match taken.entry(entry.info.name().to_lowercase()) {
                Vacant(slot) => drop(slot.insert(entry)),
                Occupied(first) => {
                    let [first, second] = [first.get(), &entry]
                        .map(|twin| format!("`{}` ({})", twin.info.name(), twin.location()));
                    let fix = "rename one, or leave it out of this edition";
                    mistakes.push(format!("{first} and {second} have one name; {fix}"));
                }
            }
        }
        let entries = taken.into_values().collect();
        self.completed(entries)
    }

    /// Sorts `entries`, with the guide tool among them exactly when one of them has a guide.
    pub fn completed(&self, mut entries: Vec<Arc<Entry>>) -> Vec<Arc<Entry>> {
        entries.retain(|entry| !entry.is_built_in());
        if entries.iter().any(|entry| entry.guide.is_some()) {
            entries.push(self.guide_tool.clone());
        }
        entries.sort_by(|a, b| a.info.name().cmp(b.info.name()));
        entries
    }
}

const NO_TOOLS: &str = "no `#[mcp_tool]` is linked into this program; declare its module with \
                        `mod`, or name its crate with `use my_tools as _;`, since a crate that \
                        nobody names is not linked";

fn topic_twins(entries: &[Arc<Entry>], mistakes: &mut Vec<String>) {
    let mut taken = HashMap::new();
    for entry in entries {
        for topic in entry.topics() {
            let (first, user) = *taken
                .entry(topic.name.to_lowercase())
                .or_insert((topic, entry));
            if first != topic {
                mistakes.push(format!(
                    "the tools at {} and {} have different topics named `{}`; rename one",
                    user.location(),
                    entry.location(),
                    topic.name,
                ));
            }
        }
    }
}
