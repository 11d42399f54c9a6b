//! Compares what a schema says about a value without ruling on it: descriptions, defaults, formats.

use std::collections::{BTreeMap, HashSet};

use jsonschema::json::cmp::equal;
use serde_json::Value;

use super::context::{Context, Parts};
use super::normal::{NOTES, SPELLING, UNREAD, list, members, subschemas};
use super::walk::Walk;
use crate::diff::change::{Change, Kind, show, was_now};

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
        walk.report(change(key, &walk.field(""), &was, &now));
    }
    is_readable
}

fn change(key: &str, field: &str, was: &[&Value], now: &[&Value]) -> Change {
    let kind = match key {
        "description" => {
            let [was, now] = [was, now].map(|notes| {
                let text = |note: &&Value| note.as_str().map_or_else(|| show(note), String::from);
                notes.iter().map(text).collect::<Vec<_>>().join("\n\n")
            });
            return Change::reworded(Kind::ParameterDescriptionChanged, field, key, &was, &now);
        }
        "default" => Kind::DefaultChanged,
        "format" if now.is_empty() => Kind::ConstraintWidened,
        "format" => Kind::FormatChanged,
        "title" | "examples" | "example" | "deprecated" | "readOnly" | "writeOnly" | "$comment"
        | "contentEncoding" | "contentMediaType" | "discriminator" => Kind::AnnotationChanged,
        _ if key.starts_with("x-") => Kind::AnnotationChanged,
        _ => Kind::Unclassified,
    };
    let [was, now] = [was, now].map(|notes| {
        let shown: Vec<_> = notes.iter().take(8).map(|note| show(note)).collect();
        (!shown.is_empty()).then(|| shown.join(" and "))
    });
    let mut message = was_now(key, was, now);
    if key == "$ref" {
        message += " A reference that leads outside the schema is not followed.";
    }
    Change::new(kind, field, message)
}
