//! `toolguide list`.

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
        output::print_json(&self.source.load()?.to_value())?;
        Ok(Outcome::Passed)
    }
}
