//! The command line: one file a subcommand, and the exit codes that they share.

mod list;
mod output;
mod source;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use toolguide_audit::escape;
use toolguide_audit::render::BAD;

/// Audit the tools of any MCP server, and see what a new version breaks.
#[derive(Parser)]
#[command(name = "toolguide", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(list::Args),
}

/// How a subcommand ended when its input was usable. An error exits with 2.
#[derive(Clone, Copy)]
pub enum Outcome {
    Passed,
    #[allow(dead_code)]
    Failed,
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::List(args) => args.run(),
    };
    match outcome {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Err(error) => {
            let message = escape::terminal_lines(&format!("{error:#}"));
            output::note(&format!("{BAD}error:{BAD:#} {message}"));
            ExitCode::from(2)
        }
    }
}
