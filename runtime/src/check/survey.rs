//! Pairs each part of a value with the shape that it was meant for.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::Value;

use super::address::{Address, edit};
use super::scalar;
use super::walk::{Mode, Walker};
use crate::schema::{Definitions, Float, Kind, Record, Shape, Union};

pub struct Survey<'s> {
    definitions: &'s Definitions,
    walker: Walker<'s>,
}

/// One part of a value. A part in a union comes once for that and once for its variant.
pub struct Part<'s, 'v> {
    pub shape: &'s Shape,
    pub value: &'v Value,
    /// For a union, the first variant that the value is valid for.
    pub variant: Option<usize>,
}

/// How `serde` would take to a value as one variant.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Exact,
    /// It would read it and drop some keys.
    DropsKeys,
    /// It would read it past a bound, or read an array as a struct.
    Breaks,
    /// It would read it against a format or a pattern, unless the type checks that itself.
    Misspelled,
    Unreadable,
}

impl<'s> Survey<'s> {
    /// A survey remembers parts by address, so it is for one value, and only until that changes.
    pub fn new(definitions: &'s Definitions) -> Self {
        let mut walker = Walker::new(definitions, Mode::Exact);
        walker.trials = 1;
        Self {
            definitions,
            walker,
        }
    }

    /// Calls `visit` on every part that `shape` knows, outermost first.
    pub fn each<'v>(
        &mut self,
        shape: &'s Shape,
        value: &'v Value,
        mut visit: impl FnMut(Part<'s, 'v>),
    ) {
        self.descend(shape, value, (), &mut |part, ()| visit(part));
    }

    /// [`each`](Self::each), where what `visit` returns is handed to the parts inside.
    pub fn descend<'v, T: Copy>(
        &mut self,
        shape: &'s Shape,
        value: &'v Value,
        outer: T,
        visit: &mut dyn FnMut(Part<'s, 'v>, T) -> T,
    ) {
        let shape = self.definitions.resolve(shape);
        let variant = match &shape.kind {
            Kind::Union(union) => self.first_valid(union, value),
            _ => None,
        };
        let outer = visit(
            Part {
                shape,
                value,
                variant,
            },
            outer,
        );
        match (&shape.kind, value) {
            (Kind::Union(union), _) => {
                if let Some(at) = variant.or_else(|| self.nearest(union, value)) {
                    self.descend(&union.variants[at], value, outer, visit);
                }
            }
            (Kind::Array(list), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.descend(list.item(index), item, outer, visit);
                }
            }
            (Kind::Object(record), Value::Object(members)) => {
                for (key, member) in members {
                    if let Some(shape) = record.member(key) {
                        self.descend(shape, member, outer, visit);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn fit(&mut self, variant: &'s Shape, value: &Value) -> Fit {
        match self.walker.check(variant, value) {
            verdict if verdict.is_exact() => Fit::Exact,
            verdict if !verdict.is_readable() => Fit::Unreadable,
            verdict if verdict.misspelled > 0 => Fit::Misspelled,
            verdict if verdict.wrong > 0 => Fit::Breaks,
            _ => Fit::DropsKeys,
        }
    }

    /// Whether `variant` takes the items of `value`, or any of its keys.
    pub fn knows_a_part(&mut self, variant: &'s Shape, value: &Value) -> bool {
        let verdict = self.walker.check(variant, value);
        verdict.known_members > 0 || verdict.work > 1 && value.is_array()
    }

    /// Unknown keys do not count here, as they do not for `serde`.
    fn first_valid(&mut self, union: &'s Union, value: &Value) -> Option<usize> {
        if union.option_of().is_some() {
            return Some(value.is_null().into());
        }
        let is_valid = |variant| self.walker.check(variant, value).wrong == 0;
        union
            .tagged(value)
            .or_else(|| union.variants.iter().position(is_valid))
    }

    /// Of the variants of the value's own type, the one that knows the most of it.
    fn nearest(&mut self, union: &'s Union, value: &Value) -> Option<usize> {
        let definitions = self.definitions;
        let alike = |&at: &usize| scalar::has_type(definitions, &union.variants[at], value);
        (0..union.variants.len()).filter(alike).min_by_key(|&at| {
            let verdict = self.walker.check(&union.variants[at], value);
            (Reverse(verdict.known_members), verdict.faults())
        })
    }
}

/// Makes a value that fits `shape` show what `serde` makes of it: every default is filled
/// in, and every `f32` is rounded.
pub fn complete(definitions: &Definitions, shape: &Shape, value: &mut Value) {
    let mut records = HashMap::<Address, &Record>::new();
    let mut rounded = HashMap::new();
    Survey::new(definitions).each(shape, value, |part| match (&part.shape.kind, part.value) {
        (Kind::Object(record), _) if record.fields.iter().any(|field| field.default.is_some()) => {
            records.insert(Address::of(part.value), record);
        }
        (Kind::Number(numeric), Value::Number(number))
            if numeric.float == Some(Float::Single) && number.is_f64() =>
        {
            rounded.extend(scalar::as_single(number).map(|it| (Address::of(part.value), it)));
        }
        _ => {}
    });
    if records.is_empty() && rounded.is_empty() {
        return;
    }
    edit(value, &mut |part| {
        let address = Address::of(part);
        if let (Some(record), Value::Object(members)) = (records.get(&address), &mut *part) {
            for field in &record.fields {
                if let Some(default) = &field.default {
                    members
                        .entry(&*field.name)
                        .or_insert_with(|| default.clone());
                }
            }
        } else if let Some(number) = rounded.remove(&address) {
            *part = number.into();
        }
    });
}
