//! The types that a tool can take, and where each gets its value.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};

use crate::decode::{Node, Refusal};
use crate::tool::descriptor::Argument;
use crate::{Context, State};

pub type SchemaFn = fn(&mut SchemaGenerator) -> Schema;
/// A value that was given as state.
pub type Held = Arc<dyn Any + Send + Sync>;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's parameter",
    label = "a model cannot send this",
    note = "every type in it needs `#[derive(serde::Deserialize, schemars::JsonSchema)]`, with \
            schemars 1 and not 0.8, and must be `Send`",
    note = "for a value that the server holds, take `toolguide::State<YourType>`"
)]
pub trait Parameter: 'static {
    const SOURCE: &'static Source;
}

pub enum Source {
    Argument(Codec),
    State {
        name: fn() -> &'static str,
        /// The types that can serve: `T` and `Arc<T>`.
        ids: fn() -> [TypeId; 2],
        lend: fn(Held) -> Option<Argument>,
    },
    Context,
}

pub struct Codec {
    pub id: fn() -> TypeId,
    pub schema: SchemaFn,
    pub decode: fn(Node) -> Result<Argument, Refusal>,
    /// The value for an argument that was left out, if the type has one.
    pub absent: fn() -> Option<Argument>,
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema + Send + 'static> Parameter for T {
    const SOURCE: &'static Source = &Source::Argument(Codec {
        id: TypeId::of::<T>,
        schema: SchemaGenerator::subschema_for::<T>,
        decode: decode::<T>,
        absent: absent::<T>,
    });
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Parameter for State<T> {
    const SOURCE: &'static Source = &Source::State {
        name: type_name::<T>,
        ids: || [TypeId::of::<T>(), TypeId::of::<Arc<T>>()],
        lend: lend::<T>,
    };
}

#[diagnostic::do_not_recommend]
impl Parameter for Context {
    const SOURCE: &'static Source = &Source::Context;
}

fn lend<T: Send + Sync + 'static>(held: Held) -> Option<Argument> {
    let state: Arc<T> = match held.downcast() {
        Ok(state) => state,
        Err(held) => held.downcast_ref().cloned()?,
    };
    Some(Box::new(State::from(state)))
}

fn decode<T: DeserializeOwned + Send + 'static>(node: Node) -> Result<Argument, Refusal> {
    match T::deserialize(node) {
        Ok(value) => Ok(Box::new(value)),
        Err(refusal) => Err(refusal),
    }
}

fn absent<T: DeserializeOwned + Send + 'static>() -> Option<Argument> {
    match T::deserialize(Missing) {
        Ok(value) => Some(Box::new(value)),
        Err(_) => None,
    }
}

/// Answers as `serde` does for a struct's missing field, so a type is optional in both or neither.
struct Missing;

impl<'de> Deserializer<'de> for Missing {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Self::Error::missing_field(""))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
