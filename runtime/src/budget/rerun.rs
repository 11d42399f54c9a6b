//! Tells Cargo when to run the build script again.
//!
//! By default Cargo does so when any file of the package changes. That misses a deleted
//! budget file and a changed variable, but naming those turns the default off. So the
//! package's files are named too, unless the script names its own inputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub fn if_changed(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

pub fn if_env_changed(variable: &str) {
    println!("cargo::rerun-if-env-changed={variable}");
}

/// Watches what Cargo would, if only `script` had told it what to watch.
pub fn as_by_default(package: &Path, script: &Path) {
    if !names_its_inputs(package, script) {
        let sources = sources(package, &ignored_by_git(package));
        sources.iter().for_each(|path| if_changed(path));
    }
}

/// Keeps a file that this run wrote from looking like a change that needs another run.
pub fn backdate(path: &Path) {
    // A failure costs one needless build, and no more.
    let _ = env::current_exe().and_then(|script| {
        let built = script.metadata()?.modified()?;
        let mut options = fs::File::options();
        let file = options.read(true).write(path.is_file()).open(path)?;
        file.set_modified(built)
    });
}

/// If a library names them for the script, the script only runs more often than it must.
fn names_its_inputs(package: &Path, script: &Path) -> bool {
    let mut places = package.ancestors().map(|root| root.join(script));
    let source = places.find_map(|path| fs::read_to_string(path).ok());
    let names = |line: &str| line.contains("rerun-if-") && !line.trim_start().starts_with("//");
    source.is_some_and(|source| source.lines().any(names))
}

/// The fewest paths that hold the sources under `folder`. Cargo watches a folder at any depth.
fn sources(folder: &Path, ignored: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut is_whole = true;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if ignored.contains(&path) || !path.exists() || path.is_dir() && holds_no_sources(&path) {
            is_whole = false;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let inside = sources(&path, ignored);
            is_whole &= inside == [path];
            paths.extend(inside);
        } else {
            paths.push(path);
        }
    }
    if is_whole {
        vec![folder.to_owned()]
    } else {
        paths
    }
}

/// Whether this is a hidden folder, a folder of build output, or another package.
fn holds_no_sources(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
        || name == "target"
        || env::var_os("OUT_DIR").is_some_and(|out| Path::new(&out).starts_with(folder))
        || ["CACHEDIR.TAG", "Cargo.toml"]
            .iter()
            .any(|sign| folder.join(sign).exists())
}

fn ignored_by_git(package: &Path) -> HashSet<PathBuf> {
    let output = Command::new("git")
        .args([
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])
        .current_dir(package)
        .output();
    let listed = output.map(|output| output.stdout).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let paths = listed.split_terminator('\0');
    paths.map(|path| package.join(path)).collect()
}
