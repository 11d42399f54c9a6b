//! Holds what a server serves to its budget file, in a build script, in a test and at start.
//!
//! A script that has checked leaves a *receipt* in its `OUT_DIR`. From it the compiler
//! learns which tools the script saw, and the running program which files pin it.

mod at_start;
mod file;
mod package;
mod rerun;
mod script;
mod served;

pub use at_start::check_at_start;
pub use file::{Mode, enforce};
pub use script::{Script, in_build_script};
pub use served::Served;
