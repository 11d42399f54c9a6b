//! Holds a value to a [`Shape`], mends its slips, and words what is wrong.
//!
//! | Word | Meaning |
//! |---|---|
//! | fits, exact | The value is valid as it stands, and the shape knows its every key. |
//! | slip | A wrong type whose meaning is certain, such as `"5"` for an integer. |
//! | mend | To replace a slip with what was meant. |
//! | problem, fault | Anything else that is wrong. It stops the call. |
//! | verdict | The counts of slips and faults for one value and one shape. |
//! | finding | Where those slips and faults are. |
//! | trial | A check whose verdict may be thrown away, as for each variant of a union. |
//! | readable | `serde` would take the value although it does not fit: it sees no bounds. |
//! | survey | A walk that pairs each part of a value with the shape that it was meant for. |

mod address;
mod describe;
mod json_text;
mod report;
mod scalar;
mod stream;
mod survey;
mod union;
mod verdict;
mod walk;

use std::borrow::Cow;

use serde_json::Value;

pub use address::{Address, edit};
pub use describe::expected;
pub use report::Problems;
pub use stream::text_fits;
pub use survey::{Fit, Part, Survey, complete};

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
    let mut owned = Cow::Owned(value.take());
    let modes = [Mode::Forgiving, Mode::Exact];
    mend_and_judge(definitions, shape, &mut owned, modes, problems);
    *value = owned.into_owned();
}

/// [`conform`] for a `lenient` tool, whose `serde` may take more than its shape says.
///
/// `value` is copied only if it has slips.
pub fn conform_leniently(
    definitions: &Definitions,
    shape: &Shape,
    value: &mut Cow<Value>,
    problems: &mut Problems,
) {
    mend_and_judge(definitions, shape, value, [Mode::Lenient; 2], problems);
}

fn mend_and_judge(
    definitions: &Definitions,
    shape: &Shape,
    value: &mut Cow<Value>,
    [before, after]: [Mode; 2],
    problems: &mut Problems,
) {
    let mut walker = Walker::new(definitions, before);
    let mut verdict = walker.check(shape, value);
    if verdict.slips > 0 {
        verdict.finding.mend(value.to_mut());
        // Mending can make two items equal, or make an earlier variant of an enum match.
        if verdict.faults() == 0 {
            walker = Walker::new(definitions, after);
            verdict = walker.check(shape, value);
        }
    }
    problems.add_verdict(definitions, &verdict, value);
    if walker.would_stall_serde() {
        problems.withhold_from_serde();
    }
}

/// For a value that was held to some other shape: refuses it if `serde`, which reads it
/// as `shape`, would drop a key or stall.
pub fn screen(definitions: &Definitions, shape: &Shape, value: &Value, problems: &mut Problems) {
    let mut walker = Walker::new(definitions, Mode::Exact);
    let verdict = walker.check(shape, value);
    if verdict.drops_keys && problems.is_empty() {
        problems.add_verdict(definitions, &verdict, value);
    }
    if walker.would_stall_serde() {
        problems.withhold_from_serde();
    }
}

/// Whether `serde` would take exponential time to read `value` as `shape`.
pub fn would_stall(definitions: &Definitions, shape: &Shape, value: &Value) -> bool {
    let mut walker = Walker::new(definitions, Mode::Exact);
    walker.check(shape, value);
    walker.would_stall_serde()
}

/// Adds to `problems` everything that makes a result invalid.
///
/// A `null` is removed where the schema leaves a `None` out. Returns whether one was.
pub fn validate(
    definitions: &Definitions,
    shape: &Shape,
    value: &mut Value,
    problems: &mut Problems,
) -> bool {
    let verdict = Walker::new(definitions, Mode::Valid).check(shape, value);
    problems.add_verdict(definitions, &verdict, value);
    verdict.finding.mend(value);
    verdict.slips > 0
}
