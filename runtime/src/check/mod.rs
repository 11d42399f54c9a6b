//! Holds a value to a [`Shape`], mends its lossless slips, and words what is wrong.

mod describe;
mod report;
mod scalar;
mod verdict;
mod walk;

use serde_json::Value;

pub use report::Problems;

use crate::schema::{Definitions, Shape};
use walk::{Mode, Walker};

/// Makes `value` fit `shape`, or adds to `problems` everything that stops it.
///
/// What can be mended is mended even then, so that `serde` can add its own problems.
pub fn conform(
    definitions: &Definitions,
    shape: &Shape,
    value: &mut Value,
    problems: &mut Problems,
) {
    let mut walker = Walker::new(definitions, Mode::Forgiving);
    let mut verdict = walker.check(shape, value);
    if verdict.slips > 0 {
        verdict.finding.mend(value);
        // Mending can make two items equal, or make an earlier variant of an enum match.
        if verdict.faults() == 0 {
            walker = Walker::new(definitions, Mode::Exact);
            verdict = walker.check(shape, value);
        }
    }
    problems.add_verdict(definitions, &verdict, value);
    if walker.would_stall_serde() {
        problems.withhold_from_serde();
    }
}

/// For a value that was held to some other shape: adds what `serde` would do wrong with it.
///
/// That is to stall and, unless `may_drop`, to drop a key.
pub fn screen(
    definitions: &Definitions,
    shape: &Shape,
    value: &Value,
    may_drop: bool,
    problems: &mut Problems,
) {
    let mut walker = Walker::new(definitions, Mode::Exact);
    let verdict = walker.check(shape, value);
    if verdict.lossy && !may_drop && problems.is_empty() {
        problems.add_verdict(definitions, &verdict, value);
    }
    if walker.would_stall_serde() {
        problems.withhold_from_serde();
    }
}

/// Adds to `problems` everything that makes `value` invalid as it stands.
pub fn validate(definitions: &Definitions, shape: &Shape, value: &Value, problems: &mut Problems) {
    let verdict = Walker::new(definitions, Mode::Valid).check(shape, value);
    problems.add_verdict(definitions, &verdict, value);
}
