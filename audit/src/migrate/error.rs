//! Why a migration did not happen.

use std::io;
use std::path::{Path, PathBuf};

/// A migration that stopped. No file has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read or write this path.
    #[error("cannot {0} {1}")]
    Io(&'static str, PathBuf, #[source] io::Error),
    /// This file does not parse at this line, for this reason.
    #[error("{0}:{1} does not parse, so nothing is written: {2}")]
    Syntax(PathBuf, usize, String),
    /// Our own edit of this file does not parse.
    #[error("a bug in toolguide would break {0} near line {1}, so nothing is written: {2}")]
    Rewrite(PathBuf, usize, String),
    /// No package at or below this path depends on rmcp.
    #[error("no package in {0} depends on rmcp; name the folder of the server's Cargo.toml")]
    NoServer(PathBuf),
    /// This manifest gives rmcp this other name.
    #[error("{0} renames rmcp to `{1}`; call it `rmcp` there and in the code, and run again")]
    Renamed(PathBuf, String),
    /// A package inherits an old rmcp from the workspace in this folder.
    #[error("the workspace sets an old rmcp for all its members; run `toolguide migrate {0}`")]
    Inherited(PathBuf),
    /// Nothing says where toolguide comes from.
    #[error("toolguide is on no registry; give `--toolguide-path DIR` or `--toolguide-git URL`")]
    NoDependency,
    /// This folder does not hold toolguide.
    #[error("{0} is not a checkout of toolguide; name the folder that holds `runtime`")]
    NotToolguide(PathBuf),
    /// Git does not know this folder, and says this.
    #[error("git could not undo a change in {0} ({1}); commit it, or pass `--allow-no-vcs`")]
    NoVcs(PathBuf, String),
    /// These files differ from the last commit.
    #[error("there is uncommitted work; commit it, or pass `--allow-dirty`:\n{0}")]
    Dirty(String),
    /// This file changed after it was read.
    #[error("{0} changed meanwhile, so nothing is written; run the command again")]
    Changed(PathBuf),
}

impl Error {
    pub(super) fn io(doing: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Io(doing, path.into(), error)
    }
}
