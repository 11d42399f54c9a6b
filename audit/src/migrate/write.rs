//! Writes every file of a migration, or none.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use tempfile::NamedTempFile;

use super::{Error, Migration};

/// What [`Migration::write`] may do although git could not undo it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allow {
    /// Write beside uncommitted work.
    pub dirty: bool,
    /// Write outside a git repository.
    pub no_vcs: bool,
}

impl Migration {
    /// Makes the changes.
    ///
    /// # Errors
    ///
    /// If there is uncommitted work, or a file has changed or cannot be replaced.
    pub fn write(&self, allow: Allow) -> Result<(), Error> {
        if self.changes.is_empty() {
            return Ok(());
        }
        match uncommitted(&self.root) {
            Err(reason) if !allow.no_vcs => return Err(Error::NoVcs(self.root.clone(), reason)),
            Ok(files) if !files.is_empty() && !allow.dirty => return Err(Error::Dirty(files)),
            _ => {}
        }
        // The old text is staged too, so that undoing needs no room on the disk.
        let mut staged = Vec::new();
        for change in &self.changes {
            let path = fs::canonicalize(&change.path).map_err(Error::io("read", &change.path))?;
            if fs::read(&path).map_err(Error::io("read", &path))? != change.old.as_bytes() {
                return Err(Error::Changed(path));
            }
            let stage = |text| stage(&path, text).map_err(Error::io("write", &path));
            let (old, new) = (stage(&change.old)?, stage(&change.new)?);
            staged.push((path, old.into_temp_path(), new.into_temp_path()));
        }
        let mut written = Vec::new();
        for (path, old, new) in staged {
            if let Err(failure) = new.persist(&path) {
                for (path, old) in written {
                    fs::rename(&old, &path).map_err(|error| Error::Io("restore", path, error))?;
                }
                return Err(Error::Io("write", path, failure.error));
            }
            written.push((path, old));
        }
        Ok(())
    }
}

/// A file beside `path` that holds `text`, and has the same permissions.
fn stage(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let permissions = fs::metadata(path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Git's list of what differs from the last commit, or why it has none.
fn uncommitted(folder: &Path) -> Result<String, String> {
    let git = |line: &str| {
        let output = Command::new("git")
            .args(line.split(' '))
            .current_dir(folder)
            .output();
        output.map_err(|error| format!("cannot run git: {error}"))
    };
    let status = git("status --porcelain --untracked-files=normal -- .")?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if !status.status.success() {
        Err(text(&status.stderr))
    } else if git("check-ignore --quiet .")?.status.success() {
        Err("it is ignored".into())
    } else {
        Ok(text(&status.stdout))
    }
}
