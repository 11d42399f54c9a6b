//! Where a manifest comes from.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use crate::web;

/// Where a manifest comes from. Read a saved one with [`Manifest::read`](crate::Manifest::read),
/// and a live one with [`Client`](crate::live::Client).
///
/// It displays without the parts that may hold a secret: a URL's query, a command's arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A saved manifest.
    File(PathBuf),
    /// A saved manifest on standard input.
    Stdin,
    /// A server's Streamable HTTP endpoint.
    Url(String),
    /// A stdio server to start: the program, then its arguments.
    Command(Vec<OsString>),
}

impl Source {
    /// The source that a command-line argument names: `-`, a URL, or else a file.
    pub fn from_arg(arg: &OsStr) -> Self {
        match arg.to_str() {
            Some("-") => Self::Stdin,
            Some(url) if url.contains("://") => Self::Url(url.to_owned()),
            _ => Self::File(arg.into()),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
            Self::Url(url) => f.write_str(&web::without_secrets(url)),
            Self::Command(command) => command
                .first()
                .map_or(Path::new(""), Path::new)
                .display()
                .fmt(f),
        }
    }
}
