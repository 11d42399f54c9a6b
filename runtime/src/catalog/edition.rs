//! Editions: which of the linked tools one server serves.

use rmcp::model;

use super::entry::is_read_only;
use crate::text;
use crate::tool::descriptor::Tool;
use crate::tool::offer::Offer;

#[derive(Default)]
pub struct Edition {
    /// The names of the crate that builds the server. Through `#[path]`, a package's
    /// own modules are also part of its build script's crate.
    pub own_crates: Vec<String>,
    /// Each of these narrows the edition.
    pub selectors: Vec<Selector>,
    /// These add up, since modules do not overlap.
    pub modules: Vec<String>,
}

pub enum Selector {
    WithTags(Vec<String>),
    WithoutTags(Vec<String>),
    WithoutTools(Vec<String>),
    ReadOnly,
}

/// What selectors look at.
pub struct Candidate<'a> {
    /// Only a tool is selected by its name.
    name: Option<&'a str>,
    tags: &'a [&'a str],
    /// A wrapped tool has none.
    module: Option<&'a str>,
    read_only: bool,
}

impl Edition {
    pub fn keeps(&self, tool: &Candidate) -> bool {
        let tagged = |tags: &[String]| tags.iter().any(|tag| tool.tags.contains(&tag.as_str()));
        let narrowed = self.selectors.iter().all(|selector| match selector {
            Selector::WithTags(tags) => tagged(tags),
            Selector::WithoutTags(tags) => !tagged(tags),
            Selector::WithoutTools(names) => names.iter().all(|name| Some(&**name) != tool.name),
            Selector::ReadOnly => tool.read_only,
        });
        let within = |module| self.modules.iter().any(|path| self.holds(path, module));
        narrowed && (self.modules.is_empty() || tool.module.is_none_or(within))
    }

    /// Whether the module at `path` is or contains `module`.
    fn holds(&self, path: &str, module: &str) -> bool {
        let (wanted, path) = path.split_once("::").unwrap_or((path, ""));
        let (krate, module) = module.split_once("::").unwrap_or((module, ""));
        let is_own = |name: &str| name == "crate" || self.own_crates.iter().any(|own| own == name);
        let same_crate = wanted == krate || is_own(wanted) && is_own(krate);
        let rest = module.strip_prefix(path);
        same_crate
            && rest.is_some_and(|rest| path.is_empty() || rest.is_empty() || rest.starts_with("::"))
    }

    /// A sentence for each selector that matches nothing, since that is usually a typing error.
    pub fn unmatched(
        &self,
        declared: &[&Tool],
        offers: &[&Offer],
        wrapped: Option<&[model::Tool]>,
    ) -> Vec<String> {
        let tools = declared.iter().copied().map(Candidate::from);
        let tools: Vec<_> = tools
            .chain(offers.iter().copied().map(Candidate::from))
            .chain(wrapped.into_iter().flatten().map(Candidate::from))
            .collect();
        let mut mistakes = Vec::new();
        let mut require = |call: &str, wanted: &[String], known: Vec<&str>| {
            for name in wanted.iter().filter(|name| !known.contains(&name.as_str())) {
                let hint = text::did_you_mean(name, known.iter().copied());
                mistakes.push(format!(
                    "`{call}` names `{name}`, which matches no tool.{hint}"
                ));
            }
        };
        let tags = || tools.iter().flat_map(|tool| tool.tags).copied().collect();
        let modules = || tools.iter().filter_map(|tool| tool.module);
        for selector in &self.selectors {
            match selector {
                Selector::WithTags(wanted) => require("with_tags", wanted, tags()),
                Selector::WithoutTags(wanted) => require("without_tags", wanted, tags()),
                // The name may be that of a wrapped tool that only a real caller is told of.
                Selector::WithoutTools(_) if wrapped.is_none() => {}
                Selector::WithoutTools(wanted) => {
                    require(
                        "without_tools",
                        wanted,
                        tools.iter().filter_map(|tool| tool.name).collect(),
                    );
                }
                Selector::ReadOnly => {}
            }
        }
        for path in &self.modules {
            if !modules().any(|module| self.holds(path, module)) {
                require("within", std::slice::from_ref(path), modules().collect());
            }
        }
        mistakes
    }
}

impl<'a> From<&'a Tool> for Candidate<'a> {
    fn from(tool: &'a Tool) -> Self {
        Self {
            name: Some(tool.name),
            tags: tool.tags,
            module: Some(tool.module),
            read_only: tool.read_only == Some(true),
        }
    }
}

impl<'a> From<&'a Offer> for Candidate<'a> {
    fn from(offer: &'a Offer) -> Self {
        Self {
            name: None,
            ..(&offer.tool).into()
        }
    }
}

impl<'a> From<&'a model::Tool> for Candidate<'a> {
    fn from(tool: &'a model::Tool) -> Self {
        Self {
            name: Some(&tool.name),
            tags: &[],
            module: None,
            read_only: is_read_only(tool),
        }
    }
}
