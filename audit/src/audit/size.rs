//! The size of a definition, and how it divides.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::Add;

use serde::Serialize;
use serde_json::Value;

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
        Self {
            chars: text.chars().count(),
            bytes: text.len(),
            tokens: tokens::count(text),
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

/// The size of one or more definitions, and of their parts. Each part is measured by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sizes {
    /// The canonical JSON of the whole definition.
    #[serde(flatten)]
    pub total: Size,
    /// The description's text.
    pub description: Size,
    /// The input schema's compact JSON.
    pub input_schema: Size,
    /// The output schema's compact JSON.
    pub output_schema: Size,
}

impl Sizes {
    /// Measures `tool`.
    pub fn of(tool: &Tool) -> Self {
        let schema =
            |schema: Option<&Value>| schema.map(|s| Size::of(&s.to_string())).unwrap_or_default();
        Self {
            total: Size::of(&tool.canonical_json()),
            description: Size::of(tool.description().unwrap_or_default()),
            input_schema: schema(tool.input_schema()),
            output_schema: schema(tool.output_schema()),
        }
    }

    /// What the parts leave: names, annotations, other keys and punctuation.
    pub fn other(&self) -> Size {
        let parts = self.description + self.input_schema + self.output_schema;
        Size {
            chars: self.total.chars.saturating_sub(parts.chars),
            bytes: self.total.bytes.saturating_sub(parts.bytes),
            tokens: self.total.tokens.saturating_sub(parts.tokens),
        }
    }
}

impl Sum for Sizes {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            total: a.total + b.total,
            description: a.description + b.description,
            input_schema: a.input_schema + b.input_schema,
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
