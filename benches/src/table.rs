//! Markdown tables, printed a row at a time, and the interleaved runs that fill them.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::options::Options;

const DEFAULT_RUNS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(30);

static ANY_ROW: AtomicBool = AtomicBool::new(false);
static ANY_FAILED: AtomicBool = AtomicBool::new(false);

pub struct Table<'a> {
    pub options: &'a Options,
    /// Taken by the first row, so that a table with no chosen row is not printed.
    heading: Option<String>,
}

impl<'a> Table<'a> {
    pub fn new(options: &'a Options, title: &str, note: &str, columns: &[&str]) -> Self {
        let (rule, columns) = ("---:|".repeat(columns.len()), columns.join(" | "));
        let heading = format!("\n## {title}\n\n{note}\n\n| | {columns} |\n|---|{rule}");
        Self {
            options,
            heading: Some(heading),
        }
    }

    /// Measures and prints a row, if it is chosen. A failure does not stop the other rows.
    pub fn row(&mut self, label: &str, cells: impl FnOnce() -> Result<Vec<String>>) {
        if !self.options.only.iter().all(|text| label.contains(text)) {
            return;
        }
        ANY_ROW.store(true, Relaxed);
        let cells = cells().unwrap_or_else(|error| {
            eprintln!("{label}: {error:#}");
            ANY_FAILED.store(true, Relaxed);
            vec!["**failed**".into()]
        });
        if let Some(heading) = self.heading.take() {
            println!("{heading}");
        }
        println!("| {label} | {} |", cells.join(" | "));
    }
}

pub fn outcome() -> Result<ExitCode> {
    ensure!(ANY_ROW.load(Relaxed), "no row's label matches `--only`");
    Ok(u8::from(ANY_FAILED.load(Relaxed)).into())
}

/// Samples each subject in turn, round after round. Returns their medians and the count of rounds.
pub fn interleave<T>(
    options: &Options,
    subjects: &[T],
    mut sample: impl FnMut(&T) -> Result<f64>,
) -> Result<(Vec<f64>, usize)> {
    let mut samples = vec![Vec::new(); subjects.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while match options.runs {
        Some(runs) => rounds < runs,
        None => rounds < DEFAULT_RUNS && start.elapsed() < PATIENCE,
    } {
        // Nobody always goes first.
        for turn in 0..subjects.len() {
            let index = (turn + rounds) % subjects.len();
            samples[index].push(sample(&subjects[index])?);
        }
        rounds += 1;
    }
    Ok((samples.into_iter().map(median).collect(), rounds))
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    (samples[(samples.len() - 1) / 2] + samples[samples.len() / 2]) / 2.0
}

pub fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}

/// At least three significant digits, with thousands set apart.
pub fn number(value: f64) -> String {
    if value < 100.0 {
        let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
        return format!("{value:.decimals$}");
    }
    let mut text = format!("{value:.0}");
    for at in (1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}
