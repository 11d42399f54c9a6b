//! `toolguide migrate`.

mod files;
mod forms;
mod served;
mod sites;

use crate::support::{Folder, Run};

const WRITE: &str = "migrate --write --allow-no-vcs";
const NOTES: &str = include_str!("servers/notes.rs");

fn manifest(name: &str, rmcp: &str) -> String {
    format!(
        r#"[package]
name = "{name}"
version = "0.1.0"
edition = "2021"

[dependencies]
rmcp = {{ version = "{rmcp}", features = ["transport-io", "transport-streamable-http-server"] }} # the SDK
schemars = "1"
serde = {{ version = "1", features = ["derive"] }}
tokio = {{ version = "1", features = ["io-std", "macros", "rt-multi-thread"] }}
"#
    )
}

fn package(rmcp: &str, main: impl AsRef<[u8]>) -> Folder {
    Folder::new()
        .with("Cargo.toml", manifest("server", rmcp))
        .with("src/main.rs", main)
}

/// Migrates `folder`, and checks that a second run finds nothing more to change.
#[track_caller]
fn migrate(folder: &Folder) -> Run {
    let first = folder.run(WRITE).exits(0);
    assert_eq!(folder.run("migrate").exits(0).stdout, "");
    first
}
