//! Where a converted server gets toolguide from.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use toml_edit::{DocumentMut, InlineTable};

use super::Error;

/// The source of the `toolguide` crate, which is on no registry.
#[derive(Clone, Debug)]
pub struct Dependency(Origin);

#[derive(Clone, Debug)]
enum Origin {
    Path { folder: PathBuf, is_relative: bool },
    Git { url: String, rev: Option<String> },
}

impl Dependency {
    /// A checkout of toolguide, or its `runtime` folder. A relative path is written as one.
    ///
    /// # Errors
    ///
    /// If the crate is not there.
    pub fn path(checkout: &Path) -> Result<Self, Error> {
        let folders = [checkout.join("runtime"), checkout.into()].into_iter();
        let mut folders = folders.filter_map(|folder| fs::canonicalize(folder).ok());
        let folder = folders.find(|folder| holds_toolguide(folder) == Some(true));
        Ok(Self(Origin::Path {
            folder: folder.ok_or_else(|| Error::NotToolguide(checkout.into()))?,
            is_relative: checkout.is_relative(),
        }))
    }

    /// A git repository, at `rev` or at the head of its default branch.
    pub fn git(url: String, rev: Option<String>) -> Self {
        Self(Origin::Git { url, rev })
    }

    /// The checkout that this library was built from, if it is still there.
    pub fn own_checkout() -> Option<Self> {
        Self::path(Path::new(env!("CARGO_MANIFEST_DIR")).parent()?).ok()
    }

    /// The entry for a manifest in the folder `user`.
    pub(super) fn entry(&self, user: &Path) -> InlineTable {
        let mut entry = InlineTable::new();
        match &self.0 {
            Origin::Path {
                folder,
                is_relative,
            } => {
                let relative = pathdiff::diff_paths(folder, user).filter(|_| *is_relative);
                let path = relative.as_ref().unwrap_or(folder);
                entry.insert("path", path.display().to_string().into());
            }
            Origin::Git { url, rev } => {
                entry.insert("git", url.into());
                entry.extend(rev.iter().map(|rev| ("rev", rev)));
            }
        }
        entry
    }
}

fn holds_toolguide(folder: &Path) -> Option<bool> {
    let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    let manifest: DocumentMut = text.parse().ok()?;
    Some(manifest.get("package")?.get("name")?.as_str()? == "toolguide")
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Origin::Path { folder, .. } => folder.display().fmt(f),
            Origin::Git { url, .. } => url.fmt(f),
        }
    }
}
