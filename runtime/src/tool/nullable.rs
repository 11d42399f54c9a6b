//! A value that tells `null` from absence.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::schema::NULLABLE;

/// An optional parameter or field for which `null` means "clear this".
///
/// An `Option` takes `null` for "not given" and does not advertise it. This
/// type advertises it and keeps the two apart.
///
/// ```
/// use toolguide::{Nullable, mcp_tool};
///
/// /// Edits a ticket.
/// #[mcp_tool]
/// fn edit(
///     /// The new owner, or null for nobody.
///     owner: Nullable<String>,
/// ) -> String {
///     let mut current = Some("sam".to_owned());
///     owner.apply_to(&mut current);
///     format!("{current:?}")
/// }
///
/// assert_eq!(edit(Nullable::Absent), r#"Some("sam")"#);
/// assert_eq!(edit(Nullable::Null), "None");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Nullable<T> {
    /// It was left out.
    #[default]
    Absent,
    /// It was `null`.
    Null,
    /// It had this value.
    Value(T),
}

impl<T> Nullable<T> {
    /// Leaves `target` alone, clears it or sets it.
    pub fn apply_to(self, target: &mut Option<T>) {
        match self {
            Self::Absent => {}
            Self::Null => *target = None,
            Self::Value(value) => *target = Some(value),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer) {
            Ok(Value::Null) => Ok(Self::Null),
            Ok(value) => T::deserialize(value)
                .map(Self::Value)
                .map_err(Error::custom),
            // Asked for an option, `serde` answers `None` for both. This error is the only
            // sign of a missing field that needs no `#[serde(default)]` from the author.
            Err(error) if error.to_string().starts_with("missing field") => Ok(Self::Absent),
            Err(error) => Err(error),
        }
    }
}

impl<T: JsonSchema> JsonSchema for Nullable<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Nullable_{}", T::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("toolguide::Nullable<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "anyOf": [generator.subschema_for::<T>(), { "type": "null" }],
            NULLABLE: true,
        })
    }
}
