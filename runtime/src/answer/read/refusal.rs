//! Refusals that say what exists.

use std::iter;

use crate::answer::document::{Kind, Node};
use crate::answer::pointer::{self, Pointer};
use crate::text;

/// The names in a refusal take at most this many bytes, so that it fits the least limit.
const NAMES_ROOM: usize = 900;

/// How far into the items, and into how many of them, names are gathered.
const LEVELS: usize = 3;
const SAMPLED: usize = 2000;
const SAMPLED_WITHIN: usize = 4;
const MOST_NAMES: usize = 200;

pub fn place(at: &Pointer) -> String {
    match at.as_str() {
        "" => "The answer".into(),
        path => text::quote(path),
    }
}

pub fn no_such_path(parent: Node<'_>, at: &Pointer, name: &str) -> String {
    let what_exists = match (parent.kind(), parent.len()) {
        (Kind::Object | Kind::Array, 0) => "It is empty.".into(),
        (Kind::Array, len) => format!(
            "It is a list, whose items are numbered from 0 to {}. To take a member of each item, \
             use `fields`.",
            len - 1,
        ),
        (Kind::Object, len) => {
            let members = parent.entries(0).take(MOST_NAMES);
            let names: Vec<_> = members
                .map(|entry| pointer::escape(&entry.name()))
                .collect();
            format!(
                "It has: {}.{}",
                listed(&names, len),
                suggestion(name, &names)
            )
        }
        _ => format!(
            "It has no members, so read it with the path {}.",
            text::quote(at.as_str())
        ),
    };
    format!("{} has no {}. {what_exists}", place(at), text::quote(name))
}

pub fn no_such_field(text: &str, list: Node<'_>) -> String {
    if list.kind() == Kind::Object && list.child(text).is_some() {
        return format!(
            "{} is a member of this one object. Read it with `fields`, or give `where` and `sort` \
             the path of a list.",
            text::quote(text),
        );
    }
    let names = field_names(list);
    let (known, suggestion) = (as_known(&names), suggestion(text, &names));
    format!("No item has {}. {known}{suggestion}", text::quote(text))
}

pub fn no_such_member(text: &str, record: Node<'_>) -> String {
    let names = names_in(iter::once(record));
    format!(
        "This object has no {}. It has: {}.{}",
        text::quote(text),
        listed(&names, names.len()),
        suggestion(text, &names),
    )
}

/// For a `find` that no value has, if it is the name of a member.
pub fn only_a_name(find: &str, list: Node<'_>) -> Option<String> {
    let is_it = |name: &String| name.rsplit('/').next() == Some(find);
    let name = field_names(list).into_iter().find(is_it)?;
    let is_number = find.parse::<usize>().is_ok();
    (!is_number).then(|| {
        format!(
            "No value contains {}, but a member has that name. For the items that have it, use \
             `where` with {}.",
            text::quote(find),
            text::quote(&format!("{name}!=null")),
        )
    })
}

pub fn known_fields(list: Node<'_>) -> String {
    as_known(&field_names(list))
}

fn as_known(names: &[String]) -> String {
    match names {
        [] => "The items have no members. Leave the member out to mean the item itself, as in \
               `>=3`."
            .into(),
        _ => format!("The items have: {}.", listed(names, names.len())),
    }
}

/// The fields of the first items of `list`, the shallowest first.
fn field_names(list: Node<'_>) -> Vec<String> {
    names_in(list.entries(0).take(SAMPLED).map(|item| item.value))
}

fn names_in<'a>(items: impl Iterator<Item = Node<'a>>) -> Vec<String> {
    let mut level: Vec<_> = items.map(|item| (String::new(), item)).collect();
    let mut names = Vec::new();
    for _ in 0..LEVELS {
        let mut below = Vec::new();
        for (prefix, value) in level {
            let most = match value.kind() {
                Kind::Array => SAMPLED_WITHIN,
                _ => MOST_NAMES,
            };
            for entry in value.entries(0).take(most) {
                let name = prefix.clone() + &pointer::escape(text::cut(&entry.name(), 100));
                let listed = (entry.value.kind() == Kind::Array).then(|| entry.value.entries(0));
                let listed = listed.into_iter().flatten().take(SAMPLED_WITHIN);
                for inner in iter::once(entry).chain(listed) {
                    if inner.value.kind() == Kind::Object && below.len() < SAMPLED {
                        below.push((format!("{name}/"), inner.value));
                    }
                }
                if names.len() == MOST_NAMES {
                    return names;
                } else if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        level = below;
    }
    names
}

/// As many of `names` as fit, and how many more of `total` there are.
fn listed(names: &[String], total: usize) -> String {
    let mut size = 0;
    let quoted = names.iter().map(|name| text::quote(name));
    let fitting = quoted.take_while(|name| {
        size += name.len() + 2;
        size <= NAMES_ROOM
    });
    let mut listed: Vec<_> = fitting.collect();
    if listed.len() < total {
        listed.push(format!("and {} more", total - listed.len()));
    }
    listed.join(", ")
}

fn suggestion(name: &str, names: &[String]) -> String {
    let short = names.iter().filter(|name| name.len() <= 128);
    text::did_you_mean(name, short.map(String::as_str))
}
