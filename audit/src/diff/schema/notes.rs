//! Compares what a schema says about a value without ruling on it: descriptions, defaults, formats.

use std::collections::{BTreeMap, HashSet};

use jsonschema::json::cmp::equal;
use serde_json::Value;

use super::Role;
use super::context::{Context, Parts};
use super::normal::{NOTES, SPELLING, UNREAD, list, members, subschemas};
use super::walk::Walk;
use crate::diff::change::{Change, Class, Kind, show, was_now};
use crate::params;

/// Keywords that the walk does not enter, so that all their notes count for the value itself.
const CONDITIONS: [&str; 9] = [
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "contains",
    "propertyNames",
    "unevaluatedProperties",
    "unevaluatedItems",
];

/// Every note on one value, by keyword.
#[derive(Default)]
struct Notes<'a> {
    shown: BTreeMap<&'a str, Parts<'a>>,
    /// Those of a definition that its user overrides. Inlining drops them, which is no change.
    overridden: BTreeMap<&'a str, Parts<'a>>,
    branches: usize,
}

impl<'a> Notes<'a> {
    fn of(context: &Context<'a>, parts: &[&'a Value]) -> Self {
        let mut notes = Self::default();
        let mut seen = HashSet::new();
        let start = |&part| (part, Vec::new(), false);
        let mut pending: Vec<_> = parts.iter().rev().map(start).collect();
        while let Some((schema, mut overrides, in_condition)) = pending.pop() {
            if !seen.insert(std::ptr::from_ref(schema)) || !context.spend(1) {
                continue;
            }
            for (key, note) in members(&schema[NOTES]) {
                let kept = match overrides.contains(&key) && !UNREAD.contains(&key) {
                    true => &mut notes.overridden,
                    false => &mut notes.shown,
                };
                kept.entry(key).or_default().push(note);
                overrides.push(key);
            }
            let merged = list(&schema["allOf"]).iter().chain(context.target(schema));
            pending.extend(merged.map(|inner| (inner, overrides.clone(), in_condition)));
            for (key, rule) in members(schema).filter(|(key, _)| *key != "allOf") {
                let in_condition = in_condition || CONDITIONS.contains(&key);
                if in_condition || matches!(key, "anyOf" | "oneOf") {
                    let inside = subschemas(key, rule).into_iter().rev();
                    notes.branches += inside.len();
                    pending.extend(inside.map(|(_, inner)| (inner, Vec::new(), in_condition)));
                }
            }
        }
        notes
    }
}

