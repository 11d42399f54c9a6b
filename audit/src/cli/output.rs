//! Writes reports to the terminal, a file or a pipe.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use toolguide_audit::escape;
use toolguide_audit::render::WARN;

/// The form of a report.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

/// The form of a report that can also be a page.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PageFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
}

/// The form of output that is not a report.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PlainFormat {
    #[default]
    Text,
    Json,
}

/// Prints `text`, with its styles only where they are wanted. A reader that has gone away is not
/// an error, so that `| head` leaves the exit code as it would have been.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    written(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

pub fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

/// Prints `value` as indented JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut out = EscapedJson(BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    let result = serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from);
    written(
        result
            .and_then(|()| writeln!(out))
            .and_then(|()| out.flush()),
    )
}

/// Escapes JSON as it is written, so that a large report is never in memory twice.
struct EscapedJson<W>(W);

impl<W: Write> Write for EscapedJson<W> {
    /// The serializer writes whole characters.
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.0
            .write_all(escape::json(&String::from_utf8_lossy(piece)).as_bytes())?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Prints a line for the person at the terminal, apart from the report.
pub fn note(line: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Prints a warning, apart from the report.
pub fn warn(message: &str) {
    note(&format!(
        "{WARN}warning:{WARN:#} {}",
        escape::terminal(message)
    ));
}

/// The columns that a text report may fill.
pub fn width() -> u16 {
    let asked = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
    asked.or_else(measured).unwrap_or(100).max(40)
}
