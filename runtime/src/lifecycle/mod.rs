//! What every way of serving shares: which requests may start, and how the server stops.

mod admission;
mod shutdown;
pub mod signals;

use std::fmt::Arguments;
use std::io::Write;

#[cfg(feature = "http")]
pub use admission::LARGE;
pub use admission::{Admission, Limits, Slot, Unsent};
pub use shutdown::{Busy, Phase, Plan, Shutdown};

/// Tells the operator, even without a `tracing` subscriber, and even if stderr is closed.
pub fn warn(text: Arguments) {
    let _ = writeln!(std::io::stderr(), "toolguide: {text}");
}
