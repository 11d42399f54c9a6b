//! `toolguide docs`.

use std::fs;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toolguide_audit::docs::{self, Detail, END, START, TITLE};
use toolguide_audit::escape::{shorten, terminal};

use super::source::SourceArgs;
use super::{Outcome, input, output};

/// Print a Markdown reference of the tools, their count and their guides
///
/// In a file that has other text, such as a README, the reference goes between the lines
/// `<!-- toolguide:start -->` and `<!-- toolguide:end -->`.
#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 if the reference in this file is out of date
    #[arg(long, value_name = "FILE", conflicts_with = "update")]
    check: Option<PathBuf>,
    /// Write the reference to this file
    #[arg(long, value_name = "FILE")]
    update: Option<PathBuf>,
    /// Only the count, and a table of names and first sentences
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (manifest, detail) = match self.summary {
            true => (self.source.load_tools()?, Detail::Summary),
            false => (self.source.load()?, Detail::Full),
        };
        // Freeing a large manifest takes a second, and the process is about to end.
        let reference = docs::reference(&ManuallyDrop::new(manifest), detail)?;
        let (message, failed) = match (&self.check, &self.update) {
            (Some(path), _) => check(path, &reference)?,
            (_, Some(path)) => (update(path, &reference)?, false),
            _ => (reference, false),
        };
        output::print(&message)?;
        Ok(Outcome::failed_if(failed))
    }
}

fn no_place(name: &str) -> String {
    format!(
        "{name} has no tool reference; put the lines {START} and {END} where it belongs, and run with --update"
    )
}

/// What to say, and whether the check failed.
fn check(path: &Path, reference: &str) -> Result<(String, bool)> {
    let (file, name) = (input::file(path)?, path.display().to_string());
    let Some(place) = docs::place(&file) else {
        return Ok((format!("{}\n", no_place(&terminal(&name))), true));
    };
    let first_line = file[..place.start].lines().count() + 1;
    let is_full = |text: &str| text.lines().any(|line| line.trim_end() == TITLE);
    let found = &file[place];
    let hint = match (is_full(found), is_full(reference)) {
        (false, true) if !found.trim().is_empty() => ". It looks like a summary: add --summary",
        (true, false) => ". It is a full reference: leave out --summary",
        _ => "",
    };
    let message = match first_difference(found, reference) {
        None => return Ok((format!("{} is up to date\n", terminal(&name)), false)),
        Some((index, found, wanted)) => format!(
            "{}:{}: the tool reference is out of date; to rewrite it, use --update{hint}\n  has:    {}\n  wanted: {}\n",
            terminal(&name),
            first_line + index,
            terminal(&shorten(found, 200)),
            terminal(&shorten(wanted, 200)),
        ),
    };
    Ok((message, true))
}

/// The first line that differs, with its index in `found`. Editors change line ends and blank lines.
fn first_difference<'a>(found: &'a str, wanted: &'a str) -> Option<(usize, &'a str, &'a str)> {
    let said = |text: &'a str| {
        text.lines()
            .map(str::trim_end)
            .enumerate()
            .filter(|(_, line)| !line.is_empty())
    };
    let end = (found.lines().count(), "(nothing more)");
    let (mut found, mut wanted) = (said(found), said(wanted));
    loop {
        match (found.next(), wanted.next()) {
            (None, None) => return None,
            (Some((_, has)), Some((_, wants))) if has == wants => {}
            (has, wants) => {
                return Some((
                    has.unwrap_or(end).0,
                    has.unwrap_or(end).1,
                    wants.unwrap_or(end).1,
                ));
            }
        }
    }
}

fn update(path: &Path, reference: &str) -> Result<String> {
    let name = terminal(&path.display().to_string()).into_owned();
    let mut file = if path.exists() {
        input::file(path)?
    } else {
        String::new()
    };
    let place = docs::place(&file).with_context(|| no_place(&name))?;
    if first_difference(&file[place.clone()], reference).is_none() {
        return Ok(format!("{name} is up to date\n"));
    }
    let newline = if file.contains("\r\n") { "\r\n" } else { "\n" };
    // A table runs on into whatever follows it without a blank line.
    let gap = if place.end < file.len() { "\n" } else { "" };
    file.replace_range(place, &format!("{reference}{gap}").replace('\n', newline));
    replace(path, &file).with_context(|| format!("cannot write {name}"))?;
    Ok(format!("{name} is updated\n"))
}

/// Writes beside the file and renames, so that a failure cannot cost the text around the reference.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let Ok(path) = fs::canonicalize(path) else {
        return fs::write(path, text);
    };
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(text.as_bytes())?;
    draft
        .as_file()
        .set_permissions(fs::metadata(&path)?.permissions())?;
    draft.persist(&path)?;
    Ok(())
}
