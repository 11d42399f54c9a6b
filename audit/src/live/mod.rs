//! Talks to a running server, over stdio or Streamable HTTP, in either protocol era.
//!
//! Messages stay plain JSON from end to end. An SDK's typed `Tool` drops the keys that it does not
//! know, and those cost tokens too.

mod call;
mod client;
mod error;
mod guides;
mod handshake;
mod http;
mod listing;
mod message;
mod options;
mod stdio;

pub use call::{Arguments, CallResult};
pub use client::Client;
pub use error::Error;
pub use options::{Header, Options};
pub use stdio::stop_all;
