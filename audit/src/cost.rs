//! The two token counts of a definition: as a model gets it, and as it crosses the wire.

use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::Serializer;
use serde_json::Value;

use crate::{Tool, tokens};

/// What a chat API takes of a tool. Icons, annotations and output schemas stop at the client.
const MODEL_KEYS: [&str; 3] = ["name", "description", "inputSchema"];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub model: usize,
    pub wire: usize,
}

impl Cost {
    /// The cost of `tool`, whose canonical JSON is `json`.
    pub fn of(tool: &Tool, json: &str) -> Self {
        let wire = tokens::count(json);
        let model = tokens::recount(wire, json, &model_json(tool.definition()));
        Self { model, wire }
    }

    /// The cost of text that is on the wire and reaches a model.
    pub fn both(tokens: usize) -> Self {
        Self {
            model: tokens,
            wire: tokens,
        }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            model: self.model + other.model,
            wire: self.wire + other.wire,
        }
    }
}

/// Each count stops at zero.
impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            model: self.model.saturating_sub(other.model),
            wire: self.wire.saturating_sub(other.wire),
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::add)
    }
}

/// The members of a definition, as compact JSON.
pub(crate) fn wire_json<'a>(members: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    let mut json = serde_json::Serializer::new(Vec::with_capacity(2048));
    json.collect_map(members)
        .expect("JSON values always serialize");
    String::from_utf8(json.into_inner()).expect("JSON is UTF-8")
}

/// Those of the members that a model gets, as compact JSON.
pub(crate) fn model_json<'a>(members: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    let members = members.into_iter();
    wire_json(members.filter(|(key, _)| MODEL_KEYS.contains(&key.as_str())))
}
