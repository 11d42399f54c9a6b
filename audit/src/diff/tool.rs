//! Compares two versions of one tool.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use jsonschema::json::cmp::equal;
use serde_json::{Value, json};
use toolguide_rules::POINTER;

use super::change::{Change, Kind, join, show, was_now};
use super::schema::{self, Role};
use super::sentences::{self, Ledger};
use crate::{Manifest, Tool};

/// A tool, with the manifest that holds its topics.
pub type Version<'a> = (&'a Manifest, &'a Tool);

/// A tool's input schema. One that has none takes any object.
pub fn input_schema(tool: &Tool) -> &Value {
    static ANY: LazyLock<Value> = LazyLock::new(|| json!({"type": "object"}));
    tool.input_schema().unwrap_or(&ANY)
}

/// Every difference. With `guides`, text is followed into guides and topics.
pub fn compare(old: Version, new: Version, guides: bool) -> Vec<Change> {
    let mut changes = input(old.1, new.1);
    let described = [old.1, new.1].map(|tool| tool.description().unwrap_or_default());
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
    if guides {
        changes = follow_text(old, new, changes);
    }
    changes.extend(output(old.1, new.1));
    changes.extend(other_members(old.1, new.1));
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

pub fn points_to_a_guide(tool: &Tool) -> bool {
    tool.description()
        .is_some_and(|text| text.ends_with(POINTER))
}

/// Whether `tool` points to a guide that its manifest does not carry.
fn lacks_its_guide((manifest, tool): Version) -> bool {
    points_to_a_guide(tool) && !manifest.has_guides()
}

/// Replaces each changed description with what became of its sentences, and compares the guides.
fn follow_text(old: Version, new: Version, changes: Vec<Change>) -> Vec<Change> {
    let [was, now] = [old.1, new.1].map(|tool| tool.guide.as_deref().unwrap_or_default());
    let guide_changed = was != now && !lacks_its_guide(old) && !lacks_its_guide(new);
    let reworded_guide = || Change::reworded(Kind::GuideChanged, "guide", "guide", was, now);
    let has_text = changes.iter().any(|change| change.text.is_some());
    if !(guide_changed || has_text || old.1.topics != new.1.topics) {
        return changes;
    }
    if !new.0.has_guides() {
        return changes
            .into_iter()
            .chain(guide_changed.then(reworded_guide))
            .collect();
    }
    let ledger = LazyCell::new(|| Ledger::new(old, new));
    let in_guide = if guide_changed {
        ledger.guide(was, now)
    } else {
        Vec::new()
    };
    let guide_gained = in_guide
        .iter()
        .any(|change| change.kind == Kind::SentenceAdded);
    let is_guided = new.1.guide.is_some() || !new.1.topics.is_empty();
    let mut out = Vec::new();
    for change in changes {
        let Some(text) = &change.text else {
            out.push(change);
            continue;
        };
        let quoted = ledger.description(&change.field, &text.old, &text.new);
        let is_own = change.kind != Kind::ParameterDescriptionChanged;
        let [before, after] = [&text.old, &text.new].map(|text| sentences::split(text));
        let only_reordered =
            before != after && BTreeSet::from_iter(&before) == after.iter().collect();
        let has_moved = !only_reordered && (is_guided || before != after);
        match quoted.is_empty() {
            true if is_own && guide_gained => {}
            true if has_moved => {
                let message = "Every sentence survives in the head, the guide or a topic.";
                out.push(Change::new(Kind::MovedToGuide, change.field, message));
            }
            false if is_guided => out.extend(quoted),
            // Nothing was moved, so this is a rewording like any other.
            _ => out.extend(
                [change]
                    .into_iter()
                    .chain(quoted.into_iter().filter(|_| is_own)),
            ),
        }
    }
    if guide_changed && in_guide.is_empty() && !has_text {
        out.push(reworded_guide());
    }
    out.extend(in_guide);
    let topics = [old.1, new.1].map(|tool| BTreeSet::from_iter(&tool.topics));
    if topics[0] != topics[1] && old.0.has_guides() {
        let [was, now] = topics.map(|names| (!names.is_empty()).then(|| show(&json!(names))));
        out.push(Change::new(
            Kind::GuideChanged,
            "topics",
            was_now("topics", was, now),
        ));
    }
    out
}

/// A caller sends nothing to an output schema, so no change to it is breaking.
fn output(old: &Tool, new: &Tool) -> Vec<Change> {
    let whole = |kind, message| vec![Change::new(kind, "outputSchema", message)];
    let changes = match (old.output_schema(), new.output_schema()) {
        (None, None) => return Vec::new(),
        (None, Some(_)) => return whole(Kind::OutputSchemaChanged, "The output schema is new."),
        (Some(_), None) => {
            return whole(Kind::OutputGuaranteeWithdrawn, "The output schema is gone.");
        }
        (Some(old), Some(new)) => schema::compare(old, new, Role::Output),
    };
    let as_output = |change: Change| {
        let kind = match change.kind {
            Kind::ParameterRemoved | Kind::NoLongerRequired | Kind::OutputGuaranteeWithdrawn => {
                Kind::OutputGuaranteeWithdrawn
            }
            Kind::SchemaRewritten => Kind::SchemaRewritten,
            _ => Kind::OutputSchemaChanged,
        };
        Change {
            text: change.text,
            ..Change::new(kind, join("outputSchema", &change.field), change.message)
        }
    };
    changes.into_iter().map(as_output).collect()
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
