//! Finds, before any call, an alias that takes the value of another advertised name.
//!
//! Each struct and enum in a type is read from a made-up value. One that refuses that value
//! tells nothing. Untagged enums are left out, since each call to them is verified.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};

use serde_json::{Value, json};

use super::probe::{Probe, Prober, Read};
use crate::check::Address;
use crate::schema::{Kind, Shape};

/// Says which name is taken, if one is.
pub fn refuse_clashes(shape: &Shape, read: Read) -> Result<(), String> {
    let mut search = Search {
        whole: Value::Null,
        read,
    };
    // A deserializer that panics on a made-up value may still serve real ones.
    panic::catch_unwind(AssertUnwindSafe(|| search.visit(shape, ""))).unwrap_or(Ok(()))
}

struct Search<'a> {
    whole: Value,
    read: Read<'a>,
}

impl Search<'_> {
    /// Puts values of `shape` at `pointer`, and leaves a plain one there.
    fn visit(&mut self, shape: &Shape, pointer: &str) -> Result<(), String> {
        self.put(pointer, sample(shape));
        if shape.allowed.is_some() || matches!(shape.kind, Kind::Union(_)) {
            let outcome = Prober::new(&self.whole, self.read).run(&Probe::Names);
            if let Some(name) = outcome.and_then(|it| it.trace.shared_name) {
                return Err(format!(
                    "two variants answer to `{name}`; remove that `#[serde(alias)]`"
                ));
            }
        }
        match &shape.kind {
            Kind::Union(union) if !union.is_untagged() => {
                for variant in &union.variants {
                    self.visit(variant, pointer)?;
                }
            }
            Kind::Array(list) => {
                for at in 0..list.prefix.len().max(1) {
                    self.put(pointer, (0..=at).map(|at| sample(list.item(at))).collect());
                    self.visit(list.item(at), &format!("{pointer}/{at}"))?;
                }
            }
            Kind::Object(record) => {
                let fields = record
                    .fields
                    .iter()
                    .map(|it| (&*it.name, &it.shape, it.is_option));
                let entry = record.unnamed("0").map(|shape| ("0", shape, false));
                for (key, inner, is_option) in fields.chain(entry) {
                    let mut object = sample(shape);
                    if let Value::Object(members) = &mut object {
                        members.insert(key.into(), Value::Null);
                    }
                    self.put(pointer, object);
                    let pointer =
                        format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                    self.visit(inner, &pointer)?;
                    if is_option {
                        self.put(&pointer, Value::Null);
                    }
                    let mut takers = self.takers(&pointer).into_iter();
                    if let Some(name) = takers.find(|&it| {
                        it != key && record.field(it).is_some() && record.field(key).is_some()
                    }) {
                        return Err(format!(
                            "`{name}` would get the value sent for `{key}`; remove that `#[serde(alias)]`"
                        ));
                    }
                }
            }
            _ => {}
        }
        self.put(pointer, sample(shape));
        Ok(())
    }

    fn put(&mut self, pointer: &str, value: Value) {
        if let Some(part) = self.whole.pointer_mut(pointer) {
            *part = value;
        }
    }

    /// The fields that read the member at `pointer`.
    fn takers(&self, pointer: &str) -> Vec<&'static str> {
        let member = HashSet::from_iter(self.whole.pointer(pointer).map(Address::of));
        let outcome = Prober::new(&self.whole, self.read).run(&Probe::Repeat(&member));
        outcome.map(|it| it.trace.duplicates).unwrap_or_default()
    }
}

/// A small value that `serde` is likely to read as `shape`.
fn sample(shape: &Shape) -> Value {
    if let Some(allowed) = shape.allowed.iter().flatten().next() {
        return allowed.clone();
    }
    match &shape.kind {
        Kind::Boolean => json!(false),
        Kind::Number(numeric) => numeric
            .min
            .as_ref()
            .map_or(json!(1), |min| json!(min.value)),
        Kind::String(text) => json!(text.format.map_or("1", |format| format.example())),
        Kind::Array(list) => (0..list.count.min.min(32) as usize)
            .map(|at| sample(list.item(at)))
            .collect(),
        Kind::Object(record) => {
            let required = record.fields.iter().filter(|field| field.required);
            required
                .map(|field| (&*field.name, sample(&field.shape)))
                .collect()
        }
        Kind::Union(union) => union.variants.first().map_or(Value::Null, sample),
        Kind::Any | Kind::Never | Kind::Null | Kind::Recursion(_) => Value::Null,
    }
}
