//! Compares two versions of one tool.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jsonschema::json::cmp::equal;
use serde_json::{Value, json};

use super::change::{Change, Kind, join, show, was_now};
use super::output;
use super::schema::{self, Role};
use crate::Tool;

/// A tool's input schema. One that has none takes any object.
pub fn input_schema(tool: &Tool) -> &Value {
    static ANY: LazyLock<Value> = LazyLock::new(|| json!({"type": "object"}));
    tool.input_schema().unwrap_or(&ANY)
}

/// Every difference between the definitions that are served.
pub fn compare(old: &Tool, new: &Tool) -> Vec<Change> {
    let mut changes = input(old, new);
    let described = [old, new].map(|tool| tool.description().unwrap_or_default());
    let description = (described[0] != described[1]).then(|| {
        let (kind, ending) = match changes.is_empty() {
            true => (Kind::SilentRedefinition, " The input schema is the same."),
            false => (Kind::DescriptionChanged, ""),
        };
        let [old, new] = described;
        let mut change = Change::reworded(kind, "description", "description", old, new);
        change.message += ending;
        change
    });
    changes.extend(description);
    changes.extend(output::compare(old, new));
    changes.extend(other_members(old, new));
    changes
}

fn input(old: &Tool, new: &Tool) -> Vec<Change> {
    if old.unread_schema_key().is_some() != new.unread_schema_key().is_some() {
        let message =
            "One side keeps its parameters under an unknown key, so they are not compared.";
        return vec![Change::new(Kind::Unclassified, "", message)];
    }
    schema::compare(input_schema(old), input_schema(new), Role::Input)
}

/// The title, the annotations, and any key that has no rule of its own.
fn other_members(old: &Tool, new: &Tool) -> Vec<Change> {
    let (old, new) = (old.definition(), new.definition());
    let mut changes = Vec::new();
    for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let (was, now) = (old.get(key), new.get(key));
        let is_text = [was, now].iter().flatten().all(|value| value.is_string());
        let kind = match key.as_str() {
            "name" | "inputSchema" | "outputSchema" => continue,
            "description" if is_text => continue,
            "title" | "annotations" | "icons" | "_meta" => Kind::AnnotationChanged,
            _ => Kind::Unclassified,
        };
        member(kind, key, was, now, &mut changes);
    }
    changes
}

/// Reports the innermost values that differ under `path`.
fn member(kind: Kind, path: &str, old: Option<&Value>, new: Option<&Value>, out: &mut Vec<Change>) {
    if old
        .zip(new)
        .map_or(old == new, |(old, new)| equal(old, new))
    {
        return;
    }
    let sides = || [old, new].into_iter().flatten();
    let keys: BTreeSet<_> = sides()
        .filter_map(Value::as_object)
        .flat_map(|o| o.keys())
        .collect();
    if keys.is_empty() || !sides().all(Value::is_object) {
        let name = path.rsplit('.').next().unwrap_or(path);
        return out.push(Change::new(
            kind,
            path,
            was_now(name, old.map(show), new.map(show)),
        ));
    }
    for key in keys {
        let [old, new] = [old, new].map(|side| side?.get(key));
        member(kind, &join(path, key), old, new, out);
    }
}
