//! Why a server does not start, or its budget does not hold.

mod budget;

use std::{fmt, io};

pub use budget::BudgetError;
pub(crate) use budget::Cause;

/// The result of starting, serving or pinning a server.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a server does not start, or its budget does not hold.
///
/// `Debug` prints the same sentences as `Display`, so `main` can return it.
#[non_exhaustive]
pub enum Error {
    /// The tools cannot be served as they are declared. Every reason is listed.
    Catalog(Vec<String>),
    /// The budget file does not hold, or cannot be read.
    Budget(BudgetError),
    /// A setting is unsafe or makes no sense.
    Setting(String),
    /// The system refused what is named here.
    Io(String, io::Error),
}

impl Error {
    pub(crate) fn io(doing: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        |error| Self::Io(doing.into(), error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Catalog(reasons) => {
                f.write_str("the tools cannot be served:")?;
                reasons
                    .iter()
                    .try_for_each(|reason| write!(f, "\n  {reason}"))
            }
            Self::Budget(error) => error.fmt(f),
            Self::Setting(reason) => f.write_str(reason),
            Self::Io(doing, error) => write!(f, "cannot {doing}: {error}"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Budget(error) => error.source(),
            Self::Io(_, error) => Some(error),
            Self::Catalog(_) | Self::Setting(_) => None,
        }
    }
}
