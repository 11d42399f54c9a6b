//! Reads the tool surface of any MCP server, and says how large it is, which tools a model may
//! confuse, what it must guess at, and what a new version breaks.
//!
//! This is the library behind the `toolguide` command. Everything starts from a [`Manifest`]:
//!
//! ```
//! use toolguide_audit::Manifest;
//!
//! let manifest = Manifest::parse(br#"[{"name": "ping", "description": "Answers pong."}]"#)?;
//! assert_eq!(manifest.tools[0].name(), "ping");
//! # Ok::<(), toolguide_audit::manifest::Error>(())
//! ```

pub mod answers;
pub mod audit;
pub mod budget;
pub mod diff;
pub mod docs;
pub mod live;
pub mod manifest;
pub mod migrate;
pub mod overlap;
pub mod page;
pub mod tokens;
pub mod traps;

// Public only because the command is a crate of its own.
#[doc(hidden)]
pub mod escape;
#[doc(hidden)]
pub mod render;

mod cost;
mod origin;
mod params;
mod sentences;
mod source;
mod subschemas;
mod web;

pub use manifest::{Manifest, Tool, Topic};
pub use origin::Origin;
pub use source::Source;

/// Told how long work is going: the stage, how much of it is done, and of how much if known.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, Option<usize>) + Sync);

/// The [`Progress`] that shows nothing.
pub fn no_progress(_stage: &'static str, _done: usize, _total: Option<usize>) {}
