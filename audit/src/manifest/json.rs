//! Parses JSON from files and servers: within a limit on values, and without dropping a member.
//!
//! Schemas are mostly objects of one or two members. Grown a member at a time, as `serde_json`
//! grows them, they take a third more memory, so each is built at its final size.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The most JSON values that are read. Two bytes of text can make a value of 72 in memory, so a
/// limit on bytes is not enough.
pub const MAX_VALUES: usize = 4_000_000;

#[derive(Debug)]
pub(crate) enum Error {
    Syntax(serde_json::Error),
    /// An object gives `key` two different values; `at` has the place.
    RepeatedKey {
        key: String,
        at: serde_json::Error,
    },
    TooManyValues,
}

/// Parses any number of texts, which share the limit.
#[derive(Default)]
pub(crate) struct Parser {
    /// How many values it has built.
    pub values: usize,
    repeated_key: Option<String>,
}

pub(crate) fn parse(text: &str) -> Result<Value, Error> {
    Parser::default().parse(text)
}

impl Parser {
    pub fn parse(&mut self, text: &str) -> Result<Value, Error> {
        let mut source = serde_json::Deserializer::from_str(text);
        let value = self.deserialize(&mut source);
        value
            .and_then(|value| source.end().map(|()| value))
            .map_err(|error| match self.repeated_key.take() {
                Some(key) => Error::RepeatedKey { key, at: error },
                None if self.values > MAX_VALUES => Error::TooManyValues,
                None => Error::Syntax(error),
            })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Parser {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(de::Error::custom("too many values"));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $scalar:ty),+) => {$(
        fn $visit<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )+};
}

impl<'de> Visitor<'de> for &mut Parser {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some(key) = access.next_key::<String>()? {
            members.push((key, access.next_value_seed(&mut *self)?));
        }
        let mut object = Map::with_capacity(members.len());
        for (key, value) in members {
            match object.entry(key) {
                serde_json::map::Entry::Vacant(slot) => drop(slot.insert(value)),
                serde_json::map::Entry::Occupied(first) if *first.get() == value => {}
                serde_json::map::Entry::Occupied(first) => {
                    self.repeated_key = Some(first.key().clone());
                    return Err(de::Error::custom("a repeated key"));
                }
            }
        }
        Ok(object.into())
    }
}

/// What kind of value this is, for a message that must not quote it.
pub(crate) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn any_value(rng: &mut fastrand::Rng, depth: u8) -> Value {
        match rng.u8(..if depth == 0 { 4 } else { 6 }) {
            0 => Value::Null,
            1 => rng.i64(..).into(),
            2 => rng.f64().into(),
            3 => rng.char(..).to_string().into(),
            4 => Value::from_iter((0..rng.u8(..4)).map(|_| any_value(rng, depth - 1))),
            _ => Value::from_iter(
                (0..rng.u8(..4))
                    .map(|_| (rng.char('a'..='e').to_string(), any_value(rng, depth - 1))),
            ),
        }
    }

    #[test]
    fn a_value_is_read_back_in_order_and_a_key_with_two_values_is_refused() {
        for seed in 0..500 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let (a, b) = (any_value(rng, 3), any_value(rng, 3));
            assert_eq!(parse(&format!("{a:#}")).unwrap().to_string(), a.to_string());
            match parse(&format!(r#"[{{"k": {a}, "other": 0, "\u006b": {b}}}]"#)) {
                Err(Error::RepeatedKey { key, .. }) => assert!(key == "k" && a != b),
                read => assert!(read.unwrap()[0]["k"] == a && a == b),
            }
        }
    }
}
