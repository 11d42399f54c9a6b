//! Places in a definition, which cost nothing until a finding names one.

use std::fmt;

use serde_json::{Map, Value};
use toolguide_rules::keyword::Holds;

use crate::params::join;

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Top(&'a str),
    Member(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Top(key) => f.write_str(key),
            Self::Member(outer, key) => f.write_str(&join(&outer.to_string(), key)),
            Self::Item(outer, index) => write!(f, "{outer}[{index}]"),
        }
    }
}

/// Calls `visit` on each schema that the keyword `key`, with this `value`, holds directly.
pub(super) fn each_held<'v>(
    key: &str,
    value: &'v Value,
    schema: &Place,
    mut visit: impl FnMut(&'v Value, &Place),
) {
    let place = &Place::Member(schema, key);
    match (Holds::of(key), value) {
        (Holds::Named, Value::Object(named)) => {
            (named.iter()).for_each(|(name, held)| visit(held, &Place::Member(place, name)));
        }
        (Holds::Schema | Holds::List, Value::Array(list)) => {
            (list.iter().zip(0..))
                .for_each(|(held, index)| visit(held, &Place::Item(place, index)));
        }
        (Holds::Schema, held) => visit(held, place),
        _ => {}
    }
}

/// Calls `visit` on the keywords of `schema`, and on those of every schema written inside it.
pub(super) fn each_within<'v>(
    schema: &'v Value,
    place: &Place,
    visit: &mut impl FnMut(&'v Map<String, Value>, &Place),
) {
    let Some(keywords) = schema.as_object() else {
        return;
    };
    visit(keywords, place);
    for (key, value) in keywords {
        each_held(key, value, place, |held, place| {
            each_within(held, place, visit)
        });
    }
}
