//! The ways of serving. Each reads messages with [`parse`], and hands them to a [`connection`].

mod connection;
#[cfg(feature = "http")]
pub mod http;
mod in_loop;
mod outline;
mod parse;
pub mod stdio;
mod unique;
mod weigh;
mod write;
