//! Rewrites an rmcp server as a toolguide one.
//!
//! Each stage reads the syntax trees and queues edits by span, so comments and layout stay. The
//! files are parsed again between stages, and nothing reaches the disk before [`Migration::write`].

mod cargo;
mod convert;
mod dependency;
mod edits;
mod error;
mod imports;
mod manifest;
mod names;
mod project;
mod report;
mod source;
mod syntax;
mod upgrade;
mod write;

use std::path::{Path, PathBuf};

pub use dependency::Dependency;
pub use error::Error;
pub use write::Allow;

use project::Project;

/// What would change in a package or a workspace, and what would not.
#[derive(Debug)]
pub struct Migration {
    root: PathBuf,
    changes: Vec<Change>,
    notes: Vec<Note>,
    converted: usize,
    /// Where toolguide comes from, if this adds it.
    added: Option<Dependency>,
}

#[derive(Debug)]
struct Change {
    path: PathBuf,
    old: String,
    new: String,
}

/// Something that is left to the author.
#[derive(Debug)]
struct Note {
    path: PathBuf,
    old_line: usize,
    new_line: usize,
    /// The tool that stays with rmcp, if that is what this is about.
    tool: Option<String>,
    text: String,
}

impl Migration {
    /// Plans the move of the package or workspace at `path`, and writes nothing.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or parsed, or nothing there depends on rmcp.
    pub fn plan(path: &Path, dependency: Option<Dependency>) -> Result<Self, Error> {
        let mut project = Project::load(path)?;
        let used = imports::Used::now(&project);
        upgrade::run(&project);
        project.apply()?;
        let converted = convert::run(&project);
        project.apply()?;
        imports::remove_unused(&project, &used);
        project.apply()?;

        let added = cargo::edit(&mut project, dependency)?;
        let (mut changes, mut notes) = (Vec::new(), Vec::new());
        for manifest in project.manifests {
            changes.push(manifest.finish(&mut notes));
        }
        for source in project.sources {
            changes.push(source.finish(&mut notes));
        }
        changes.retain(|change| change.old != change.new);
        notes.sort_by(|a, b| (&a.path, a.old_line).cmp(&(&b.path, b.old_line)));
        Ok(Self {
            root: project.root,
            changes,
            notes,
            converted,
            added,
        })
    }
}
