//! Why a budget does not hold, and what to do about it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{error, fmt, io};

use toolguide_rules::budget::Error as FileError;

/// Why a budget does not hold. `Display` gives every difference and the fix.
#[derive(Debug)]
pub struct BudgetError(pub(crate) Cause);

#[derive(Debug)]
pub(crate) enum Cause {
    /// The file fails its check. The command is the one that rewrites it.
    File(FileError, &'static str),
    /// The running program serves more than its build script pinned.
    Unpinned(FileError),
    /// `TOOLGUIDE_BUDGET` has this value.
    UnknownMode(OsString),
    Receipt(PathBuf, io::Error),
}

const FOR_PACKAGERS: &str = "To only warn, as a packager may need to: TOOLGUIDE_BUDGET=warn";

impl fmt::Display for BudgetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::File(error, command) => {
                let fix = match error {
                    FileError::Missing(_) => {
                        "It is not generated here. Commit the file that this writes"
                    }
                    FileError::Malformed(..) => "Mend these lines, or rewrite the file with",
                    FileError::Differs(..) => "To accept every change",
                    _ => return write!(f, "{error}\n{FOR_PACKAGERS}"),
                };
                write!(f, "{error}\n{fix}: {command}\n{FOR_PACKAGERS}")
            }
            Cause::Unpinned(error) => write!(
                f,
                "this program serves more than its build script pinned, so {error}\n\
                 First give build.rs the same server: one `server()` that both call, the same \
                 features under [build-dependencies], and a `pin_budget` for each edition. \
                 Then: TOOLGUIDE_BUDGET=update cargo build\n{FOR_PACKAGERS}"
            ),
            Cause::UnknownMode(value) => write!(
                f,
                "TOOLGUIDE_BUDGET is {value:?}; set it to `update` or `warn`, or unset it"
            ),
            Cause::Receipt(path, error) => write!(f, "cannot write {}: {error}", path.display()),
        }
    }
}

impl error::Error for BudgetError {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        match &self.0 {
            Cause::File(FileError::Io(_, error), _) | Cause::Receipt(_, error) => Some(error),
            _ => None,
        }
    }
}
