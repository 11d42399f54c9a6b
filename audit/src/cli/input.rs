//! Reads the text files that are not manifests.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use toolguide_audit::manifest;

/// The text of `reader`, under the same size limit and encodings as a manifest.
pub fn text(reader: impl Read) -> Result<String> {
    Ok(manifest::read_text(reader)?)
}

/// The text of the file at `path`.
pub fn file(path: &Path) -> Result<String> {
    let read = || text(File::open(path)?);
    read().with_context(|| path.display().to_string())
}
