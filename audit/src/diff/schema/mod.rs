//! Compares two JSON Schemas by the values that they accept.
//!
//! Both are put in one form ([`normal`]) and walked side by side ([`walk`]), a [`case`] at a
//! time. The walk only finds where they differ. Whether a difference loses values is settled by
//! evidence ([`proof`]): a value that shows it, or the validator's word that there is none.

mod case;
mod context;
mod family;
mod members;
mod negate;
mod normal;
mod notes;
mod pairing;
mod proof;
mod rules;
mod same;
mod sample;
mod scalars;
mod values;
mod walk;

use serde_json::Value;
use typed_arena::Arena;

use super::change::{Change, Class, Kind};
use context::Context;
use walk::Walk;

/// The most schemas that references may reach in one pair. The validator recurses through them.
const MAX_REFERENCES: usize = 4_000;

/// Which of a tool's schemas is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
}

/// Whether two schemas differ in nothing but order and the use of references.
pub fn same(old: &Value, new: &Value) -> bool {
    old == new
        || read(old, new, |context, old, new, _| {
            context.same(&[old], &[new])
        })
}

/// Every difference, classed as if a caller sent the values. Empty only if they are the [`same`].
pub fn compare(old: &Value, new: &Value, role: Role) -> Vec<Change> {
    if old == new {
        return Vec::new();
    }
    let same_draft = old["$schema"] == new["$schema"];
    let mut changes = read(old, new, |context, old, new, references| {
        if same_draft && context.same(&[old], &[new]) {
            return Vec::new();
        }
        let mut changes = Vec::new();
        match references {
            0..=MAX_REFERENCES => changes = Walk::run(context, old, new, role),
            _ => context.give_up(),
        }
        let is_complete = context.is_complete();
        // One branch of a union may widen into what another allowed already.
        if role == Role::Output
            && changes.iter().any(is_widening)
            && context.covers(&[old], &[new]) == Some(true)
        {
            changes.retain(|change| !is_widening(change));
        }
        if !is_complete {
            let message = "The schema changed, and is too large or too unusual to compare in full.";
            changes.push(Change::new(Kind::Unclassified, "", message));
        } else if changes.is_empty() {
            let message = "The schema is written differently and allows the same values.";
            changes.push(Change::new(Kind::SchemaRewritten, "", message));
        }
        changes
    });
    confirm_examples(old, new, &mut changes);
    changes
}

fn is_widening(change: &Change) -> bool {
    use Kind::{OutputNarrowed, ParameterAdded, SchemaRewritten};
    change.class == Class::Compatible
        && !matches!(
            change.kind,
            OutputNarrowed | ParameterAdded | SchemaRewritten
        )
}

fn read<T>(
    old: &Value,
    new: &Value,
    then: impl for<'a> FnOnce(&Context<'a>, &'a Value, &'a Value, usize) -> T,
) -> T {
    let mut table = Vec::new();
    let (old, new) = (normal::add(old, &mut table), normal::add(new, &mut table));
    let arena = Arena::new();
    let context = Context::new(&table, &arena);
    then(&context, &table[old], &table[new], table.len())
}

/// Keeps an example only if it also holds for the schemas as written, each under its own draft.
/// A schema that no validator takes as written has been checked in its normal form.
fn confirm_examples(old: &Value, new: &Value, changes: &mut [Change]) {
    if changes.iter().all(|change| change.example.is_none()) {
        return;
    }
    let [old, new] = [old, new].map(|schema| {
        let options = jsonschema::options().offline();
        // Validators differ on whether they check these, so an example must not depend on them.
        let options = options
            .should_validate_formats(false)
            .without_content_encoding_support("base64")
            .without_content_media_type_support("application/json");
        options.build(schema).ok()
    });
    for change in changes {
        change.example.take_if(|example| {
            old.as_ref().is_some_and(|old| !old.is_valid(example))
                || new.as_ref().is_some_and(|new| new.is_valid(example))
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_widening_never_breaks_wherever_the_work_runs_out() {
        let [old, new] = [5, 9].map(
            |most| json!({"properties": {"e": {"enum": [1, most, 5]}, "n": {"maximum": most}}}),
        );
        for left in (0..1500).step_by(10) {
            let changes = read(&old, &new, |context, old, new, _| {
                context.spend(context::STEPS - left);
                Walk::run(context, old, new, Role::Input)
            });
            let breaks = changes.iter().any(|change| change.class == Class::Breaking);
            assert!(!breaks, "with {left} steps: {changes:?}");
        }
    }
}
