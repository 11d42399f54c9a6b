//! Visits schemas with what each is to the one that holds it.

use serde_json::Value;

use super::{Place, each_held};

/// Calls `visit` on `schema` and each schema written inside it, with its place in the definition.
pub(crate) fn each_schema<'a>(
    schema: &'a Value,
    place: &str,
    role: Role,
    visit: &mut impl FnMut(&'a Value, &str, Role),
) {
    visit(schema, place, role);
    for (key, value) in schema.as_object().into_iter().flatten() {
        each_held(key, value, &Place::Top(place), |held, place| {
            each_schema(held, &place.path(), role.inner(key), visit);
        });
    }
}

/// What a schema is to the one that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Root,
    Property,
    /// It tests or refines what is declared elsewhere, so it need not state types.
    Condition,
    Other,
}

impl Role {
    fn inner(self, key: &str) -> Self {
        let is_condition = matches!(
            key,
            "not" | "if" | "then" | "else" | "dependentSchemas" | "dependencies"
        );
        if is_condition || self == Self::Condition {
            Self::Condition
        } else if key == "properties" {
            Self::Property
        } else {
            Self::Other
        }
    }
}
