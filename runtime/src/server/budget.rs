//! The builder's two ends that pin a server instead of running it.

use std::panic::Location;
use std::path::Path;

use rmcp::model;

use super::block_on;
use crate::budget::{self, Mode, Script, Served};
use crate::catalog::Visible;
use crate::dispatch::Dispatcher;
use crate::{Error, Result, Server};

impl Server {
    /// From `build.rs`, fails the build unless `tools/list` matches the budget file at `path`.
    ///
    /// The path is relative to the package. A missing file is generated, except where
    /// `CI` is set. `TOOLGUIDE_BUDGET=update` rewrites it, and `TOOLGUIDE_BUDGET=warn`
    /// turns a failure into a warning. Call this once for each edition.
    ///
    /// A tool of the package that the script does not see then fails to compile, and a
    /// dev build that serves more than the script pinned does not start.
    ///
    /// Only a member of the workspace being built is checked. For a downloaded, vendored or
    /// packaged copy, a path dependency from outside the workspace, and docs.rs, this does nothing.
    ///
    /// # Errors
    ///
    /// If a pin differs, the file is malformed, or the tools cannot be served as declared.
    #[track_caller]
    pub fn pin_budget(self, path: impl AsRef<Path>) -> Result<()> {
        match budget::in_build_script() {
            true => self.pin_from_script(path.as_ref(), Path::new(Location::caller().file())),
            false => self.pin_from_test(path.as_ref()),
        }
    }

    /// From a test, checks or writes the budget file as [`pin_budget`](Self::pin_budget) does.
    ///
    /// # Panics
    ///
    /// Where `pin_budget` returns an error.
    #[track_caller]
    pub fn assert_budget(self, path: impl AsRef<Path>) {
        if let Err(error) = self.pin_from_test(path.as_ref()) {
            panic!("{error}");
        }
    }

    fn pin_from_script(self, path: &Path, source: &Path) -> Result<()> {
        let Some(script) = Script::if_checked(source) else {
            return Ok(());
        };
        let mode = Mode::from_env().map_err(Error::Budget)?;
        script.watch(mode);
        let pin = |served| script.pin(path, &served, mode).map_err(Error::Budget);
        match self.served().and_then(pin) {
            Err(error) if mode == Mode::Warn => script.warn(&error.to_string()),
            pinned => pinned?,
        }
        Ok(())
    }

    fn pin_from_test(self, path: &Path) -> Result<()> {
        const UPDATE: &str = "TOOLGUIDE_BUDGET=update cargo test";
        let mode = Mode::from_env().map_err(Error::Budget)?;
        let pin = |served| budget::enforce(path, &served, mode, UPDATE).map_err(Error::Budget);
        match self.served().and_then(pin) {
            Err(error) if mode == Mode::Warn => eprintln!("toolguide: {error}"),
            pinned => drop(pinned?),
        }
        Ok(())
    }

    fn served(self) -> Result<Served> {
        let (handler, wrapped) = block_on(self.build())??;
        Ok(served(&handler.0, wrapped?))
    }
}

/// What a budget measures, given what the wrapped handler lists.
pub(super) fn served(dispatcher: &Dispatcher, wrapped: Vec<model::Tool>) -> Served {
    let visible = Visible::all(dispatcher.catalog.listing(wrapped, &mut Vec::new()));
    let list = dispatcher.definitions(&visible);
    let instructions = dispatcher.info().instructions.unwrap_or_default();
    Served::new(dispatcher.catalog.whole(&visible), &list, instructions)
}
