//! The catalog: every served tool, checked and built once at start.

mod answers;
mod arguments;
mod class;
mod declared;
mod edition;
mod entry;
mod guide_key;
mod kind;
mod listing;
mod offers;
mod route;
mod signature;
mod types;
mod wrapped;

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::Arc;

use rmcp::model;

pub use class::Class;
pub use edition::{Edition, Selector};
pub use entry::{Builtin, Entry, Runner, Style, ToolInfo};
pub use guide_key::{GUIDE_KEY, statement as guide_key_statement};
pub use kind::Kind;
pub use listing::{Listing, Visible};
pub use offers::{Offered, Offers};
pub use signature::Signature;

use crate::schema::Definitions;
use crate::tool::descriptor::Tool;
use crate::{Error, Result};
use listing::Recent;
use types::Types;

pub struct Catalog {
    /// The tools of `#[mcp_tool]`.
    pub declared: Arc<Listing>,
    /// The tools of our own that this server may serve.
    builtins: Vec<Arc<Entry>>,
    recent: Recent,
    pub offers: Offers,
    pub definitions: Definitions,
    pub edition: Edition,
    style: Style,
}

impl Catalog {
    /// `wrapped` is what the wrapped handler lists, or `None` if it will only tell a real caller.
    pub fn build(
        edition: Edition,
        style: Style,
        builtins: &[(Builtin, &'static Tool)],
        wrapped: Option<&[model::Tool]>,
    ) -> Result<Self> {
        let mut tools: Vec<&Tool> = inventory::iter::<Tool>().collect();
        tools.sort_by_key(|tool| (tool.name, tool.file, tool.line));
        let offers = Offers::linked();
        let mut mistakes = edition.unmatched(&tools, &offers, wrapped);

        let mut types = Types::default();
        let mut entries = Vec::with_capacity(tools.len());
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
        // Where nothing is cut, the name `read_answer` is free for an author's tool.
        let cuts = style.answer_limit.is_some()
            || entries
                .iter()
                .any(|entry| style.limit(Some(entry)).is_some());
        let builtins = builtins
            .iter()
            .filter(|own| cuts || own.0 != Builtin::ReadAnswer);
        let builtins = builtins.map(|&(kind, tool)| {
            declared::entry(tool, Some(kind), style, &mut types).map(Arc::new)
        });
        let builtins = builtins.collect::<Result<_, _>>().map_err(Error::Catalog)?;
        let mut catalog = Self {
            declared: Arc::default(),
            builtins,
            recent: Recent::default(),
            offers: Offers::build(&offers, &edition, &mut types, &mut mistakes),
            definitions: types.definitions,
            edition,
            style,
        };
        let entries = catalog.without_twins(entries, &mut mistakes);
        catalog.declared = Listing::new(Vec::new(), entries).into();

        let listing = catalog.listing(wrapped.unwrap_or_default().to_vec(), &mut mistakes);
        let served = listing.entries();
        topic_twins(served, &mut mistakes);
        let is_empty = served.is_empty() && catalog.offers.iter().next().is_none();
        if is_empty && mistakes.is_empty() && wrapped.is_some() {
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

    /// The tools, prompts and resources that attributes declare.
    pub fn authored(&self) -> impl Iterator<Item = &Arc<Entry>> {
        let offers = self.offers.iter().map(|offered| &offered.entry);
        self.declared.entries().iter().chain(offers)
    }

    /// The declared or built-in tool called `name`.
    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        self.declared.get(name).or_else(|| self.builtin(name))
    }

    fn builtin(&self, name: &str) -> Option<&Arc<Entry>> {
        self.builtins.iter().find(|entry| entry.info.name() == name)
    }

    /// The tool called `name` for a caller who sees `visible`, whether or not it is listed.
    pub fn among<'a>(&'a self, visible: &'a Visible, name: &str) -> Option<&'a Arc<Entry>> {
        let is_served = |entry: &&Arc<Entry>| entry.runs().is_some() || is_useful(entry, visible);
        (self.builtin(name).filter(is_served)).or_else(|| visible.get(name))
    }

    /// The name of the listed built-in tool that a model means by `name`.
    pub fn builtin_meant_by(&self, name: &str, visible: &Visible, server: &str) -> Option<&str> {
        let mut builtins = self.builtins.iter();
        let meant = builtins.find(|own| listing::means(name, own.info.name(), server))?;
        is_useful(meant, visible).then(|| meant.info.name())
    }

    /// The class of the tool called `name` in the wrapped list that was read last, by any caller.
    pub fn last_listed_class(&self, name: &str) -> Option<Class> {
        Some(self.recent.newest()?.get(name)?.class())
    }

    /// Whether `tools/list`, or the list of its kind, holds `entry` for a caller who may see it.
    pub fn lists(&self, entry: &Entry) -> bool {
        !self.style.on_demand || entry.is_always_loaded() || entry.info.kind != Kind::Tool
    }

    pub fn style(&self) -> Style {
        self.style
    }

    pub fn is_on_demand(&self) -> bool {
        self.style.on_demand
    }

    /// What `tools/list` holds for a caller who sees `visible`, in the order of their names.
    pub fn listed<'a>(&'a self, visible: &'a Visible) -> Vec<&'a Entry> {
        self.served(visible, |entry| self.lists(entry))
    }

    /// What [`listed`](Self::listed) would be if the server were not on demand.
    pub fn whole<'a>(&'a self, visible: &'a Visible) -> Vec<&'a Entry> {
        self.served(visible, |entry| {
            !matches!(entry.builtin(), Some(Builtin::Find | Builtin::Run(_)))
        })
    }

    fn served<'a>(&'a self, visible: &'a Visible, keep: impl Fn(&Entry) -> bool) -> Vec<&'a Entry> {
        let builtins = self.builtins.iter();
        let builtins = builtins.filter(|entry| is_useful(entry, visible));
        let entries = visible.iter().chain(builtins).map(|entry| &**entry);
        let mut entries = Vec::from_iter(entries.filter(|entry| keep(entry)));
        entries.sort_by_key(|entry| entry.info.name());
        entries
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

    /// The declared tools, with those of `tools` that can be served.
    ///
    /// The others add to `mistakes`, unless this same list was seen a short while ago.
    pub fn listing(&self, tools: Vec<model::Tool>, mistakes: &mut Vec<String>) -> Arc<Listing> {
        if tools.is_empty() {
            return self.declared.clone();
        }
        self.recent.get(tools, |tools| {
            let mut entries = self.declared.entries().to_vec();
            let wrapped = tools.iter().cloned();
            entries.extend(wrapped.filter_map(|tool| self.wrapped(tool, mistakes).map(Arc::new)));
            Listing::new(tools, self.without_twins(entries, mistakes))
        })
    }

    /// `entries`, but for each one whose name an earlier or a built-in tool has, in any letter case.
    fn without_twins(
        &self,
        mut entries: Vec<Arc<Entry>>,
        mistakes: &mut Vec<String>,
    ) -> Vec<Arc<Entry>> {
        let key = |entry: &Entry| entry.info.name().to_lowercase();
        let mut taken = HashMap::with_capacity(self.builtins.len() + entries.len());
        taken.extend(self.builtins.iter().map(|own| (key(own), own.clone())));
        entries.retain(|entry| match taken.entry(key(entry)) {
            Vacant(slot) => {
                slot.insert(entry.clone());
                true
            }
            Occupied(first) => {
                let [first, second] = [first.get(), entry]
                    .map(|twin| format!("`{}` ({})", twin.info.name(), twin.location()));
                let fix = "rename one, or leave it out of this edition";
                mistakes.push(format!("{first} and {second} have one name; {fix}"));
                false
            }
        });
        entries
    }
}

/// Whether a built-in tool has anything to do for a caller who sees `visible`.
fn is_useful(builtin: &Entry, visible: &Visible) -> bool {
    match builtin.builtin() {
        Some(Builtin::Guide) => visible.iter().any(|entry| entry.guide.is_some()),
        Some(Builtin::Run(class)) => visible.iter().any(|entry| entry.class() == class),
        _ => true,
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
