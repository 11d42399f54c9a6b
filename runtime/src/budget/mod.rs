//! Pins what the catalog serves to a budget file.

mod builder;

use std::panic::Location;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rmcp::model;
use serde_json::Value;
use toolguide_rules::budget::{ParamSizes, Pinned, Sizes, ToolSizes};

use crate::server::block_on;
use crate::tool::descriptor::Tool;
use crate::{Error, Handler, Result, Server, json};
use builder::{Builder, in_build_script, warn};

impl Server {
    /// From `build.rs`, fails the build unless `tools/list` matches the budget file at `path`.
    ///
    /// The path is relative to the package. A missing file is generated, except
    /// where `CI` is set, and `TOOLGUIDE_BUDGET=update` rewrites it. Someone who
    /// only installs or depends on the package is never failed, and nothing is
    /// written for them.
    ///
    /// # Errors
    ///
    /// If a pin differs, the file is malformed, or the tools cannot be served as declared.
    #[track_caller]
    pub fn pin_budget(self, path: impl AsRef<Path>) -> Result<()> {
        self.pin(path.as_ref(), Location::caller())
    }

    /// From a test, does what [`pin_budget`](Self::pin_budget) does from `build.rs`.
    ///
    /// # Panics
    ///
    /// Where `pin_budget` returns an error.
    #[track_caller]
    pub fn assert_budget(self, path: impl AsRef<Path>) {
        if let Err(error) = self.enforce(path.as_ref()) {
            panic!("{error}");
        }
    }

    fn pin(self, path: &Path, caller: &Location) -> Result<()> {
        if !in_build_script() {
            return self.enforce(path).map(drop);
        }
        // No variable is watched. A failed script runs again anyway, and an update
        // does nothing to a file that holds.
        println!("cargo::rerun-if-changed={}", path.display());
        match Builder::detect(self.primary_build, caller) {
            Builder::Author => {
                println!("cargo::rustc-env=TOOLGUIDE_PINNED_TOOLS={}", linked_tools());
                if self.enforce(path)? {
                    backdate(&locate(path));
                }
            }
            builder @ (Builder::Neighbour | Builder::Installer) => {
                let checked = self.measure(|sizes| read(path)?.check(sizes).map_err(Error::Budget));
                if let Err(error) = checked {
                    warn(&error.to_string());
                    builder.leave_to_the_author();
                }
            }
            Builder::Skipped(reason) => warn(&format!("the budget is not checked: {reason}")),
            Builder::User => {}
        }
        Ok(())
    }

    /// Checks or updates the file, and tells whether it was written.
    fn enforce(self, path: &Path) -> Result<bool> {
        let update = match env::var_os("TOOLGUIDE_BUDGET").unwrap_or_default() {
            value if value == "update" || value.is_empty() => !value.is_empty(),
            value => {
                return Err(Error::Setting(format!(
                    "TOOLGUIDE_BUDGET is {value:?}; set it to `update`, or unset it"
                )));
            }
        };
        let in_ci = env::var_os("CI")
            .is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off));
        self.measure(|sizes| {
            let pinned = read(path)?;
            match update || !pinned.exists() && !in_ci {
                true => pinned.update(sizes, update_command()),
                false => pinned.check(sizes).map(|()| false),
            }
            .map_err(Error::Budget)
        })
    }

    /// Measures every tool that any caller could be served.
    fn measure<T>(self, with: impl FnOnce(&Sizes) -> Result<T>) -> Result<T> {
        let (Handler(shared), wrapped) = block_on(self.build())??;
        let entries = shared.catalog.with_wrapped(wrapped?, &mut Vec::new());
        let tools: Vec<_> = entries.iter().map(|entry| &entry.info.definition).collect();
        let locations: Vec<_> = entries.iter().map(|entry| entry.location()).collect();
        with(&Sizes {
            total: r#"{"tools":}"#.len() + json::size(&tools),
            instructions: &shared.info().instructions.unwrap_or_default(),
            tools: tools
                .iter()
                .zip(&locations)
                .map(|(tool, at)| tool_sizes(tool, at))
                .collect(),
        })
    }
}

fn linked_tools() -> usize {
    inventory::iter::<Tool>().count()
}

/// A build script is a program of its own, and can lack a module that the server has.
pub fn warn_of_unpinned_tools(seen_by_script: Option<usize>) {
    if let Some(seen) = seen_by_script.filter(|&seen| seen < linked_tools()) {
        eprintln!(
            "toolguide: build.rs sees only {seen} of this program's {} tools, so the others have \
             no pins; give it their modules too",
            linked_tools(),
        );
    }
}

/// The command that accepts a change, from wherever the budget is being checked.
pub fn update_command() -> &'static str {
    match in_build_script() {
        true => "TOOLGUIDE_BUDGET=update cargo build",
        false => "TOOLGUIDE_BUDGET=update cargo test",
    }
}

fn tool_sizes<'a>(tool: &'a model::Tool, location: &'a str) -> ToolSizes<'a> {
    let params = tool
        .input_schema
        .get("properties")
        .and_then(Value::as_object);
    let params = params
        .into_iter()
        .flatten()
        .map(|(name, schema)| ParamSizes {
            name,
            description: schema["description"].as_str(),
            members: schema.as_object().map_or(0, |members| members.len()),
        });
    ToolSizes {
        name: &tool.name,
        description: tool.description.as_deref().unwrap_or_default(),
        params: params.collect(),
        schema_bytes: json::size(&tool.input_schema)
            + tool.output_schema.as_ref().map_or(0, json::size),
        location: Some(location),
    }
}

/// Cargo runs scripts and tests in the package's folder, where the short path reads better.
fn locate(path: &Path) -> PathBuf {
    match env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) {
        Some(package) if env::current_dir().is_ok_and(|current| current != package) => {
            package.join(path)
        }
        _ => path.to_owned(),
    }
}

fn read(path: &Path) -> Result<Pinned> {
    Pinned::read(&locate(path), |bytes| {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        (!malformed).then(|| text.into_owned())
    })
    .map_err(Error::Budget)
}

/// Cargo would take a file that is newer than this run for a change, and build once more.
fn backdate(path: &Path) {
    let _ = env::current_exe()
        .and_then(|script| script.metadata()?.modified())
        .and_then(|built| {
            fs::File::options()
                .write(true)
                .open(path)?
                .set_modified(built)
        });
}
