//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};

use crate::contender::Contender;

/// Measures toolguide beside rmcp and tower-mcp, and prints Markdown tables.
///
/// A missed target is reported in its row. The exit code is 1 only if a row could not be measured.
#[derive(Parser)]
pub struct Options {
    /// What to measure [default: all]
    #[arg(default_values_t = Section::value_variants().to_vec(), value_enum, hide_default_value = true)]
    pub sections: Vec<Section>,
    /// Only the rows whose label holds this text; may be repeated, and then all must match
    #[arg(long, value_name = "TEXT")]
    pub only: Vec<String>,
    /// Tools in the generated servers; `workloads`, `command` and `soak` use the first
    #[arg(long, value_delimiter = ',', default_value = "160,1000", value_parser = positive)]
    pub sizes: Vec<usize>,
    /// Tools in the manifests that `command` reads
    #[arg(long, value_delimiter = ',', default_value = "117,1170,20000", value_parser = positive)]
    pub manifests: Vec<usize>,
    /// Saved lists of tools that `on-demand` also searches
    #[arg(long, value_delimiter = ',', value_name = "FILE")]
    pub catalogs: Vec<PathBuf>,
    /// Lines of `{"query": …, "tool": …}` for the first catalog, to measure recall
    #[arg(long, value_name = "FILE", requires = "catalogs")]
    pub queries: Option<PathBuf>,
    /// Who is measured [default: all]
    #[arg(long, value_delimiter = ',', default_values_t = Contender::value_variants().to_vec(), hide_default_value = true)]
    pub contenders: Vec<Contender>,
    /// Runs of each row [default: 5, or fewer once a row has taken 30 s]
    #[arg(long, value_parser = positive)]
    pub runs: Option<usize>,
    /// How long one run of calls lasts
    #[arg(long, default_value_t = 250)]
    millis: u64,
    /// Calls in the long run of `soak`
    #[arg(long, default_value_t = 1_000_000)]
    pub soak_calls: u64,
    /// Time this `toolguide` command, instead of building one
    #[arg(long, value_name = "PATH")]
    pub toolguide: Option<PathBuf>,
    /// The servers that `real` measures, as docs/performance.md describes them
    #[arg(long, value_name = "FILE")]
    pub servers: Option<PathBuf>,
    /// A Python that has FastMCP, for `real`
    #[arg(long, value_name = "PATH", default_value = "python3")]
    pub python: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Section {
    /// Tokens of the list and of its input schemas
    Tokens,
    /// Tokens of real servers, in the first request and over whole tasks
    Real,
    /// Calls a second, over stdio and HTTP
    Calls,
    /// Calls a second with an OAuth token, and with a fixed one
    Oauth,
    /// Start to first list, list latency and peak memory
    Startup,
    /// Calls other than `echo`, and the budget check
    Workloads,
    /// Search and runners, beside FastMCP, which it installs with `python3`
    OnDemand,
    /// The `toolguide` command
    Command,
    /// Answer limits: answers that fit, answers that are cut, and pages
    Answers,
    /// A long run, floods and an oversized message, under a memory cap
    Soak,
    /// Compile times
    Builds,
}

impl Options {
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.millis)
    }

    /// The chosen contenders, without the variants that differ only over stdio.
    pub fn frameworks(&self) -> Vec<Contender> {
        let all = self.contenders.iter().copied();
        all.filter(|contender| !contender.is_opt_in()).collect()
    }
}

fn positive(text: &str) -> Result<usize, std::num::ParseIntError> {
    text.parse().map(std::num::NonZeroUsize::get)
}
