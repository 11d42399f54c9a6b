//! Adds toolguide to the manifests, and moves rmcp and schemars to the versions that it uses.

use toml_edit::{InlineTable, Item, TableLike, Value};

use super::manifest::{Manifest, is_inherited, requirement};
use super::project::Project;
use super::{Dependency, Error};

const RUST: &str = env!("CARGO_PKG_RUST_VERSION");

/// The features of rmcp that are gone, and what takes the place of each.
const RMCP_FEATURES: [(&str, Option<&str>); 6] = [
    ("transport-sse-server", None),
    ("transport-sse", None),
    ("transport-sse-client", None),
    ("transport-sse-client-reqwest", None),
    ("axum", None),
    ("default-json-schema", Some("schemars")),
];

/// The same for schemars 0.8.
const SCHEMARS_FEATURES: [(&str, Option<&str>); 13] = [
    ("bytes", Some("bytes1")),
    ("chrono", Some("chrono04")),
    ("either", Some("either1")),
    ("indexmap", Some("indexmap2")),
    ("rust_decimal", Some("rust_decimal1")),
    ("semver", Some("semver1")),
    ("smallvec", Some("smallvec1")),
    ("smol_str", Some("smol_str02")),
    ("url", Some("url2")),
    ("uuid", Some("uuid1")),
    ("uuid08", Some("uuid1")),
    ("derive_json_schema", None),
    ("impl_json_schema", None),
];

/// Edits the manifests, and gives `dependency` back if it was added to one.
pub fn edit(
    project: &mut Project,
    dependency: Option<Dependency>,
) -> Result<Option<Dependency>, Error> {
    let mut added = None;
    for package in 0..project.manifests.len() {
        if !project.is_part_of_a_server(package) {
            continue;
        }
        let workspace = project.manifests[package].workspace;
        let shared = ["workspace".into(), "dependencies".into()];
        for keys in project.manifests[package].tables() {
            raise_versions(&mut project.manifests[package], &keys);
        }
        if let Some(workspace) = workspace {
            raise_versions(&mut project.manifests[workspace], &shared);
        }

        let manifest = &project.manifests[package];
        let mut sources = project.sources.iter().filter(|it| it.package == package);
        let is_named = sources.any(|it| it.text != it.original && it.text.contains("toolguide::"));
        if !is_named || manifest.entry("toolguide").is_some() {
            continue;
        }
        let dependency = added.insert(dependency.clone().ok_or(Error::NoDependency)?);
        let mut entry = dependency.entry(manifest.folder());
        let inherits = manifest.entry("rmcp").is_some_and(is_inherited);
        if let Some(workspace) = workspace.filter(|_| inherits) {
            let workspace = &mut project.manifests[workspace];
            let for_all = dependency.entry(workspace.folder());
            add(workspace, &shared, for_all);
            entry = InlineTable::from_iter([("workspace", true)]);
        }
        let manifest = &mut project.manifests[package];
        add_beside_rmcp(manifest, entry);
        if manifest.rust.is_some() && manifest.rust < requirement(&toml_edit::value(RUST)) {
            let text = format!("toolguide needs Rust {RUST}; raise `rust-version`");
            manifest.notes.push(("rust-version".into(), text));
        }
    }
    Ok(added)
}

fn table<'a>(manifest: &'a mut Manifest, keys: &[String]) -> Option<&'a mut dyn TableLike> {
    let root: &mut dyn TableLike = manifest.document.as_table_mut();
    (keys.iter()).try_fold(root, |table, key| table.get_mut(key)?.as_table_like_mut())
}

