//! The check as a build script runs it.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs};

use toolguide_rules::budget::{Fact, Receipt};

use super::file::{Mode, enforce};
use super::package::Package;
use super::rerun;
use super::served::Served;
use crate::error::{BudgetError, Cause};
use crate::tool::descriptor::Tool;

pub(super) const RECEIPT_FILE: &str = "toolguide-receipt.txt";

pub fn in_build_script() -> bool {
    ["OUT_DIR", "TARGET", "HOST"]
        .iter()
        .all(|name| env::var_os(name).is_some())
}

/// A run of a build script that must check its budget.
pub struct Script(Package);

impl Script {
    /// This run, unless its package is one that is never checked. `source` is the script's file.
    pub fn if_checked(source: &Path) -> Option<Self> {
        let package = Package::if_checked(source)?;
        rerun::as_by_default(&package.folder, source);
        // Cargo must not reuse a run that lets a difference pass for one that may not.
        rerun::if_env_changed("DOCS_RS");
        env::var_os("DOCS_RS").is_none().then_some(Self(package))
    }

    /// Checks or writes the file at `path`, and leaves a receipt for it.
    pub fn pin(&self, path: &Path, served: &Served, mode: Mode) -> Result<(), BudgetError> {
        let file = self.0.folder.join(path);
        rerun::if_changed(&file);
        if enforce(path, served, mode, "TOOLGUIDE_BUDGET=update cargo build")? {
            rerun::backdate(&file);
            file.parent().inspect(|folder| rerun::backdate(folder));
        }
        self.leave_receipt(&file, mode)
    }

    /// Has Cargo run the script again when `TOOLGUIDE_BUDGET` no longer asks for `mode`.
    pub fn watch(&self, mode: Mode) {
        // After an update the file holds, so the next build has nothing to do.
        if mode != Mode::Update {
            rerun::if_env_changed(Mode::VARIABLE);
        }
    }

    /// Has Cargo show `text` as a warning.
    pub fn warn(&self, text: &str) {
        text.lines()
            .for_each(|line| println!("cargo::warning={line}"));
    }

    fn leave_receipt(&self, budget: &Path, mode: Mode) -> Result<(), BudgetError> {
        // A script calls `pin_budget` once for each edition, and the receipt lists them all.
        static RECEIPT: LazyLock<Mutex<Receipt>> = LazyLock::new(Mutex::default);
        let mut receipt = RECEIPT.lock().unwrap_or_else(PoisonError::into_inner);

        let Package {
            library, programs, ..
        } = &self.0;
        let is_strict = mode != Mode::Warn && sees_the_targets_cfg();
        let is_dev = env::var_os("PROFILE").is_some_and(|profile| profile == "debug");
        receipt.add(Fact::Budget, [budget.display()]);
        receipt.add(Fact::Tool, inventory::iter::<Tool>().map(|tool| tool.name));
        match is_strict && is_dev {
            true => receipt.add(Fact::Stops, programs),
            false => receipt.add(Fact::Warns, programs),
        }
        if is_strict {
            let crates = library.iter().chain(programs);
            receipt.add(Fact::Crate, crates.map(|name| name.replace('-', "_")));
        }

        let path = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(RECEIPT_FILE);
        if let Err(error) = fs::write(&path, receipt.to_string()) {
            return Err(BudgetError(Cause::Receipt(path, error)));
        }
        rerun::backdate(&path);
        println!("cargo::rustc-env={}={}", Receipt::VARIABLE, path.display());
        // This puts the path in the program's dep-info file, where the program looks for it.
        rerun::if_changed(&path);
        Ok(())
    }
}

/// A script is compiled for the host, so it cannot see a tool that only another system has.
fn sees_the_targets_cfg() -> bool {
    let is = |variable, host: &str| env::var_os(variable).is_some_and(|target| target == host);
    is("CARGO_CFG_TARGET_OS", env::consts::OS) && is("CARGO_CFG_TARGET_ARCH", env::consts::ARCH)
}
