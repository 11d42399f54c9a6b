//! A budget file on disk.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io, process};

use super::compare::{differences, settle};
use super::file::File;
use super::{Difference, Error, Sizes};

/// A budget file as it was found, or its absence.
#[derive(Debug)]
pub struct Pinned {
    path: PathBuf,
    file: Option<File>,
}

impl Pinned {
    /// Reads the file at `path`, which need not exist.
    ///
    /// `decode` turns its bytes into text without a byte-order mark, or gives
    /// `None`. The caller supplies it because the macros must not wait for a decoder to compile.
    pub fn read(path: &Path, decode: fn(&[u8]) -> Option<String>) -> Result<Self, Error> {
        let path = path.to_owned();
        let file = match fs::read(&path).map(|bytes| decode(&bytes)) {
            Ok(Some(text)) => Some(File::parse(&text)),
            Ok(None) => return Err(Error::NotText(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(Error::Io(path, error)),
        };
        Ok(Self { path, file })
    }

    /// Whether there is a file.
    pub fn exists(&self) -> bool {
        self.file.is_some()
    }

    /// Compares every pin with what is served.
    pub fn check(&self, sizes: &Sizes) -> Result<(), Error> {
        self.compare(sizes, |_| true)
    }

    /// Like [`check`](Self::check), but lets a server serve less than is pinned.
    pub fn covers(&self, sizes: &Sizes) -> Result<(), Error> {
        self.compare(sizes, |found| found.served > found.pinned)
    }

    fn compare(&self, sizes: &Sizes, counts: fn(&Difference) -> bool) -> Result<(), Error> {
        let path = self.path.clone();
        match &self.file {
            None => Err(Error::Missing(path)),
            Some(file) if !file.faults.is_empty() => {
                Err(Error::Malformed(path, file.faults.clone()))
            }
            Some(file) => {
                let mut found = differences(file, &sizes.pins());
                found.retain(counts);
                found
                    .is_empty()
                    .then_some(())
                    .ok_or(Error::Differs(path, found))
            }
        }
    }

    /// Makes the file hold, keeping its comments. Tells whether it had to be written.
    ///
    /// A new file starts with a comment that names `command` as the way to update it.
    pub fn update(self, sizes: &Sizes, command: &str) -> Result<bool, Error> {
        if self.check(sizes).is_ok() {
            return Ok(false);
        }
        let file = self.file.unwrap_or_else(|| File::new(command));
        let mut pins = sizes.pins();
        for pin in &mut pins {
            let pinned = file.get(&pin.key).map(|line| line.size);
            pin.size = settle(&pin.key, pinned, pin.size);
        }
        match replace(&self.path, &file.with_pins(&pins)) {
            Ok(()) => Ok(true),
            Err(error) => Err(Error::Io(self.path, error)),
        }
    }
}

/// Writes beside the file and renames, so that no reader ever sees half of it.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    // Through a symbolic link, not over it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let write = WRITES.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_extension(format!("{}-{write}.tmp", process::id()));
    let written = fs::File::create(&draft).and_then(|mut file| {
        file.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    });
    written
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
