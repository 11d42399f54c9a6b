//! Where a manifest comes from.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::{Manifest, manifest};

/// Where a manifest comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A saved manifest.
    File(PathBuf),
    /// A saved manifest on standard input.
    Stdin,
}

/// Why a source could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file could not be opened or read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// What was read is not a manifest.
    #[error(transparent)]
    Manifest(#[from] manifest::Error),
}

impl Source {
    /// The source that a command-line argument names.
    pub fn from_arg(arg: &OsStr) -> Self {
        if arg == "-" {
            Self::Stdin
        } else {
            Self::File(arg.into())
        }
    }

    /// Reads the manifest.
    pub fn load(&self) -> Result<Manifest, Error> {
        let reader: Box<dyn Read> = match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Stdin => Box::new(io::stdin()),
        };
        let mut bytes = Vec::new();
        reader
            .take(manifest::MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(Manifest::parse(&bytes)?)
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}
