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

pub mod escape;
pub mod manifest;
pub mod overlap;
pub mod render;
pub mod source;
pub mod tokens;

pub use manifest::{Manifest, Tool, Topic};
pub use source::Source;
