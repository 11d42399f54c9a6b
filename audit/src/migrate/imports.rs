//! Edits `use` items, and removes the imports that the other stages leave unused.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenTree};
use syn::spanned::Spanned;
use syn::{Item, ItemUse, UseGroup, UseTree};

use super::names::{Import, is_inward};
use super::project::Project;
use super::source::Source;
use super::syntax::{items, tokens};

/// Traits, each with the calls for which it must stay in scope although nothing names it.
const TRAITS: [(&str, &[&str]); 3] = [
    (
        "ServerHandler",
        &[".get_info(", ".list_tools(", ".call_tool("],
    ),
    ("ServiceExt", &[".serve(", ".serve_with_ct(", ".into_dyn("]),
    // Old versions of rmcp's macros named it.
    ("Future", &[".poll("]),
];

/// The names that each file uses before it is edited.
pub struct Used(Vec<HashSet<String>>);

impl Used {
    pub fn now(project: &Project) -> Self {
        Self(project.sources.iter().map(used_names).collect())
    }
}

pub fn remove_unused(project: &Project, Used(before): &Used) {
    let sources = project.sources.iter().zip(before);
    for (source, before) in sources.filter(|(it, _)| it.text != it.original) {
        let may_be_spent = |it: &&Import| match TRAITS.iter().find(|(name, _)| *name == it.name()) {
            _ if it.is_public => false,
            Some((_, calls)) => !calls.iter().any(|call| source.text.contains(call)),
            None => before.contains(&it.local),
        };
        let mut unused: Vec<_> = source.names.imports.iter().filter(may_be_spent).collect();
        let used = used_names(source);
        unused.retain(|it| !used.contains(&it.local));
        for other in project
            .package_of(source)
            .filter(|it| it.path != source.path)
        {
            let may_borrow = |it: &&Import| {
                other.text.contains(&it.local)
                    && match other.names.import(&it.local) {
                        Some(theirs) => theirs.path != it.path && is_inward(&theirs.path[0]),
                        None => other.names.has_inward_glob(),
                    }
            };
            if unused.iter().any(may_borrow) {
                let used = used_names(other);
                unused.retain(|it| !(used.contains(&it.local) && may_borrow(it)));
            }
        }
        edit(source, &unused, &[]);
    }
}

/// The words outside `use` items that an import could be needed for.
fn used_names(source: &Source) -> HashSet<String> {
    let mut used = HashSet::new();
    let (mut in_use, mut is_member) = (false, false);
    let tokens = tokens(&source.ast);
    for (at, token) in tokens.iter().enumerate() {
        let is = |at: usize, c| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == c);
        match token {
            TokenTree::Ident(word) if word == "use" => in_use = !is(at + 1, '<'),
            TokenTree::Ident(word) if !in_use && !is_member && word != "_" => {
                let word = word.to_string();
                // Variables and fields share the attributes' names, so look for the `#[`.
                if !word.starts_with("tool") || is(at.wrapping_sub(2), '#') || is(at + 1, '!') {
                    used.insert(word);
                }
            }
            _ => in_use &= !is(at, ';'),
        }
        is_member = is(at, ':') && is(at.wrapping_sub(1), ':');
    }
    used
}

fn use_items(source: &Source) -> impl Iterator<Item = &ItemUse> {
    items(&source.ast)
        .into_iter()
        .filter_map(|item| match item {
            Item::Use(item) => Some(item),
            _ => None,
        })
}

/// Removes the imports that are `gone`, and adds each new path beside the import that it comes with.
pub fn edit(source: &Source, gone: &[&Import], added: &[(&Import, String)]) {
    let at = |import: &Import| source.range(&import.leaf).start;
    let starts: Vec<_> = gone.iter().map(|import| at(import)).collect();
    let is_gone = |leaf: &Ident| starts.contains(&source.range(leaf).start);
    for item in use_items(source).filter(|_| gone.len() + added.len() > 0) {
        let range = source.range(item);
        // A new import gets the attributes and the visibility of its neighbour.
        let lead = &source.text[range.start..source.range(&item.use_token).start];
        let new = added
            .iter()
            .filter(|(beside, _)| range.contains(&at(beside)));
        let indent = source.indent(range.start);
        let new: String = new
            .map(|(_, path)| format!("\n{indent}{lead}use {path};"))
            .collect();
        match (prune(source, &item.tree, &is_gone), new.is_empty()) {
            (true, true) => source.remove(item),
            (true, false) => source.replace(item, new.trim_start()),
            (false, true) => {}
            (false, false) => source.append(item, new),
        }
    }
}

/// Removes leaves from `tree`, unless all of it goes, which is left to the caller.
fn prune(source: &Source, tree: &UseTree, is_gone: &dyn Fn(&Ident) -> bool) -> bool {
    match tree {
        UseTree::Path(step) => prune(source, &step.tree, is_gone),
        UseTree::Name(name) => is_gone(&name.ident),
        UseTree::Rename(name) => is_gone(&name.ident),
        UseTree::Glob(_) => false,
        UseTree::Group(group) => prune_group(source, group, is_gone),
    }
}

fn prune_group(source: &Source, group: &UseGroup, is_gone: &dyn Fn(&Ident) -> bool) -> bool {
    let trees = group.items.iter();
    let (gone, kept): (Vec<_>, Vec<_>) = trees.partition(|tree| prune(source, tree, is_gone));
    if gone.is_empty() || kept.is_empty() {
        return !gone.is_empty();
    }
    if source.code(group).contains('/') {
        // A comment stands between them.
        gone.iter().for_each(|tree| source.remove(tree));
    } else if let [only] = kept[..]
        && !source.code(only).starts_with("self")
    {
        source.replace(group, source.take(only));
    } else {
        let start = |tree: &&UseTree| source.range(&tree.span()).start;
        for tree in &gone {
            let range = source.range(tree);
            let before = kept.iter().rfind(|it| start(it) < range.start);
            let next = kept.iter().map(start).find(|next| *next > range.start);
            // Cut towards a neighbour on the same line, so that the line breaks stay.
            let is_near =
                |next: &usize| before.is_none() || !source.text[range.start..*next].contains('\n');
            match (next.filter(is_near), before) {
                (Some(next), _) => source.splice(range.start..next, ""),
                (None, Some(before)) => source.splice(source.range(before).end..range.end, ""),
                (None, None) => {}
            }
        }
    }
    false
}
