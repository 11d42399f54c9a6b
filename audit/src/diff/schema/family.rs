//! The six kinds of JSON value. An integer is a number with one more rule.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::normal::{list, strings};

/// A kind of JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    String,
    Number,
    Boolean,
    Object,
    Array,
    Null,
}

impl Family {
    /// Every family, in the order that makes the most natural examples.
    pub const ALL: [Self; 6] = [
        Self::String,
        Self::Number,
        Self::Boolean,
        Self::Object,
        Self::Array,
        Self::Null,
    ];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::String,
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Boolean,
            Value::Object(_) => Self::Object,
            Value::Array(_) => Self::Array,
            Value::Null => Self::Null,
        }
    }

    /// The family of a name in `type`.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "integer" { "number" } else { name };
        Self::ALL.into_iter().find(|family| family.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object => "object",
            Self::Array => "array",
            Self::Null => "null",
        }
    }

    /// The schema of the whole family.
    pub fn schema(self) -> &'static Value {
        static SCHEMAS: LazyLock<[Value; 6]> =
            LazyLock::new(|| Family::ALL.map(|family| json!({"type": [family.name()]})));
        &SCHEMAS[self as usize]
    }

    /// Whether the `type` and `enum` of `schema` leave room for this family.
    pub fn is_allowed_by(self, schema: &Value) -> bool {
        let named = |names| strings(names).any(|name| Self::named(name) == Some(self));
        let listed = |values| list(values).iter().any(|value| Self::of(value) == self);
        *schema != false
            && schema.get("type").is_none_or(named)
            && schema.get("enum").is_none_or(listed)
    }
}
