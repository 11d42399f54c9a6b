//! The two servers that search a manifest's tools, and how each is asked.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era};
use crate::contender::Contender;
use crate::generate::Form;
use crate::project::{self, Project};

const FASTMCP: &str = "fastmcp==4.2.12";

#[derive(Clone, Copy)]
pub enum Searcher {
    /// Its wrapped handler's text is `static`, as rmcp's macros make it, or `owned`, as a proxy's is.
    Toolguide(&'static str),
    FastMcp,
}

impl Searcher {
    pub const BOTH: [Self; 2] = [Self::Toolguide("static"), Self::FastMcp];

    pub fn start(self, manifest: &Path) -> Result<Client> {
        static PROGRAMS: [OnceLock<PathBuf>; 2] = [const { OnceLock::new() }; 2];
        let mut command;
        match self {
            Self::Toolguide(text) => {
                command = Command::new(once(&PROGRAMS[0], build)?);
                command.arg(manifest).arg(text);
            }
            Self::FastMcp => {
                command = Command::new(once(&PROGRAMS[1], install)?);
                let script = project::root().join("templates/fastmcp/on_demand.py");
                command.arg(script).arg(manifest);
                command.env("FASTMCP_CHECK_FOR_UPDATES", "off");
            }
        }
        Client::spawn(command, Channel::Pipes, Era::Session)
    }

    /// A search for the best five tools, whose answer must hold `expected`.
    pub fn search(self, query: &str, expected: &str) -> Call {
        let name = match self {
            Self::Toolguide(_) => "find_tools",
            Self::FastMcp => "search_tools",
        };
        Call::tool(Era::Session, name, json!({"query": query}), expected)
    }

    /// The tools that `query` finds, the best first.
    pub fn found(self, client: &mut Client, query: &str) -> Result<Vec<Value>> {
        client.once(&self.search(query, "content"))?;
        let result = client.result()?;
        let text = result["content"][0]["text"].as_str().unwrap_or("[]");
        let answer: Value = serde_json::from_str(text)?;
        let tools = answer.get("tools").unwrap_or(&answer).as_array();
        tools.cloned().context("the answer has no tools")
    }

    /// A call of `echo` through the runner.
    pub fn echo(self) -> Call {
        let runner = match self {
            Self::Toolguide(_) => "call_read_tool",
            Self::FastMcp => "call_tool",
        };
        let arguments = json!({"name": "echo", "arguments": {"text": "Hello, world"}});
        Call::text(Era::Session, runner, arguments, "Hello, world")
    }
}

fn once(cell: &OnceLock<PathBuf>, make: fn() -> Result<PathBuf>) -> Result<&PathBuf> {
    match cell.get() {
        Some(path) => Ok(path),
        None => make().map(|path| cell.get_or_init(|| path)),
    }
}

fn build() -> Result<PathBuf> {
    let project = Project::new(Contender::Toolguide, 0, Form::OnDemand)?;
    eprintln!("building {}", project.package);
    project::timed(&mut project.cargo(&["build", "--release"])?)?;
    Ok(project::folder("build")?
        .join("release")
        .join(project.package))
}

/// The Python of a virtual environment that has FastMCP.
fn install() -> Result<PathBuf> {
    let folder = project::folder("fastmcp")?;
    let python = folder.join("bin/python");
    eprintln!("installing {FASTMCP}");
    if !python.exists() {
        project::timed(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    project::timed(Command::new(&python).args(["-m", "pip", "install", FASTMCP]))?;
    Ok(python)
}
