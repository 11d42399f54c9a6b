//! `toolguide migrate`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use toolguide_audit::escape;
use toolguide_audit::migrate::{Allow, Dependency, Migration};

use super::{Outcome, output};

/// Rewrite an rmcp server as a toolguide one, and list what stays with rmcp
#[derive(clap::Args)]
pub struct Args {
    /// The folder of the server's package or workspace
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Change the files, in place of printing a diff
    #[arg(long)]
    write: bool,
    /// Write although there is uncommitted work
    #[arg(long, requires = "write")]
    allow_dirty: bool,
    /// Write although the folder is not under git
    #[arg(long, requires = "write")]
    allow_no_vcs: bool,
    /// Depend on this checkout of toolguide [default: the one that this command was built from]
    #[arg(long, value_name = "DIR", conflicts_with = "toolguide_git")]
    toolguide_path: Option<PathBuf>,
    /// Depend on toolguide in this git repository
    #[arg(long, value_name = "URL")]
    toolguide_git: Option<String>,
    /// The commit of that repository
    #[arg(long, value_name = "REV", requires = "toolguide_git")]
    toolguide_rev: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let dependency = match (self.toolguide_path, self.toolguide_git) {
            (Some(path), _) => Some(Dependency::path(&path)?),
            (_, Some(url)) => Some(Dependency::git(url, self.toolguide_rev)),
            _ => Dependency::own_checkout(),
        };
        let migration = Migration::plan(&self.path, dependency)?;
        if self.write {
            migration.write(Allow {
                dirty: self.allow_dirty,
                no_vcs: self.allow_no_vcs,
            })?;
        } else if io::stdout().is_terminal() {
            output::print(&escape::terminal_lines(&migration.diff()))?;
        } else {
            // A patch must keep every byte.
            output::written(io::stdout().write_all(migration.diff().as_bytes()))?;
        }
        output::note(&migration.summary(self.write));
        Ok(Outcome::Passed)
    }
}
