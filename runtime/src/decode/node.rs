//! A part of the arguments as a deserializer. It reads as `serde_json::Value` does, but
//! with our error type, and with the change that a probe asks for.
//!
//! The generic functions are compiled once for each type that a tool takes, so they are thin.

use std::any::type_name;
use std::collections::HashSet;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::{iter, mem, ptr, slice};

use serde::de::value::MapDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, Expected, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};
use serde_json::{Value, map};

use super::complaint::{Reading, Refusal, note};
use super::key::Key;
use super::probe::{Probe, SPOILED};
use super::spellings::Spellings;
use crate::check::Address;
use crate::json::Object;

/// The name under which `serde_json::value::RawValue` asks for its text.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

#[derive(Clone, Copy)]
pub struct Node<'de> {
    value: &'de Value,
    probe: &'de Probe<'de>,
    role: Role<'de>,
}

#[derive(Clone, Copy)]
enum Role<'de> {
    Plain,
    /// The member of a struct under this key, with the names that the struct knows.
    Member(&'de str, &'static [&'static str]),
    /// An object that shows only some of its keys.
    Only(&'de dyn Fn(&str) -> bool),
}

impl<'de> Node<'de> {
    pub(super) fn new(value: &'de Value, probe: &'de Probe<'de>) -> Self {
        let value = match probe {
            Probe::Replace(address, other) | Probe::Follow(address, Some(other))
                if *address == Address::of(value) =>
            {
                other
            }
            _ => value,
        };
        let role = Role::Plain;
        Self { value, probe, role }
    }

    /// A value that was not sent, such as a default.
    pub fn unsent(value: &'de Value) -> Self {
        Self::new(value, &Probe::Nothing)
    }

    pub fn member(self, key: &str) -> Option<Self> {
        Some(Self::new(self.value.get(key)?, self.probe))
    }

    pub fn keys(self) -> impl Iterator<Item = &'de str> {
        self.value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str())
    }

    /// This object with only the keys that `is_shown`.
    pub fn only(self, is_shown: &'de dyn Fn(&str) -> bool) -> Self {
        let role = Role::Only(is_shown);
        Self { role, ..self }
    }

    /// Whether this reading is a probe, whose result no tool gets.
    pub fn is_probed(self) -> bool {
        !matches!(self.probe, Probe::Nothing)
    }

    /// Calls `decode`, and lays what it complains of to this part.
    pub fn read<T>(self, decode: fn(Node) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let _reading = Reading::start(Address::of(self.value));
        decode(self)
    }

    fn feed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Refusal> {
        let _reading = Reading::start(Address::of(self.value));
        seed.deserialize(self)
    }

    fn members(
        self,
        members: &'de Object,
        fields: Option<&'static [&'static str]>,
    ) -> Members<'de> {
        Members {
            node: self,
            fields,
            unread: members.iter(),
            to_repeat: members.iter(),
            followed: None,
            next: None,
        }
    }

    fn visit<V: Visitor<'de>>(
        self,
        fields: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        let result = match self.value {
            value if ptr::eq(value, &SPOILED) => visitor.visit_bytes(&[0xff]),
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => number.deserialize_any(visitor).map_err(Refusal::mismatch),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(items) => {
                self.refuse_twins(type_name::<V::Value>())?;
                let mut access = Items {
                    unread: items.iter(),
                    probe: self.probe,
                    follower: None,
                };
                let result = visitor.visit_seq(&mut access);
                match result.is_ok() && access.unread.len() > 0 {
                    true => Err(Refusal::invalid_length(items.len(), &"fewer items")),
                    false => result,
                }
            }
            Value::Object(members) => {
                self.refuse_twins(type_name::<V::Value>())?;
                visitor.visit_map(self.members(members, fields))
            }
        };
        // Nothing is lost with a `null`.
        if let Err(refusal) = &result
            && !self.value.is_null()
        {
            note_escape(refusal);
        }
        result
    }

    /// Refuses two keys or items that the type called `collection` would hold as one.
    fn refuse_twins(self, collection: &str) -> Result<(), Refusal> {
        let twins = Spellings::of(collection).and_then(|it| it.twins(self.value));
        twins.map_or(Ok(()), |twins| {
            let [first, second] = twins.map(crate::text::quote);
            let refusal = Refusal::custom(format_args!(
                "{first} and {second} are the same; send only one of them"
            ));
            note_escape(&refusal);
            Err(refusal)
        })
    }

    /// The name of the variant that this is, and what that holds.
    fn variant(self, wanted: &dyn Expected) -> Result<Variant<'de>, Refusal> {
        let got = match self.value {
            value if ptr::eq(value, &SPOILED) => Unexpected::Bytes(&[0xff]),
            Value::String(name) => return Ok(Variant(name, None)),
            Value::Object(members) => {
                let mut members = self.members(members, None);
                match (members.advance(), members.advance()) {
                    (Some((name, content)), None) => return Ok(Variant(name, Some(content))),
                    _ => Unexpected::Other("an object that has not exactly one key"),
                }
            }
            Value::Null => Unexpected::Unit,
            Value::Bool(flag) => Unexpected::Bool(*flag),
            Value::Number(_) => Unexpected::Other("number"),
            Value::Array(_) => Unexpected::Seq,
        };
        Err(Refusal::invalid_type(got, wanted))
    }

    fn note_variant(self, variant: &dyn Debug) {
        if matches!(self.probe, Probe::Replace(_, probed) if ptr::eq(*probed, self.value)) {
            note(&mut |trace| trace.variant = Some(format!("{variant:?}")));
        }
    }

    fn note_shared_name(self, names: &'static [&'static str]) {
        if matches!(self.probe, Probe::Names) {
            let mut names_so_far = HashSet::new();
            let shared = names
                .iter()
                .copied()
                .find(|name| !names_so_far.insert(*name));
            note(&mut |trace| trace.shared_name = trace.shared_name.or(shared));
        }
    }

    fn note_if_skipped(self) {
        if matches!(self.role, Role::Member(key, fields) if !fields.contains(&key)) {
            note(&mut |trace| trace.skipped = Some(Address::of(self.value)));
        }
    }
}

