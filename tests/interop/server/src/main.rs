//! The server that `tests/interop/run` points other people's programs at.
//!
//! It serves stdio, or with `--http` loopback, as [`settings`] says. The conformance suite
//! dictates the names that start with `test_`, and what they do.

#![expect(deprecated, reason = "the suite requires logging, sampling and roots")]

mod content;
mod library;
mod notes;
mod probes;
mod prompts;
#[cfg(feature = "real-types")]
mod real_types;
mod requests;
mod resources;
mod rounds;
mod schemas;
mod settings;

use rmcp::model::RequestStateCodec;

/// Processes behind one proxy share a key. A real server reads its own from a secret store.
const STATE_KEY: &[u8] = b"a key for tests, which protects nothing";

#[tokio::main]
async fn main() -> toolguide::Result<()> {
    let library = library::Library::new();
    let server = toolguide::server!()
        .state(RequestStateCodec::new(STATE_KEY))
        .state(library.clone())
        .wrap(library);
    settings::serve(server).await
}

/// One of rmcp's types, written as it is on the wire.
macro_rules! wire {
    ($($json:tt)+) => {
        serde_json::from_value(serde_json::json!($($json)+)).expect("the literal fits its type")
    };
}
use wire;
