//! Why a budget does not hold.

use std::path::PathBuf;
use std::{fmt, io};

use super::Difference;

/// Why a budget does not hold. The caller adds how to ask for an update.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// There is no such file.
    Missing(PathBuf),
    /// The file cannot be read or written.
    Io(PathBuf, io::Error),
    /// The file is not text.
    NotText(PathBuf),
    /// These lines cannot be read, for these reasons.
    Malformed(PathBuf, Vec<(usize, String)>),
    /// These pins differ from what is served.
    Differs(PathBuf, Vec<Difference>),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(path) => write!(f, "the budget file {} is missing", path.display()),
            Self::Io(path, error) => {
                write!(f, "cannot use the budget file {}: {error}", path.display())
            }
            Self::NotText(path) => write!(
                f,
                "the budget file {} is not Unicode text; save it as UTF-8",
                path.display()
            ),
            Self::Malformed(path, faults) => {
                let path = path.display();
                write!(f, "the budget file {path} is malformed:")?;
                // A file that is not a budget at all would fault on every line.
                for (line, fault) in faults.iter().take(20) {
                    write!(f, "\n  {path}:{line}: {fault}")?;
                }
                match faults.len().saturating_sub(20) {
                    0 => Ok(()),
                    more => write!(f, "\n  and {more} more lines"),
                }
            }
            Self::Differs(path, differences) => {
                let path = path.display();
                write!(f, "tools/list does not match the budget file {path}:")?;
                differences.iter().try_for_each(|found| match found.line {
                    Some(line) => write!(f, "\n  {path}:{line}: {found}"),
                    None => write!(f, "\n  {path}: {found}"),
                })
            }
        }
    }
}

impl std::error::Error for Error {}
