//! One `Cargo.toml`: what it depends on, and which rmcp that is.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item};

use super::edits::{line_of, with_endings_of};
use super::{Change, Error, Note};

/// A major and a minor version.
pub type Version = (u32, u32);

pub struct Manifest {
    path: PathBuf,
    original: String,
    pub document: DocumentMut,
    /// The rmcp that the package's code is written for, if it uses rmcp.
    pub rmcp: Option<Version>,
    /// The oldest Rust that it promises to build with.
    pub rust: Option<Version>,
    /// The index of the manifest whose `[workspace]` it is in, if that is part of the project.
    pub workspace: Option<usize>,
    /// Things to do by hand, each with a word that finds its line.
    pub notes: Vec<(String, String)>,
}

impl Manifest {
    fn read(path: &Path) -> Result<Self, Error> {
        let original = fs::read_to_string(path).map_err(Error::io("read", path))?;
        let document = original.parse().map_err(|error: toml_edit::TomlError| {
            let line = line_of(&original, error.span().map_or(0, |span| span.start));
            Error::Syntax(path.into(), line, error.message().into())
        })?;
        Ok(Self {
            path: path.into(),
            original,
            document,
            rmcp: None,
            rust: None,
            workspace: None,
            notes: Vec::new(),
        })
    }

    pub fn read_all<'a>(
        root: &Path,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Vec<Self>, Error> {
        let mut all = Vec::new();
        for path in paths {
            match Self::read(path) {
                Ok(manifest) => all.push(manifest),
                // Such as a template, which Cargo never reads.
                Err(_) if path.parent() != Some(root) && !may_name_rmcp(path) => {}
                Err(error) => return Err(error),
            }
        }
        for index in 0..all.len() {
            let outer = all[index].folder().ancestors();
            let mut outer = outer.filter_map(|it| Self::read(&it.join("Cargo.toml")).ok());
            let workspace = outer.find(|it| it.document.contains_key("workspace"));
            let workspace = workspace.as_ref();
            let inside = workspace.and_then(|it| all.iter().position(|own| own.path == it.path));
            let manifest = &mut all[index];
            manifest.workspace = inside;
            manifest.rust = manifest.rust_version(workspace);
            manifest.rmcp = manifest.rmcp_version(workspace);
            if let (Some(workspace), None) = (workspace, inside)
                && manifest.entry("rmcp").is_some_and(is_inherited)
                && manifest.is_old()
            {
                return Err(Error::Inherited(workspace.folder().into()));
            }
        }
        Ok(all)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether its code is written for an rmcp before 3.
    pub fn is_old(&self) -> bool {
        self.rmcp.is_some_and(|(major, _)| major < 3)
    }

    /// The keys that lead to each table of its own dependencies, the ordinary ones first.
    pub fn tables(&self) -> Vec<Vec<String>> {
        let targets = self.document.get("target").and_then(Item::as_table_like);
        let targets = targets.into_iter().flat_map(|targets| targets.iter());
        let mut prefixes = vec![vec![]];
        prefixes.extend(targets.map(|(target, _)| vec!["target", target]));
        let mut tables = Vec::new();
        for kind in ["dependencies", "dev-dependencies", "build-dependencies"] {
            for prefix in &prefixes {
                tables.push(
                    prefix
                        .iter()
                        .chain([&kind])
                        .map(|it| (*it).into())
                        .collect(),
                );
            }
        }
        tables
    }

    pub fn table(&self, keys: &[String]) -> Option<&Item> {
        (keys.iter()).try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Its first dependency of this name.
    pub fn entry(&self, name: &str) -> Option<&Item> {
        self.tables()
            .iter()
            .find_map(|keys| self.table(keys)?.get(name))
    }

    /// The error for an rmcp that goes by another name, which the code's paths would not show.
    pub fn renamed_rmcp(&self) -> Option<Error> {
        let shared = vec!["workspace".into(), "dependencies".into()];
        self.tables().iter().chain([&shared]).find_map(|keys| {
            let mut entries = self.table(keys)?.as_table_like()?.iter();
            let (name, _) =
                entries.find(|(_, it)| it.get("package").and_then(Item::as_str) == Some("rmcp"))?;
            Some(Error::Renamed(self.path.clone(), name.into()))
        })
    }

    fn rust_version(&self, workspace: Option<&Self>) -> Option<Version> {
        let mut entry = self.document.get("package")?.get("rust-version")?;
        if is_inherited(entry) {
            entry = workspace?
                .document
                .get("workspace")?
                .get("package")?
                .get("rust-version")?;
        }
        requirement(entry)
    }

    pub fn depends_on(&self, other: &Self) -> bool {
        other.name().is_some_and(|name| self.entry(name).is_some())
    }

    fn name(&self) -> Option<&str> {
        self.document.get("package")?.get("name")?.as_str()
    }

    fn rmcp_version(&self, workspace: Option<&Self>) -> Option<Version> {
        let mut entry = self.entry("rmcp")?;
        if is_inherited(entry) {
            entry = workspace?
                .document
                .get("workspace")?
                .get("dependencies")?
                .get("rmcp")?;
        }
        let asked = requirement(entry);
        let locked = workspace.unwrap_or(self).locked_rmcp();
        let fits = |locked: &Version| match asked {
            Some((0, minor)) => *locked == (0, minor),
            Some((major, _)) => locked.0 == major,
            None => true,
        };
        // Without a lock file, Cargo takes the newest release that fits.
        let newest = match asked {
            Some((0, minor)) => (0, minor),
            Some((major, _)) => (major, u32::MAX),
            None => (u32::MAX, 0),
        };
        Some(locked.into_iter().find(fits).unwrap_or(newest))
    }

    fn locked_rmcp(&self) -> Vec<Version> {
        let lock = fs::read_to_string(self.folder().join("Cargo.lock")).unwrap_or_default();
        let lock: DocumentMut = lock.parse().unwrap_or_default();
        let packages = lock.get("package").and_then(Item::as_array_of_tables);
        (packages.into_iter().flatten())
            .filter(|package| package.get("name").and_then(Item::as_str) == Some("rmcp"))
            .filter_map(|package| requirement(package.get("version")?))
            .collect()
    }

    pub fn finish(self, notes: &mut Vec<Note>) -> Change {
        let mark = if self.original.starts_with('\u{feff}') {
            "\u{feff}"
        } else {
            ""
        };
        let printed = self.document.to_string();
        let is_edited = self
            .original
            .parse()
            .is_ok_and(|old: DocumentMut| old.to_string() != printed);
        let new = match is_edited {
            true => with_endings_of(&self.original, &format!("{mark}{printed}")),
            false => self.original.clone(),
        };
        for (word, text) in self.notes {
            let line = |text: &str| line_of(text, text.find(&word).unwrap_or(0));
            notes.push(Note {
                path: self.path.clone(),
                old_line: line(&self.original),
                new_line: line(&new),
                tool: None,
                text,
            });
        }
        Change {
            path: self.path,
            old: self.original,
            new,
        }
    }
}

fn may_name_rmcp(path: &Path) -> bool {
    fs::read(path).map_or(true, |bytes| bytes.windows(4).any(|word| word == b"rmcp"))
}

pub fn is_inherited(entry: &Item) -> bool {
    entry.get("workspace").is_some()
}

/// The lowest version that a dependency's entry asks for.
pub fn requirement(entry: &Item) -> Option<Version> {
    let text = entry.as_str().or_else(|| entry.get("version")?.as_str())?;
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    let mut numbers = numbers.filter_map(|number| number.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
