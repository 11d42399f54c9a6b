//! Generated crates under `target/servers`, and Cargo runs on them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::contender::Contender;
use crate::generate::{self, Form};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder of `target`, made if it is missing.
pub fn folder(name: &str) -> Result<PathBuf> {
    let path = root().join("target").join(name);
    fs::create_dir_all(&path)?;
    Ok(path)
}

pub struct Project {
    pub package: String,
    pub path: PathBuf,
    framework: Contender,
    size: usize,
    form: Form,
}

impl Project {
    pub fn new(contender: Contender, size: usize, form: Form) -> Result<Self> {
        let framework = contender.framework();
        let package = match form {
            Form::Served => format!("{framework}-{size}"),
            Form::Edited => format!("{framework}-{size}-edited"),
            Form::Budgeted => format!("{framework}-{size}-budgeted"),
            Form::OnDemand => format!("{framework}-on-demand"),
        };
        let project = Self {
            path: folder("servers")?.join(&package),
            package,
            framework,
            size,
            form,
        };
        project.write(0)?;
        Ok(project)
    }

    /// Leaves an unchanged file alone, so that Cargo reuses its build.
    pub fn write(&self, revision: u128) -> Result<()> {
        let files = generate::files(
            &self.package,
            self.framework,
            self.size,
            self.form,
            revision,
        )?;
        fs::create_dir_all(self.path.join("src/tools"))?;
        for (path, text) in files {
            let path = self.path.join(path);
            if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
                fs::write(path, text)?;
            }
        }
        Ok(())
    }

    /// Cargo, building in `target/build`. The crates share only what they would build identically.
    pub fn cargo(&self, arguments: &[&str]) -> Result<Command> {
        Ok(cargo(&self.path, &folder("build")?, arguments))
    }
}

pub fn cargo(package: &Path, target: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(package);
    command.env("CARGO_TARGET_DIR", target);
    command
}

/// Runs a command to success, and returns the seconds that it took.
pub fn timed(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    let seconds = start.elapsed().as_secs_f64();
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{stderr}");
    Ok(seconds)
}

/// A release build of a server, and the argument that picks its I/O.
pub struct Binary {
    pub path: PathBuf,
    pub io: &'static str,
}

/// Brings a contender's server up to date, once in a process.
pub fn server(contender: Contender, size: usize) -> Result<Binary> {
    static FRESH: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let project = Project::new(contender, size, Form::Served)?;
    let mut fresh = FRESH.lock().expect("only one thread builds");
    if !fresh.contains(&project.package) {
        eprintln!("building {}", project.package);
        timed(&mut project.cargo(&["build", "--release", "--features", "transports"])?)?;
        fresh.push(project.package.clone());
    }
    Ok(Binary {
        path: folder("build")?.join("release").join(project.package),
        io: if contender.is_opt_in() {
            "opt-in"
        } else {
            "stdio"
        },
    })
}
