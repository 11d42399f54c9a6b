//! The check in the running program, for what its build script could not know.

use std::path::{Path, PathBuf};
use std::{env, fs};

use toolguide_rules::budget::{Error as FileError, Fact, Receipt};

use super::file::{Mode, read};
use super::script::RECEIPT_FILE;
use super::served::Served;
use crate::error::{BudgetError, Cause};

/// Stops a dev build, and warns in any other, if it serves more than one budget file allows.
///
/// It may serve less, as an edition does. Only a program in Cargo's target folder finds a
/// receipt, so an installed one measures nothing.
pub fn check_at_start(served: impl FnOnce() -> Served) -> Result<(), BudgetError> {
    let Some(Pins { budgets, stops }) = Pins::of_this_program() else {
        return Ok(());
    };
    let served = served();
    let sizes = served.sizes();
    let mut failures = Vec::new();
    for path in budgets {
        match read(&path).and_then(|pinned| pinned.covers(&sizes)) {
            Ok(()) => return Ok(()),
            Err(failure) => failures.push(failure),
        }
    }
    let nearest = failures.into_iter().min_by_key(|failure| match failure {
        FileError::Differs(_, differences) => differences.len(),
        _ => usize::MAX,
    });
    match nearest.map(|failure| BudgetError(Cause::Unpinned(failure))) {
        Some(error) if stops && Mode::from_env()? != Mode::Warn => return Err(error),
        Some(error) => eprintln!("toolguide: {error}"),
        None => {}
    }
    Ok(())
}

struct Pins {
    budgets: Vec<PathBuf>,
    stops: bool,
}

impl Pins {
    fn of_this_program() -> Option<Self> {
        let program = env::current_exe().ok()?;
        let name = program.file_stem()?.to_str()?;
        let receipts = receipts(&program).filter_map(|path| fs::read_to_string(path).ok());
        let pins = { receipts }.find_map(|receipt| {
            let stops = Fact::Stops.holds(&receipt, name);
            (stops || Fact::Warns.holds(&receipt, name)).then(|| Self {
                budgets: Fact::Budget.values(&receipt).map(PathBuf::from).collect(),
                stops,
            })
        })?;
        // Files that have changed since the build describe another program.
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let built = modified(&program)?;
        let is_current = |path: &PathBuf| modified(path).is_some_and(|time| time <= built);
        pins.budgets.iter().all(is_current).then_some(pins)
    }
}

/// The receipt that `cargo run` or `cargo test` names, then those in the dep-info file
/// that Cargo writes beside a program.
///
/// No macro can hand one over, since `main` may only call another crate's `server()`.
fn receipts(program: &Path) -> impl Iterator<Item = PathBuf> {
    let dep_info = fs::read_to_string(program.with_extension("d")).unwrap_or_default();
    let unescaped = dep_info.replace("\\ ", "\0");
    let paths = unescaped.split([' ', '\n', '\r']);
    let listed = paths.filter(|path| path.ends_with(RECEIPT_FILE));
    let listed = Vec::from_iter(listed.map(|path| PathBuf::from(path.replace('\0', " "))));
    let named = env::var_os(Receipt::VARIABLE).map(PathBuf::from);
    named.into_iter().chain(listed)
}
