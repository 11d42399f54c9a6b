//! The budget file, which pins every size that `tools/list` serves.
//!
//! ```text
//! total 1024
//! instructions 212
//!
//! tool slow_queries 104
//! param slow_queries.database 17
//! schema slow_queries 151
//! ```
//!
//! Measure a server into [`Sizes`], then [`Pinned::read`] its file and either
//! [`check`](Pinned::check) or [`update`](Pinned::update) it.

mod compare;
mod error;
mod file;
#[cfg(feature = "json")]
mod measure;
mod pinned;
mod receipt;
mod sizes;

pub use compare::Difference;
pub use error::Error;
#[cfg(feature = "json")]
pub use measure::{json_bytes, list_bytes};
pub use pinned::Pinned;
pub use receipt::{Fact, Receipt, check_seen};
pub use sizes::{ParamSizes, Sizes, ToolSizes};
