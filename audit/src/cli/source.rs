//! The arguments that name a source, and those that say how to reach a live one.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};
use toolguide_audit::{Manifest, Source};

/// The one source of a subcommand.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// A manifest file, `-` for standard input, or a server's Streamable HTTP URL
    source: Option<OsString>,
    #[command(flatten)]
    pub live: LiveArgs,
}

impl SourceArgs {
    pub fn source(&self) -> Result<Source> {
        let [source] = self.live.sources([&self.source])?;
        Ok(source)
    }

    pub fn load(&self) -> Result<Manifest> {
        self.live.load(&self.source()?)
    }
}

/// How to reach a live server. Flatten it after a subcommand's own positional arguments.
#[derive(clap::Args)]
pub struct LiveArgs {
    /// A stdio server to start, in place of the last source
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl LiveArgs {
    /// The `N` sources of a subcommand: those in `named`, then the command after `--`.
    pub fn sources<const N: usize>(&self, named: [&Option<OsString>; N]) -> Result<[Source; N]> {
        let sources: Vec<_> = named
            .into_iter()
            .flatten()
            .map(|arg| Source::from_arg(arg))
            .collect();
        match sources.try_into() {
            Ok(sources) if self.command.is_empty() => Ok(sources),
            _ => bail!("name a source: a file, or `-` for standard input"),
        }
    }

    /// Reads `source`; a live server's guides come too.
    pub fn load(&self, source: &Source) -> Result<Manifest> {
        source.load().with_context(|| source.to_string())
    }
}
