//! rmcp's `Json`, which only rmcp's tools can return, and ours.

use std::ops::Range;

use syn::Item;

use super::callers;
use super::index::Index;
use super::plan::Plan;
use crate::migrate::imports;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, attribute, items, mentions, methods};

/// Where the one becomes the other.
pub enum Swap {
    Everywhere,
    /// A tool that stays still needs rmcp's.
    InConvertedTools,
}

pub fn decide(index: &Index, plans: &mut [Plan]) -> Swap {
    loop {
        let tools = || {
            plans
                .iter()
                .flat_map(|plan| &plan.tools)
                .filter(|it| it.output.is_json)
        };
        let converted = tools().filter(|it| it.reason.is_none()).count();
        let (all, helper) = (json_tools(index), helper(index));
        let Some(helper) = helper.filter(|_| 0 < converted && converted < all) else {
            plans.iter_mut().for_each(Plan::settle);
            let tools = plans.iter().flat_map(Plan::converted);
            return match tools.filter(|it| it.output.is_json).count() {
                0 => Swap::InConvertedTools,
                now if now == all => Swap::Everywhere,
                now if now == converted => Swap::InConvertedTools,
                _ => continue,
            };
        };
        let reason =
            format!("it may share `{helper}` with a tool that still returns rmcp's `Json`");
        let tools = plans.iter_mut().flat_map(|plan| &mut plan.tools);
        for tool in tools.filter(|it| it.output.is_json && it.reason.is_none()) {
            tool.stay(&reason);
        }
    }
}

/// How many of rmcp's tools return `Json`, those in tests included.
fn json_tools(index: &Index) -> usize {
    let mut count = 0;
    for (source, block) in &index.impls {
        let tools = methods(block).filter(|it| attribute(&it.attrs, "tool").is_some());
        count += tools
            .filter(|it| super::output::is_json(index, source, &it.sig.output))
            .count();
    }
    count
}

/// A function or an alias through which a `Json` can pass from one tool to another.
fn helper(index: &Index) -> Option<String> {
    let is_rmcps =
        |source: &&Source| source.text.contains("rmcp") || source.names.has_inward_glob();
    let is_foreign = |source: &Source| {
        source
            .names
            .import("Json")
            .is_some_and(|it| it.is_from("axum"))
    };
    let sources = index
        .project
        .sources
        .iter()
        .filter(is_rmcps)
        .filter(|it| !is_foreign(it));
    sources
        .flat_map(|source| items(&source.ast))
        .find_map(|item| match item {
            Item::Type(it) => mentions(&it.ty, "Json").then(|| it.ident.to_string()),
            Item::Fn(it) => mentions(&it.sig, "Json").then(|| it.sig.ident.to_string()),
            Item::Impl(block) => methods(block)
                .filter(|it| {
                    ["tool", "mcp_tool"]
                        .iter()
                        .all(|name| attribute(&it.attrs, name).is_none())
                })
                .find(|it| mentions(&it.sig, "Json"))
                .map(|it| it.sig.ident.to_string()),
            _ => None,
        })
}

impl Swap {
    pub fn rewrite(&self, index: &Index, plans: &[Plan]) {
        let tools = plans
            .iter()
            .flat_map(|plan| plan.converted().map(|it| (plan.server, it)));
        let tools: Vec<_> = tools.filter(|(_, it)| it.output.is_json).collect();
        for source in index
            .project
            .sources
            .iter()
            .filter(|it| it.text.contains("Json"))
        {
            match self {
                Self::Everywhere => qualify(index, source, None, swap_imports(source)),
                Self::InConvertedTools => {
                    let own = tools
                        .iter()
                        .filter(|(_, it)| it.block.source.path == source.path);
                    let mut within = callers::patterns(index, source, &tools);
                    within.extend(own.map(|(_, tool)| source.range(tool.method)));
                    qualify(index, source, Some(&within), false);
                }
            }
        }
    }
}

/// Says whether a bare `Json` now means ours.
fn swap_imports(source: &Source) -> bool {
    let all = source.names.imports.iter();
    let theirs: Vec<_> = all
        .filter(|it| it.is_from("rmcp") && it.name() == "Json")
        .collect();
    let ours = theirs.iter().map(|import| match import.local.as_str() {
        "Json" => (*import, "toolguide::Json".into()),
        alias => (*import, format!("toolguide::Json as {alias}")),
    });
    imports::edit(source, &theirs, &Vec::from_iter(ours));
    !theirs.is_empty() || !source.names.has_rmcp_glob()
}

fn qualify(index: &Index, source: &Source, within: Option<&[Range<usize>]>, spare_bare: bool) {
    source.walk(|node, _| {
        let Node::Path(path) = node else { return };
        let Some(word) = path.segments.last().map(|it| &it.ident) else {
            return;
        };
        let alias = || {
            source
                .names
                .import(&word.to_string())
                .is_some_and(|it| it.name() == "Json")
        };
        if (word == "Json" || within.is_some() && alias())
            && !(spare_bare && path.segments.len() == 1)
            && index.project.is_rmcp(source, path, "Json")
        {
            let range = source.range(path).start..source.range(word).end;
            if within.is_none_or(|all| all.iter().any(|it| it.contains(&range.start))) {
                source.splice(range, "toolguide::Json");
            }
        }
    });
}
