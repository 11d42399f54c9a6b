//! Crates in a temporary folder, built by real Cargo into one shared target folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const BUILD_RS: &str = r#"
#[allow(dead_code)]
#[path = "src/tools.rs"]
mod tools;
fn main() -> toolguide::Result<()> {
    toolguide::server!().pin_budget("mcp-budget.txt")
}
"#;
pub const MAIN_RS: &str =
    "mod tools; fn main() -> toolguide::Result<()> { toolguide::server!().run() }";
pub const TOOLS_RS: &str = r#"use toolguide::mcp_tool;

#[mcp_tool(
    description = "Lists slow queries, slowest first. Queries under 500 ms are never listed. \
                   <<GUIDE>> Durations include time spent waiting for locks.",
    read_only
)]
async fn slow_queries(
    /// Database to read.
    database: String,
    /// Most rows to return. <<GUIDE>> Rows past the limit are counted in `omitted`.
    #[arg(default = 20, min = 1, max = 100)]
    limit: u32,
) -> Result<String, std::io::Error> {
    Ok(format!("{database}: {limit}"))
}
"#;

pub const ADDED: &str = "\n#[toolguide::mcp_tool(description = \"New.\")]\nfn added() {}\n";

pub const UPDATE: &[(&str, &str)] = &[("TOOLGUIDE_BUDGET", "update")];
pub const WARN: &[(&str, &str)] = &[("TOOLGUIDE_BUDGET", "warn")];

pub struct Scratch(TempDir);

pub struct Run {
    pub passed: bool,
    pub output: String,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
}

/// The line that depends on toolguide.
pub fn toolguide() -> String {
    format!(
        "toolguide = {{ path = {:?} }}",
        repository().join("runtime")
    )
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// The members `NAME-tools` in `tools/`, and `NAME-server` in `server/`, which pins them.
    pub fn workspace(name: &str) -> Self {
        let project = Self::new();
        project.write(
            "Cargo.toml",
            "[workspace]\nresolver = \"3\"\nmembers = [\"tools\", \"server\"]\n",
        );
        project.lock(".");
        project.package("tools", &format!("{name}-tools"), "");
        project.write(
            "tools/src/lib.rs",
            format!("{TOOLS_RS}pub fn server() -> toolguide::Server {{ toolguide::server!() }}"),
        );
        let tools = format!("{name}-tools = {{ path = \"../tools\" }}");
        project.package("server", &format!("{name}-server"), &tools);
        for (file, end) in [
            ("src/main.rs", "run()"),
            ("build.rs", "pin_budget(\"mcp-budget.txt\")"),
        ] {
            project.write(
                &format!("server/{file}"),
                format!("fn main() -> toolguide::Result<()> {{ {name}_tools::server().{end} }}"),
            );
        }
        project
    }

    pub fn append(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text);
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        assert!(text.contains(from), "{from:?} is not in:\n{text}");
        self.write(file, text.replacen(from, to, 1));
    }

    /// Writes a package that depends on toolguide and on `more`, in its build script too.
    pub fn package(&self, folder: &str, name: &str, more: &str) {
        let dependencies = format!("{}\n{more}", toolguide());
        self.write(
            &format!("{folder}/Cargo.toml"),
            format!(
                "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\
             [dependencies]\n{dependencies}\n[build-dependencies]\n{dependencies}\n"
            ),
        );
        self.lock(folder);
    }

    /// With the project's own versions, everything is downloaded already.
    pub fn lock(&self, folder: &str) {
        fs::copy(
            repository().join("Cargo.lock"),
            self.path(folder).join("Cargo.lock"),
        )
        .unwrap();
    }

    /// The server of the manual: one crate with a build script.
    pub fn server(&self, folder: &str, name: &str) {
        self.package(folder, name, "");
        for (file, text) in [
            ("build.rs", BUILD_RS),
            ("src/main.rs", MAIN_RS),
            ("src/tools.rs", TOOLS_RS),
        ] {
            self.write(&format!("{folder}/{file}"), text);
        }
    }

    pub fn cargo(&self, folder: &str, command: &str, variables: &[(&str, &str)]) -> Run {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["--offline", "--color=never"])
            .args(command.split(' '))
            .current_dir(self.path(folder))
            .env("CARGO_TARGET_DIR", target())
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0");
        Run::of(cargo, variables)
    }
}

pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch")
}

impl Run {
    /// Runs a program to its end, with no input.
    pub fn of(mut program: Command, variables: &[(&str, &str)]) -> Self {
        let program = program.env_remove("CI").env_remove("TOOLGUIDE_BUDGET");
        let output = program.envs(variables.iter().copied()).output().unwrap();
        Self {
            passed: output.status.success(),
            output: String::from_utf8([output.stderr, output.stdout].concat()).unwrap(),
        }
    }

    #[track_caller]
    pub fn passes(self) -> String {
        assert!(self.passed, "{}", self.output);
        self.output
    }

    #[track_caller]
    pub fn fails(self, parts: &[&str]) {
        let says = parts.iter().all(|part| self.output.contains(part));
        assert!(
            !self.passed && says,
            "expected {parts:?} in:\n{}",
            self.output
        );
    }
}
