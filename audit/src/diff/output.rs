//! Compares two versions of a tool's output schema.
//!
//! A caller sends nothing to an output schema, so no change to it is breaking, and directions are
//! reversed: a result that may hold more is a warning, and one that promises more is compatible.

use std::collections::HashSet;

use super::change::{Change, Class, Kind, join};
use super::schema::{self, Role};
use crate::Tool;

const FIELD: &str = "outputSchema";

pub fn compare(old: &Tool, new: &Tool) -> Vec<Change> {
    let whole = |kind, message| vec![Change::new(kind, FIELD, message)];
    let changes = match (old.output_schema(), new.output_schema()) {
        (None, None) => return Vec::new(),
        (None, Some(_)) => return whole(Kind::OutputNarrowed, "The output schema is new."),
        (Some(_), None) => {
            return whole(Kind::OutputGuaranteeWithdrawn, "The output schema is gone.");
        }
        (Some(old), Some(new)) => schema::compare(old, new, Role::Output),
    };
    let mut changes: Vec<_> = changes.into_iter().map(of_a_result).collect();
    // A rule that was replaced both narrows and widens, in the same words. The warning stays.
    changes.sort_by_key(|change| change.class);
    let mut said = HashSet::new();
    changes.retain(|c| c.text.is_some() || said.insert((c.field.clone(), c.message.clone())));
    changes
}

/// Classes anew a change that was classed as if a caller sent the values.
fn of_a_result(change: Change) -> Change {
    let kind = match change.kind {
        Kind::ParameterRemoved | Kind::NoLongerRequired => Kind::OutputGuaranteeWithdrawn,
        Kind::OutputGuaranteeWithdrawn | Kind::OutputNarrowed | Kind::SchemaRewritten => {
            change.kind
        }
        Kind::ParameterAdded => Kind::OutputNarrowed,
        _ if change.class == Class::Breaking => Kind::OutputNarrowed,
        _ => Kind::OutputSchemaChanged,
    };
    Change {
        class: kind.class(),
        kind,
        field: join(FIELD, &change.field),
        ..change
    }
}
