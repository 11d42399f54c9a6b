//! `toolguide diff`.

use std::ffi::OsString;
use std::mem::ManuallyDrop;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolguide_audit::diff::{Diff, Kind};

use super::output::{self, PageFormat};
use super::source::LiveArgs;
use super::{Outcome, progress};

/// Show what a new version breaks, with a failing call for each narrowing
///
/// Exits with 1 if something breaks.
#[derive(clap::Args)]
pub struct Args {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
    /// List every change by itself, also one that is repeated across tools
    #[arg(long)]
    all: bool,
    /// Compare two editions: only tools that both have, and exit with 1 on any difference
    #[arg(long)]
    lockstep: bool,
    /// List changes of this kind, such as `null_dropped`, as allowed, and leave them out of the exit code
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds(), hide_possible_values = true)]
    allow: Vec<Kind>,
    /// The old version: a manifest file, `-` for standard input, or a Streamable HTTP URL
    old: Option<OsString>,
    /// The new version, likewise
    new: Option<OsString>,
    #[command(flatten)]
    live: LiveArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let [from, to] = self.live.sources([&self.old, &self.new])?;
        // Freeing a large manifest takes a second, and the process is about to end.
        let old = ManuallyDrop::new(self.live.load(&from)?);
        let new = ManuallyDrop::new(self.live.load(&to)?);
        let mut diff = progress::show(|progress| {
            progress("comparing tools", 0, None);
            match self.lockstep {
                true => Diff::lockstep(&old, &new),
                false => Diff::between(&old, &new),
            }
        });
        diff.origin.old.source = Some(from.to_string());
        diff.origin.new.source = Some(to.to_string());
        diff.allow(&self.allow);
        if self.all {
            diff.ungroup();
        }
        match self.format {
            PageFormat::Text => output::print(&diff.to_text(output::width()))?,
            PageFormat::Json => output::print_json(&diff)?,
            PageFormat::Markdown => output::print(&diff.to_markdown())?,
            PageFormat::Html => output::print(&diff.to_html())?,
        }
        Ok(Outcome::failed_if(diff.fails()))
    }
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.id())).map(|id| {
        let kind = Kind::ALL.iter().find(|kind| kind.id() == id);
        *kind.expect("only ids are possible values")
    })
}
