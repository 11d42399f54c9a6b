//! Checks or writes a budget file, as the environment asks.

use std::env;
use std::path::{Path, PathBuf};

use toolguide_rules::budget::{Error as FileError, Pinned};

use super::served::Served;
use crate::error::{BudgetError, Cause};

/// What `TOOLGUIDE_BUDGET` asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Check,
    Update,
    /// Nothing fails and nothing is written.
    Warn,
}

impl Mode {
    pub(super) const VARIABLE: &str = "TOOLGUIDE_BUDGET";

    pub fn from_env() -> Result<Self, BudgetError> {
        let value = env::var_os(Self::VARIABLE).unwrap_or_default();
        match value.to_str() {
            Some("") => Ok(Self::Check),
            Some("update") => Ok(Self::Update),
            Some("warn") => Ok(Self::Warn),
            _ => Err(BudgetError(Cause::UnknownMode(value))),
        }
    }
}

/// Checks or writes the file at `path`, and tells whether it was written.
///
/// `command` is what rewrites the file, from wherever it is being checked.
pub fn enforce(
    path: &Path,
    served: &Served,
    mode: Mode,
    command: &'static str,
) -> Result<bool, BudgetError> {
    let enforce = |pinned: Pinned| {
        let generates = mode == Mode::Check && !pinned.exists() && !in_ci();
        match mode == Mode::Update || generates {
            true => pinned.update(&served.sizes(), command),
            false => pinned.check(&served.sizes()).map(|()| false),
        }
    };
    let written = read(&locate(path)).and_then(enforce);
    written.map_err(|error| BudgetError(Cause::File(error, command)))
}

pub(super) fn read(path: &Path) -> Result<Pinned, FileError> {
    Pinned::read(path, |bytes| {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        (!malformed).then(|| text.into_owned())
    })
}

/// Cargo runs scripts and tests in the package's folder, where the short path reads better.
fn locate(path: &Path) -> PathBuf {
    match env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) {
        Some(package) if env::current_dir().is_ok_and(|current| current != package) => {
            package.join(path)
        }
        _ => path.to_owned(),
    }
}

fn in_ci() -> bool {
    env::var_os("CI").is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off))
}
