//! The command line: one file a subcommand, and the exit codes that they share.

mod audit;
mod budget;
mod call;
mod diff;
mod docs;
mod input;
mod list;
mod migrate;
mod output;
mod progress;
mod source;
mod traps;
mod ui;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};
use toolguide_audit::escape;
use toolguide_audit::render::BAD;

/// Audit the tools of any MCP server, and see what a new version breaks.
#[derive(Parser)]
#[command(name = "toolguide", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(list::Args),
    Audit(audit::Args),
    Diff(diff::Args),
    Call(call::Args),
    Budget(budget::Args),
    Traps(traps::Args),
    Docs(docs::Args),
    Migrate(migrate::Args),
    Ui(ui::Args),
}

/// How a subcommand ended when its input was usable. An error exits with 2.
#[derive(Clone, Copy)]
pub enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Passed }
    }
}

const AFTER_HELP: &str = "\
A source is a manifest file, `-` for standard input, a Streamable HTTP URL, or `-- COMMAND` last
on the line:

  toolguide audit -- ./my-server
  toolguide list https://example.com/mcp > tools.json
  toolguide diff tools.json -- ./my-server

Exit codes: 0 fine, 1 a check failed, 2 unusable input or usage.";

/// A word too many is most often a server's command that lacks its `--`.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|mut error| {
        let says = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
        if error.kind() == ErrorKind::UnknownArgument
            && !says(ContextKind::InvalidArg).starts_with('-')
            && says(ContextKind::Usage).contains("[-- <COMMAND>")
        {
            let tip = "to start a server, put `--` before its command";
            error.insert(
                ContextKind::Suggested,
                ContextValue::StyledStrs(vec![tip.into()]),
            );
        }
        error.exit()
    })
}

pub fn main() -> ExitCode {
    let outcome = match parse().command {
        Command::List(args) => args.run(),
        Command::Audit(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Call(args) => args.run(),
        Command::Budget(args) => args.run(),
        Command::Traps(args) => args.run(),
        Command::Docs(args) => args.run(),
        Command::Migrate(args) => args.run(),
        Command::Ui(args) => args.run(),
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
