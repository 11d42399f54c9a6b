//! Finds the packages that use rmcp, and reads their files.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Error;
use super::manifest::Manifest;
use super::names::is_inward;
use super::source::Source;

pub struct Project {
    pub root: PathBuf,
    pub manifests: Vec<Manifest>,
    pub sources: Vec<Source>,
}

impl Project {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let mut root = fs::canonicalize(path).map_err(Error::io("read", path))?;
        if root.ends_with("Cargo.toml") {
            root.pop();
        }
        let mut files = Vec::new();
        let entries = WalkDir::new(&root).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_foreign(entry)) {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(&root).to_owned();
                Error::Io("read", path, error.into())
            })?;
            files.push(entry.into_path());
        }
        files.retain(|file| file.is_file());

        let manifests = files.iter().filter(|file| file.ends_with("Cargo.toml"));
        let mut project = Self {
            manifests: Manifest::read_all(&root, manifests)?,
            sources: Vec::new(),
            root,
        };
        if project.manifests.iter().all(|it| it.rmcp.is_none()) {
            let renamed = project.manifests.iter().find_map(Manifest::renamed_rmcp);
            return Err(renamed.unwrap_or_else(|| Error::NoServer(path.into())));
        }
        for file in files {
            if file.extension().is_some_and(|it| it == "rs") {
                project.add_source(file)?;
            }
        }
        Ok(project)
    }

    fn add_source(&mut self, path: PathBuf) -> Result<(), Error> {
        let manifests = self.manifests.iter().enumerate();
        let around = manifests.filter_map(|(package, manifest)| {
            Some((package, path.strip_prefix(manifest.folder()).ok()?))
        });
        let Some((package, within)) = around.min_by_key(|(_, rest)| rest.iter().count()) else {
            return Ok(());
        };
        let is_test = (within.with_extension("").iter()).any(|it| it == "tests" || it == "benches");
        let may_be_data = !within.starts_with("src") && within.iter().count() > 2;
        if !self.is_part_of_a_server(package) {
            return Ok(());
        }
        // A link is read and written as the file that it names, and only once.
        let real = fs::canonicalize(&path).map_err(Error::io("read", &path))?;
        if self.sources.iter().any(|source| source.path == real) {
            return Ok(());
        }
        let text = fs::read_to_string(&real).map_err(Error::io("read", &path));
        let is_needed = !may_be_data || text.as_ref().is_ok_and(|text| text.contains("rmcp"));
        let text = match text {
            Err(error) if is_needed => return Err(error),
            Err(_) => return Ok(()),
            Ok(text) => text,
        };
        match Source::parse(real, text.clone(), package, is_test) {
            Ok(source) => self.sources.push(source),
            // What `include!` reads may be one expression.
            Err(_) if syn::parse_str::<syn::Expr>(&text).is_ok() => {}
            Err(error) if is_needed => return Err(error),
            // Such as a fixture that is broken on purpose.
            Err(_) => {}
        }
        Ok(())
    }

    pub fn is_part_of_a_server(&self, package: usize) -> bool {
        let mut users = self.manifests.iter().enumerate();
        users.any(|(user, manifest)| manifest.rmcp.is_some() && self.links(user, package))
    }

    /// Whether package `user` is `used`, or depends on it by way of any others.
    pub fn links(&self, user: usize, used: usize) -> bool {
        let mut linked = vec![user];
        let mut done = 0;
        while let Some(&package) = linked.get(done) {
            for (other, manifest) in self.manifests.iter().enumerate() {
                if !linked.contains(&other) && self.manifests[package].depends_on(manifest) {
                    linked.push(other);
                }
            }
            done += 1;
        }
        linked.contains(&used)
    }

    /// Ends a stage.
    pub fn apply(&mut self) -> Result<(), Error> {
        self.sources.iter_mut().try_for_each(Source::apply)
    }

    pub fn package_of(&self, source: &Source) -> impl Iterator<Item = &Source> {
        let package = source.package;
        self.sources.iter().filter(move |it| it.package == package)
    }

    /// The path that the first `count` words of `path` may have in rmcp.
    ///
    /// A glob is taken to give any name that the package does not define, so the answer is good
    /// only for comparing with a name that rmcp has.
    pub fn in_rmcp(&self, source: &Source, path: &syn::Path, count: usize) -> Option<Vec<String>> {
        let words = path.segments.iter().take(count);
        let mut words: Vec<_> = words.map(|it| it.ident.to_string()).collect();
        if let Some(import) = source.names.import(words.first()?) {
            words.splice(..1, import.path.iter().cloned());
        }
        let is_bare = words.len() == 1;
        let is_member = !is_bare && words[words.len() - 2].starts_with(char::is_uppercase);
        if is_member {
            return None;
        } else if words[0] == "rmcp" {
            return Some(words);
        } else if !is_bare && !is_inward(&words[0]) {
            return None;
        }
        let name = words.last()?;
        let package = || self.package_of(source).map(|other| &other.names);
        let by_glob = || Some(vec!["rmcp".into(), "*".into(), name.clone()]);
        if source.names.defined.contains(name) {
            None
        } else if is_bare && source.names.has_rmcp_glob() && !source.names.has_inward_glob() {
            by_glob()
        } else if is_bare && !source.names.has_inward_glob()
            || package().any(|names| names.defined.contains(name))
        {
            None
        } else {
            let mut imports = package().filter_map(|names| names.import(name));
            match imports.find(|import| import.is_from("rmcp")) {
                Some(import) => Some(import.path.clone()),
                None => by_glob().filter(|_| package().any(|names| names.has_rmcp_glob())),
            }
        }
    }

    /// The name that `path` may have in rmcp. See [`Self::in_rmcp`].
    pub fn rmcp_name(&self, source: &Source, path: &syn::Path) -> Option<String> {
        self.in_rmcp(source, path, path.segments.len())?.pop()
    }

    pub fn is_rmcp(&self, source: &Source, path: &syn::Path, name: &str) -> bool {
        self.rmcp_name(source, path).is_some_and(|it| it == name)
    }
}

/// Hidden files, build output and vendored crates.
fn is_foreign(entry: &DirEntry) -> bool {
    let (name, path) = (entry.file_name(), entry.path());
    let holds = |file| entry.file_type().is_dir() && path.join(file).exists();
    name.as_encoded_bytes().starts_with(b".")
        || name == "node_modules"
        || name == "target" && path.with_file_name("Cargo.toml").exists()
        || holds("CACHEDIR.TAG")
        || holds(".cargo-checksum.json")
}