/// Reports the notes that differ. False if a rule that could not be read is among them, since
/// nothing more can then be said about the value. Where a schema recurs, the notes of its
/// definition have been reported already.
pub fn compare<'a>(
    walk: &mut Walk<'_, 'a>,
    old: &[&'a Value],
    new: &[&'a Value],
    is_recurring: bool,
) -> bool {
    let own = |parts: &[&'a Value]| parts.iter().map(|part| &part[NOTES]).collect::<Parts>();
    if is_recurring && own(old) == own(new) {
        return true;
    }
    let (old, new) = (Notes::of(walk.context, old), Notes::of(walk.context, new));
    let mut keys: Vec<_> = old.shown.keys().chain(new.shown.keys()).copied().collect();
    keys.sort_unstable();
    keys.dedup();
    let mut is_readable = true;
    for key in keys.into_iter().filter(|key| *key != SPELLING) {
        let mut sides = [&old, &new].map(|notes| notes.shown.get(key).cloned().unwrap_or_default());
        if let (Some(was), Some(now)) = (old.overridden.get(key), new.overridden.get(key)) {
            sides[0].extend(was);
            sides[1].extend(now);
        }
        let [was, now] = [(0, 1), (1, 0)].map(|(side, other)| -> Parts {
            let is_lacking = |note: &&Value| !sides[other].iter().any(|kept| equal(kept, note));
            sides[side].iter().copied().filter(is_lacking).collect()
        });
        // A branch that comes or goes takes its own words along, and has its own line.
        let follows_a_branch = matches!(key, "description" | "title")
            && !sides[0].is_empty()
            && !sides[1].is_empty()
            && ((was.is_empty() && new.branches > old.branches)
                || (now.is_empty() && new.branches < old.branches));
        if (was.is_empty() && now.is_empty()) || follows_a_branch {
            continue;
        }
        is_readable &= !UNREAD.contains(&key);
        let field = walk.field("");
        let kind = match walk.role {
            // Generators put the name of a type here. The tool's own title is another key.
            Role::Input if key == "title" && field.is_empty() => Kind::SchemaRewritten,
            Role::Input => input_kind(key, &was, &now),
            Role::Output => output_kind(key, &was, &now),
        };
        walk.report(change(kind, key, &field, &was, &now));
    }
    is_readable
}

fn input_kind(key: &str, was: &[&Value], now: &[&Value]) -> Kind {
    match key {
        "description" => Kind::ParameterDescriptionChanged,
        // It says only that the parameter may be left out.
        "default" if was.iter().chain(now).all(|it| it.is_null()) => Kind::SchemaRewritten,
        "default" => Kind::DefaultChanged,
        "format" if now.is_empty() => Kind::ConstraintWidened,
        "format" => Kind::FormatChanged,
        "deprecated" | "contentEncoding" | "contentMediaType" | "discriminator" => {
            Kind::AnnotationChanged
        }
        _ if is_remark(key) => Kind::AnnotationChanged,
        _ => Kind::Unclassified,
    }
}

/// A note on a result is a warning only where it changes how the result is to be read.
fn output_kind(key: &str, was: &[&Value], now: &[&Value]) -> Kind {
    let is_replaced = !was.is_empty() && !now.is_empty();
    let is_number_format = |format: &&Value| format.as_str().is_some_and(params::is_number_format);
    match key {
        "description" if was.is_empty() => Kind::SchemaRewritten,
        "default" if !is_replaced => Kind::SchemaRewritten,
        "format" if !is_replaced && was.iter().chain(now).all(is_number_format) => {
            Kind::SchemaRewritten
        }
        "format" if was.is_empty() => Kind::OutputNarrowed,
        _ if is_remark(key) => Kind::SchemaRewritten,
        _ => Kind::OutputSchemaChanged,
    }
}

/// Whether the keyword says nothing of what a value means.
fn is_remark(key: &str) -> bool {
    matches!(
        key,
        "title" | "examples" | "example" | "readOnly" | "writeOnly" | "$comment"
    ) || key.starts_with("x-")
}

fn change(kind: Kind, key: &str, field: &str, was: &[&Value], now: &[&Value]) -> Change {
    if key == "description" {
        let [was, now] = [was, now].map(|notes| {
            let text = |note: &&Value| note.as_str().map_or_else(|| show(note), String::from);
            notes.iter().map(text).collect::<Vec<_>>().join("\n\n")
        });
        return Change::reworded(kind, field, key, &was, &now);
    }
    // A generator writes these on every schema or on none, each time with another value.
    let is_routine = is_remark(key) || kind.class() == Class::Compatible;
    let gist = match (was, now) {
        (_, []) if is_routine => Some(format!("`{key}` is no longer set.")),
        ([], _) if is_routine => Some(format!("`{key}` is now set.")),
        _ => None,
    };
    let is_local = |note: &&Value| note.as_str().is_some_and(|it| it.starts_with('#'));
    let dangles = was.iter().chain(now).any(is_local);
    let [was, now] = [was, now].map(|notes| {
        let shown: Vec<_> = notes.iter().take(8).map(|note| show(note)).collect();
        (!shown.is_empty()).then(|| shown.join(" and "))
    });
    let mut message = was_now(key, was, now);
    if key == "$ref" {
        message += match dangles {
            true => " The reference leads nowhere: the schema has no such definition.",
            false => " A reference that leads outside the schema is not followed.",
        };
    }
    Change {
        gist,
        ..Change::new(kind, field, message)
    }
}
