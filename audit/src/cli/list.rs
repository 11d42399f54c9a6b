//! `toolguide list`.

use std::mem::ManuallyDrop;

use anyhow::Result;

use super::source::SourceArgs;
use super::{Outcome, output};

/// Print a server's tools as a JSON manifest, which the other commands read back
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        // Freeing a large manifest takes a second, and the process is about to end.
        let manifest = ManuallyDrop::new(self.source.load()?);
        output::print_json(&*manifest)?;
        Ok(Outcome::Passed)
    }
}
