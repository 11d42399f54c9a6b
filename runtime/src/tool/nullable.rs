//! A value that tells `null` from absence.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use crate::decode;
use crate::schema::NULLABLE;

/// An optional parameter or field for which `null` means "clear this".
///
/// An `Option` takes `null` for "not given" and does not advertise it. This
/// type advertises it and keeps the two apart. It does so in a result too, with
/// `#[serde(skip_serializing_if = "Nullable::is_absent")]`.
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
    /// Whether it was left out.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Leaves `target` alone, clears it or sets it.
    pub fn apply_to(self, target: &mut Option<T>) {
        match self {
            Self::Absent => {}
            Self::Null => *target = None,
            Self::Value(value) => *target = Some(value),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for an option, `serde` answers `None` for a missing field and for `null`.
        // Asked for a newtype, it fails for the first before it calls the visitor.
        let mut is_present = false;
        decode::set_muted(true);
        let visitor = Present(&mut is_present, PhantomData);
        let result = deserializer.deserialize_newtype_struct("Nullable", visitor);
        decode::set_muted(false);
        match result {
            Err(error) if !is_present && error.to_string().starts_with("missing field") => {
                Ok(Self::Absent)
            }
            result => result,
        }
    }
}

/// Reads a field that is there, and sets the flag to say so.
struct Present<'a, T>(&'a mut bool, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Present<'_, T> {
    type Value = Nullable<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value or null")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<Self::Value, D::Error> {
        *self.0 = true;
        decode::set_muted(false);
        Ok(Option::deserialize(value)?.map_or(Nullable::Null, Nullable::Value))
    }
}

impl<T: Serialize> Serialize for Nullable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Null => serializer.serialize_none(),
            Self::Value(value) => serializer.serialize_some(value),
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
        // An `Option`'s schema keeps the type in sight, which `#[schemars(range)]` looks for.
        let mut schema = Option::<T>::json_schema(generator);
        schema.insert(NULLABLE.into(), true.into());
        // This makes an `Option` around it a choice, so that the mistake can be seen.
        schema.insert("allOf".into(), json!([true]));
        schema
    }
}
