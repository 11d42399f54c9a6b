//! Holds JSON text to a shape as it is read. A tree of a large result costs more than all else.
//!
//! This only says whether the text fits. What is wrong with it is found in the tree.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::Value;

use super::scalar;
use super::walk::{Mode, Walker};
use crate::schema::{Count, Definitions, Kind, Record, Rest, Shape};

/// Whether `text` is valid for `shape` as it stands. A doubt counts as no.
pub fn text_fits(definitions: &Definitions, shape: &Shape, text: &str) -> bool {
    let mut reader = serde_json::Deserializer::from_str(text);
    Fits(definitions, shape).deserialize(&mut reader).is_ok()
}

#[derive(Clone, Copy)]
struct Fits<'s>(&'s Definitions, &'s Shape);

fn require<E: Error>(condition: bool) -> Result<(), E> {
    condition.then_some(()).ok_or_else(|| E::custom(""))
}

impl<'de> DeserializeSeed<'de> for Fits<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        let (definitions, shape) = (self.0, self.0.resolve(self.1));
        let is_plain = shape.rules.is_empty() && shape.allowed.is_none();
        let visitor = Fits(definitions, shape);
        match &shape.kind {
            Kind::Any if is_plain => IgnoredAny::deserialize(reader).map(drop),
            Kind::String(_) if shape.rules.is_empty() => reader.deserialize_str(visitor),
            Kind::Array(list) if is_plain && !list.unique => reader.deserialize_seq(visitor),
            Kind::Object(record)
                if is_plain && record.count == Count::default() && record.fields.len() <= 128 =>
            {
                reader.deserialize_map(visitor)
            }
            Kind::Union(union) if is_plain && union.option_of().is_some() => {
                reader.deserialize_option(Fits(definitions, &union.variants[0]))
            }
            // The rest needs the whole of this one part at once.
            _ => {
                let part = Value::deserialize(reader)?;
                let walk = || Walker::new(definitions, Mode::Valid).check(shape, &part);
                require(is_plain && scalar::fits(shape, &part) || walk().is_exact())
            }
        }
    }
}

impl<'de> Visitor<'de> for Fits<'_> {
    type Value = ();

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        self.deserialize(reader)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let mut allowed = self.1.allowed.iter();
        require(
            matches!(&self.1.kind, Kind::String(rules) if scalar::well_formed(rules, text))
                && allowed.all(|allowed| allowed.iter().any(|it| it == text)),
        )
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Kind::Array(list) = &self.1.kind else {
            return require(false);
        };
        let mut count = 0;
        while let Some(()) = items.next_element_seed(Fits(self.0, list.item(count)))? {
            count += 1;
        }
        require(list.count.admits(count as u64))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let Kind::Object(record) = &self.1.kind else {
            return require(false);
        };
        let mut keys = Keys {
            record,
            next: 0,
            seen: 0,
        };
        while let Some(shape) = members.next_key_seed(&mut keys)? {
            match shape {
                Some(shape) => members.next_value_seed(Fits(self.0, shape))?,
                None => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        let mut fields = record.fields.iter().enumerate();
        require(fields.all(|(at, field)| !field.required || keys.seen & 1 << at != 0))
    }
}

/// Finds the shape for each key of one object.
struct Keys<'s> {
    record: &'s Record,
    /// The field after the last one found, which is usually the next to come.
    next: usize,
    /// One bit for each field.
    seen: u128,
}

impl<'de, 's> DeserializeSeed<'de> for &mut Keys<'s> {
    type Value = Option<&'s Shape>;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_str(self)
    }
}

impl<'s> Visitor<'_> for &mut Keys<'s> {
    type Value = Option<&'s Shape>;

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        let record = self.record;
        let mut places = (self.next..record.fields.len()).chain(0..self.next);
        if let Some(at) = places.find(|&at| record.fields[at].name == key) {
            (self.next, self.seen) = (at + 1, self.seen | 1 << at);
            return Ok(Some(&record.fields[at].shape));
        }
        let shape = record.unnamed(key).map(|shape| &**shape);
        require(shape.is_some() || record.rest != Rest::Denied)?;
        Ok(shape)
    }
}
