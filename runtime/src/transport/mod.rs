//! The ways of serving.

#[cfg(feature = "http")]
pub mod http;
pub mod stdio;
