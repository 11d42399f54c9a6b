//! Rates, from two readings of a counter.

use std::thread;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;

toolguide::topic! {
    pub const SAMPLING = {
        name: "sampling",
        summary: "How rates are measured, and what one sample proves.",
        guide: "A rate is the difference between two readings that are `window_ms` apart, so the \
                call takes that long. It is the mean over the window: a short burst is flattened, \
                and one just before or after is missed. Nothing is kept between calls, so no tool \
                can say what happened earlier. Before calling something idle or saturated, take \
                several samples or one of a few seconds. Each call has its own window, so the \
                figures of two calls need not add up.",
    };
}

#[derive(Deserialize, JsonSchema)]
pub struct Window {
    /// How long to sample. <<GUIDE>> Linux counts CPU time in steps of 10 ms, so a window of
    /// 500 ms resolves 2% of a core.
    #[serde(default = "half_a_second")]
    #[schemars(range(min = 250, max = 10_000))]
    window_ms: u64,
}

fn half_a_second() -> u64 {
    500
}

/// How long a window really lasted, which on a busy machine is longer than was asked.
#[derive(Clone, Copy)]
pub struct Elapsed(Duration);

impl Window {
    /// Tools that wait are plain `fn`s, so this stalls no other call.
    pub fn wait(&self, second_reading: impl FnOnce()) -> Elapsed {
        let start = Instant::now();
        thread::sleep(Duration::from_millis(self.window_ms));
        second_reading();
        Elapsed(start.elapsed())
    }
}

impl Elapsed {
    pub fn per_second(self, count: u64) -> u64 {
        (count as f64 / self.0.as_secs_f64()).ceil() as u64
    }

    pub fn percent(self, part: Duration) -> f64 {
        crate::tenths(100.0 * part.div_duration_f64(self.0))
    }
}
