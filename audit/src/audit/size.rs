//! The size of a definition, and how it divides.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::Serialize;
use serde_json::Value;

use crate::cost::{Cost, model_json};
use crate::subschemas;
use crate::tokens::JsonCounter;
use crate::{Tool, tokens};

/// The size of some text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Size {
    /// Unicode scalar values.
    pub chars: usize,
    /// UTF-8 bytes.
    pub bytes: usize,
    /// `o200k_base` tokens.
    pub tokens: usize,
}

impl Size {
    fn of(text: &str) -> Self {
        Self::with_tokens(text, tokens::count(text))
    }

    fn with_tokens(text: &str, tokens: usize) -> Self {
        Self {
            chars: text.chars().count(),
            bytes: text.len(),
            tokens,
        }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            chars: self.chars + other.chars,
            bytes: self.bytes + other.bytes,
            tokens: self.tokens + other.tokens,
        }
    }
}

/// Each count stops at zero.
impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            chars: self.chars.saturating_sub(other.chars),
            bytes: self.bytes.saturating_sub(other.bytes),
            tokens: self.tokens.saturating_sub(other.tokens),
        }
    }
}

/// The size of one or more definitions, and of their parts. Each part is measured by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sizes {
    /// The canonical JSON of the whole definition: its size on the wire.
    #[serde(flatten)]
    pub total: Size,
    /// The same JSON with only the name, the description and the input schema: what a model gets.
    pub for_model: Size,
    /// The description's text.
    pub description: Size,
    /// The input schema's compact JSON.
    pub input_schema: Size,
    /// The text of the descriptions in the input schema, which counts them too.
    pub parameter_descriptions: Size,
    /// The output schema's compact JSON.
    pub output_schema: Size,
}

impl Sizes {
    /// Measures `tool`.
    pub fn of(tool: &Tool) -> Self {
        Self::with_json(tool, &tool.canonical_json(), &mut JsonCounter::default())
    }

    /// Measures `tool`, whose canonical JSON is `json`.
    pub(super) fn with_json(tool: &Tool, json: &str, counter: &mut JsonCounter) -> Self {
        let mut size = |json: &str| Size::with_tokens(json, counter.count(json));
        let (total, for_model) = (size(json), size(&model_json(tool.definition())));
        let mut schema =
            |schema: Option<&Value>| schema.map(|s| size(&s.to_string())).unwrap_or_default();
        let described = tool
            .input_schema()
            .into_iter()
            .flat_map(subschemas::descriptions);
        Self {
            total,
            for_model,
            description: Size::of(tool.description().unwrap_or_default()),
            input_schema: schema(tool.input_schema()),
            parameter_descriptions: described.map(Size::of).fold(Size::default(), Size::add),
            output_schema: schema(tool.output_schema()),
        }
    }

    pub(super) fn cost(&self) -> Cost {
        Cost {
            model: self.for_model.tokens,
            wire: self.total.tokens,
        }
    }

    /// What the description and the two schemas leave: names, annotations, other keys and
    /// punctuation.
    pub fn other(&self) -> Size {
        self.total - (self.description + self.input_schema + self.output_schema)
    }

    /// The tool descriptions, the parameter descriptions and the rest of what a model gets, which
    /// add up to [`Sizes::for_model`]; then the output schemas and the metadata, which bring that
    /// to the total.
    pub(crate) fn parts(&self) -> [Size; 5] {
        [
            self.description,
            self.parameter_descriptions,
            self.for_model - (self.description + self.parameter_descriptions),
            self.output_schema,
            self.total - (self.for_model + self.output_schema),
        ]
    }
}

impl Sum for Sizes {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            total: a.total + b.total,
            for_model: a.for_model + b.for_model,
            description: a.description + b.description,
            input_schema: a.input_schema + b.input_schema,
            parameter_descriptions: a.parameter_descriptions + b.parameter_descriptions,
            output_schema: a.output_schema + b.output_schema,
        })
    }
}

/// The size of one key's values in all tools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct KeySize {
    /// The key.
    pub key: String,
    /// The bytes of its values as compact JSON.
    pub bytes: usize,
}

pub(super) fn largest_other_key(tools: &[Tool]) -> Option<KeySize> {
    let mut sizes = BTreeMap::new();
    for (key, value) in tools.iter().flat_map(Tool::definition) {
        if !matches!(
            key.as_str(),
            "name" | "description" | "inputSchema" | "outputSchema"
        ) {
            *sizes.entry(key).or_default() += value.to_string().len();
        }
    }
    let (key, bytes) = sizes.into_iter().max_by_key(|&(_, bytes)| bytes)?;
    Some(KeySize {
        key: key.clone(),
        bytes,
    })
}
