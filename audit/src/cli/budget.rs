//! `toolguide budget`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;
use toolguide_audit::budget::{self, Difference, Error, Pinned};
use toolguide_audit::render::{counted, number};
use toolguide_audit::{escape, manifest};

use super::output::{self, Format};
use super::source::SourceArgs;
use super::{Outcome, input};

/// Check that a server serves exactly the sizes in a budget file, or write that file
///
/// Exits with 1 when a size differs.
#[derive(clap::Args)]
pub struct Args {
    /// The budget file, such as mcp-budget.txt
    file: PathBuf,
    /// Write the served sizes to the file, keeping its comments
    #[arg(long)]
    update: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let pinned = Pinned::read(&self.file, |bytes| manifest::read_text(bytes).ok())?;
        // Freeing a large manifest takes a second, and the process is about to end.
        let manifest = ManuallyDrop::new(self.source.load_tools()?);
        let sizes = budget::sizes(&manifest)?;
        let differences = match pinned.check(&sizes) {
            Ok(()) => Vec::new(),
            Err(Error::Differs(_, differences)) => differences,
            Err(Error::Malformed(_, faults)) if self.is_another_kind_of_file(faults.len())? => {
                bail!(
                    "{} is not a budget file, and was left alone; the budget file comes first, then the source",
                    self.file.display()
                )
            }
            Err(Error::Missing(_) | Error::Malformed(..)) if self.update => Vec::new(),
            Err(error @ (Error::Missing(_) | Error::Malformed(..))) => {
                bail!("{error}\nTo write it, add --update.")
            }
            Err(error) => return Err(error.into()),
        };
        let updated =
            self.update && pinned.update(&sizes, "toolguide budget --update FILE SOURCE")?;
        let failed = !self.update && !differences.is_empty();

        let file = self.file.display().to_string();
        let served = format!(
            "{}, {} bytes",
            counted(sizes.tools.len(), "tool"),
            number(sizes.total)
        );
        let verdict = match (failed, updated) {
            (true, _) => format!(
                "{file} has {}; to accept, add --update",
                counted(differences.len(), "difference")
            ),
            (_, true) => format!("{file} is updated: {served}"),
            _ => format!("{file} holds: {served}"),
        };
        let line = |found: &Difference| match found.line {
            Some(line) => format!("{file}:{line}: {found}"),
            None => format!("{file}: {found}"),
        };
        let lines = differences.iter().filter(|_| failed).map(line);
        match self.format {
            Format::Text => {
                let lines = lines
                    .chain([verdict])
                    .map(|line| format!("{}\n", escape::terminal(&line)));
                output::print(&lines.collect::<String>())?;
            }
            Format::Json => {
                let differences: Vec<_> = differences.iter().map(to_json).collect();
                output::print_json(
                    &json!({"holds": !failed, "updated": updated, "differences": differences}),
                )?;
            }
            Format::Markdown => {
                let items: String = lines
                    .map(|line| format!("- {}\n", escape::markdown(&line)))
                    .collect();
                output::print(&format!(
                    "## Tool budget\n\n{}.\n\n{items}",
                    escape::markdown(&verdict)
                ))?;
            }
        }
        Ok(Outcome::failed_if(failed))
    }

    /// Whether every line that says anything is a fault. An update would destroy such a file.
    fn is_another_kind_of_file(&self, faults: usize) -> Result<bool> {
        let text = input::file(&self.file)?;
        let lines = text.split(['\n', '\r']).map(str::trim);
        Ok(lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .count()
            <= faults)
    }
}

fn to_json(found: &Difference) -> serde_json::Value {
    json!({
        "key": found.key,
        "line": found.line,
        "pinned": found.pinned,
        "served": found.served,
        "replacement": found.replacement(),
        "message": found.to_string(),
    })
}
