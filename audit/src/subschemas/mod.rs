//! Visits every schema that is written inside another, to check, measure or edit it.

mod place;
mod role;

use serde_json::{Map, Value};
use toolguide_rules::keyword::Holds;

pub(crate) use place::{Place, each_held, each_within};
pub(crate) use role::{Role, each_schema};

/// The descriptions of `root` and of the schemas inside it, but no data that has such a key.
pub(crate) fn descriptions(root: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        for (key, value) in schema.as_object().into_iter().flatten() {
            match (Holds::of(key), value) {
                (Holds::Data, Value::String(text)) if key == "description" => found.push(&**text),
                (Holds::Data, _) => {}
                (Holds::Named, Value::Object(named)) => pending.extend(named.values()),
                (_, Value::Array(list)) => pending.extend(list),
                (_, one) => pending.push(one),
            }
        }
    }
    found
}

/// Calls `edit` on the keywords of `root`, and then on those of each schema left inside it.
pub(crate) fn edit_each(root: &mut Value, mut edit: impl FnMut(&mut Map<String, Value>)) {
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        let Value::Object(keywords) = schema else {
            continue;
        };
        edit(keywords);
        for (key, value) in keywords {
            match (Holds::of(key), value) {
                (Holds::Data, _) => {}
                (Holds::Named, Value::Object(named)) => pending.extend(named.values_mut()),
                (_, Value::Array(list)) => pending.extend(list),
                (_, one) => pending.push(one),
            }
        }
    }
}
