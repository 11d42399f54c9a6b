//! Places in a definition, which cost nothing until a finding names one.

use serde_json::{Map, Value};
use toolguide_rules::keyword::Holds;

use crate::params::join;

#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Top(&'a str),
    Member(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl Place<'_> {
    /// As a finding names it: `inputSchema.properties.tags.anyOf[0]`.
    pub fn path(&self) -> String {
        match self {
            Self::Top(key) => (*key).to_owned(),
            Self::Member(Self::Top(outer), key) => join(outer, key),
            Self::Member(outer, key) => join(&outer.path(), key),
            Self::Item(outer, index) => format!("{}[{index}]", outer.path()),
        }
    }
}

/// Calls `visit` on each schema that the keyword `key`, with this `value`, holds directly.
pub(crate) fn each_held<'v>(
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
pub(crate) fn each_within<'v>(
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