fn note_escape(refusal: &Refusal) {
    note(&mut |trace| _ = trace.escaped.get_or_insert_with(|| refusal.clone()));
}

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.visit(None, visitor)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.deserialize_f64(visitor)
    }

    // With `serde_json`'s `arbitrary_precision`, a number is a float only when asked for one.
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.value.as_f64().filter(|_| self.value.is_f64()) {
            Some(number) => visitor.visit_f64(number),
            None => self.visit(None, visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        if name == RAW_VALUE {
            let text = iter::once((RAW_VALUE, self.value.to_string()));
            return visitor.visit_map(MapDeserializer::new(text));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.visit(Some(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.note_shared_name(names);
        let variant = self.variant(&visitor)?;
        let value = visitor.visit_enum(variant)?;
        self.note_variant(&mem::discriminant(&value));
        Ok(value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.note_if_skipped();
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map identifier
    }
}

struct Items<'de> {
    unread: slice::Iter<'de, Value>,
    probe: &'de Probe<'de>,
    follower: Option<&'de Value>,
}

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Refusal;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Refusal> {
        let Some(item) = self.follower.take().or_else(|| self.unread.next()) else {
            return Ok(None);
        };
        self.follower = self.probe.follows(item).then_some(&SPOILED);
        Node::new(item, self.probe).feed(seed).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.unread.len())
    }
}

struct Members<'de> {
    node: Node<'de>,
    fields: Option<&'static [&'static str]>,
    unread: map::Iter<'de>,
    /// A second pass, for the members that a probe sends again after all the others.
    to_repeat: map::Iter<'de>,
    /// The key to send next, with spoiled bytes.
    followed: Option<&'de String>,
    /// The member whose key was read last.
    next: Option<Node<'de>>,
}

impl<'de> Members<'de> {
    fn advance(&mut self) -> Option<(&'de str, Node<'de>)> {
        let Node { probe, role, .. } = self.node;
        let is_shown = |(key, member): &(&String, &Value)| {
            !matches!(role, Role::Only(is_shown) if !is_shown(key)) && !probe.hides(member)
        };
        let follower = self.followed.take().map(|key| (key, &SPOILED));
        let (key, member) = match follower.or_else(|| self.unread.find(is_shown)) {
            None if probe.repeats_any() => {
                let again = |(key, member)| Some((key, probe.repetition(member)?));
                self.to_repeat.by_ref().filter(is_shown).find_map(again)?
            }
            found => found?,
        };
        self.followed = probe.follows(member).then_some(key);
        let mut member = Node::new(member, probe);
        if let Some(fields) = self.fields {
            member.role = Role::Member(key, fields);
        }
        self.next = Some(member);
        Some((key, member))
    }
}

impl<'de> MapAccess<'de> for Members<'de> {
    type Error = Refusal;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Refusal> {
        match self.advance() {
            Some((key, _)) => seed.deserialize(Key(key, self.fields.is_some())).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Refusal> {
        match self.next.take() {
            Some(member) => member.feed(seed),
            None => Err(Refusal::custom("a value was read before its key")),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.unread.len())
    }
}

/// An externally tagged variant: its name, and what it holds unless it came as a string.
struct Variant<'de>(&'de str, Option<Node<'de>>);

impl<'de> Variant<'de> {
    fn content(self) -> Result<Node<'de>, Refusal> {
        let bare = || Refusal::invalid_type(Unexpected::UnitVariant, &"a variant with content");
        self.1.ok_or_else(bare)
    }
}

impl<'de> EnumAccess<'de> for Variant<'de> {
    type Error = Refusal;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Refusal> {
        Ok((seed.deserialize(Key(self.0, true))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'de> {
    type Error = Refusal;

    fn unit_variant(self) -> Result<(), Refusal> {
        self.1.map_or(Ok(()), |content| content.feed(PhantomData))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Refusal> {
        self.content()?.feed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Refusal> {
        self.content()?.visit(None, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.content()?.visit(Some(fields), visitor)
    }
}
