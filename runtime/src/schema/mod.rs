//! Schemas. JSON Schema is read once into a [`Shape`]. What is served and what
//! is enforced both come from that shape, so the two cannot disagree.

mod clauses;
mod docs;
mod format;
mod keywords;
mod read;
mod render;
mod shape;
mod steady;
mod union;

pub use clauses::NULLABLE;
pub use docs::{Docs, Placement};
pub use format::Format;
pub use read::{Origin, Reader};
pub use render::Renderer;
pub use shape::*;