fn raise_versions(manifest: &mut Manifest, keys: &[String]) {
    let Some(table) = table(manifest, keys) else {
        return;
    };
    let mut notes = Vec::new();
    for name in ["rmcp", "rmcp-macros"] {
        let Some(entry) = table.get_mut(name) else {
            continue;
        };
        rename_features(entry, &RMCP_FEATURES);
        if entry.get("path").is_some() {
            let text =
                "toolguide uses the registry's rmcp 3; use that too, or `[patch]` it with this one";
            notes.push((name.into(), text.into()));
        } else if !is_inherited(entry) && (entry.get("git").is_some() || !allows_rmcp(entry)) {
            let lost = match entry.get("git") {
                Some(_) => Some(
                    "came from git, and is now the registry's 3.17; if that was a fork, `[patch]` it in",
                ),
                None => is_pinned(entry).then_some(
                    "was pinned, and is now 3.17 or later, which toolguide needs; check why it was",
                ),
            };
            notes.extend(lost.map(|text| (name.into(), format!("{name} {text}"))));
            set_version(entry, "3.17");
        }
    }
    if let Some(entry) = table.get_mut("schemars") {
        rename_features(entry, &SCHEMARS_FEATURES);
        if requirement(entry).is_some_and(|(major, _)| major < 1) {
            set_version(entry, "1");
        }
    }
    for note in notes {
        if !manifest.notes.contains(&note) {
            manifest.notes.push(note);
        }
    }
}

/// Whether Cargo can choose one rmcp for this entry and for toolguide.
fn allows_rmcp(entry: &Item) -> bool {
    requirement(entry).is_some_and(|it| it >= (3, 17) || it.0 == 3 && !is_pinned(entry))
}

fn is_pinned(entry: &Item) -> bool {
    let text = entry.as_str().or_else(|| entry.get("version")?.as_str());
    text.is_some_and(|text| text.starts_with(['=', '~']))
}

fn set_version(entry: &mut Item, version: &str) {
    if let Some(table) = entry.as_table_like_mut() {
        let git = ["git", "branch", "rev", "tag"].map(|key| table.remove(key));
        match table.get_mut("version").and_then(Item::as_value_mut) {
            Some(old) => set(old, version),
            None => drop(table.insert("version", toml_edit::value(version))),
        }
        if git.iter().any(Option::is_some) {
            table.fmt();
        }
    } else if let Some(old) = entry.as_value_mut() {
        set(old, version);
    }
}

/// Changes a value, and keeps the comments around it.
fn set(value: &mut Value, text: &str) {
    let decor = value.decor().clone();
    *value = text.into();
    *value.decor_mut() = decor;
}

fn rename_features(entry: &mut Item, renames: &[(&str, Option<&str>)]) {
    let features = entry
        .as_table_like_mut()
        .and_then(|it| it.get_mut("features"));
    let Some(features) = features.and_then(Item::as_array_mut) else {
        return;
    };
    for (old, new) in renames {
        match new {
            None => features.retain(|feature| feature.as_str() != Some(old)),
            Some(new) => (features.iter_mut())
                .filter(|feature| feature.as_str() == Some(old))
                .for_each(|feature| set(feature, new)),
        }
    }
}

fn add(manifest: &mut Manifest, keys: &[String], entry: InlineTable) {
    if let Some(table) = table(manifest, keys).filter(|it| !it.contains_key("toolguide")) {
        table.insert("toolguide", toml_edit::value(entry));
    }
}

/// Adds toolguide in the table that has rmcp, and under the features that turn rmcp on.
fn add_beside_rmcp(manifest: &mut Manifest, mut entry: InlineTable) {
    let has_rmcp = |keys: &Vec<String>| {
        manifest
            .table(keys)
            .is_some_and(|it| it.get("rmcp").is_some())
    };
    let keys = manifest.tables().into_iter().find(has_rmcp);
    let optional = manifest
        .entry("rmcp")
        .and_then(|it| it.get("optional")?.as_bool());
    let features = table(manifest, &["features".into()]).filter(|_| optional == Some(true));
    for (_, feature) in features.into_iter().flat_map(|it| it.iter_mut()) {
        let enables = |it: &str| it == "dep:rmcp" || it == "rmcp" || it.starts_with("rmcp/");
        if let Some(feature) = feature.as_array_mut()
            && feature.iter().filter_map(Value::as_str).any(enables)
        {
            feature.push("dep:toolguide");
            entry.insert("optional", true.into());
        }
    }
    add(
        manifest,
        &keys.unwrap_or_else(|| vec!["dependencies".into()]),
        entry,
    );
}
