//! Servers that others wrote, which the benchmark is given as programs.

pub mod api;
pub mod task;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::client::Era;
use crate::client::stdio::{Channel, Client};
use crate::project;

/// The answer limit in bytes, unless a task has its own.
pub const LIMIT: usize = 32 * 1024;

/// One entry of the file that `--servers` names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    pub repository: String,
    pub commit: String,
    rmcp: Vec<String>,
    converted: Vec<String>,
    /// `{limit}` in a word stands for the answer limit.
    on_demand: Vec<String>,
    /// `{api}` in a value stands for the URL of the mock API.
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    pub tasks: Vec<Task>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub search: String,
    pub tool: String,
    pub arguments: Value,
    /// How many of the mock API's records the call asks for.
    pub records: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Rmcp,
    Converted,
    OnDemand,
    /// FastMCP in front of the rmcp program, so that its tools and answers are the same.
    FastMcp {
        has_limit: bool,
    },
}

impl Server {
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let read = || Ok::<_, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn start(&self, way: Way, limit: usize, api: &str, python: &Path) -> Result<Client> {
        let words = match way {
            Way::Converted => &self.converted,
            Way::OnDemand => &self.on_demand,
            Way::Rmcp | Way::FastMcp { .. } => &self.rmcp,
        };
        let (program, arguments) = words.split_first().context("a command is empty")?;
        let mut command = Command::new(program);
        if let Way::FastMcp { has_limit } = way {
            command = Command::new(python);
            command.arg(project::root().join("peers/fastmcp_proxy.py"));
            command
                .arg(if has_limit { limit } else { 0 }.to_string())
                .arg(program);
        }
        command.args(
            arguments
                .iter()
                .map(|word| word.replace("{limit}", &limit.to_string())),
        );
        command.env("NO_PROXY", "127.0.0.1");
        command.envs(
            self.env
                .iter()
                .map(|(name, value)| (name, value.replace("{api}", api))),
        );
        Client::spawn(command, Channel::Pipes, Era::Session)
    }
}
