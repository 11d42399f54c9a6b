//! Schemas. JSON Schema is read once into a [`Shape`], which is what values are held to.
//!
//! An input schema is written from its shape, so the two cannot disagree. An output
//! schema is `schemars`' own with things taken out, so it admits all that its shape does.

mod clauses;
mod defaults;
mod docs;
mod format;
mod generated;
mod headers;
mod keywords;
mod output;
mod parts;
mod pattern;
mod read;
mod render;
mod shape;
mod union;

pub use clauses::NULLABLE;
pub use docs::{Docs, Placement};
pub use format::Format;
pub use generated::Generated;
pub use headers::header_paths;
pub use output::OutputSchema;
pub use pattern::{Pattern, make_patterns_portable};
pub use read::{Origin, Reader};
pub use render::Renderer;
pub use shape::*;
