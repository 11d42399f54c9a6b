//! A load generator that costs far less than the servers, and checks every answer.

mod call;
pub mod http;
pub mod page;
mod process;
pub mod stdio;

use std::time::{Duration, Instant};

use anyhow::Result;

pub use call::{Call, Era};

/// Warms up, then returns calls a second. `load` sends calls until it is told to stop, waits for
/// their answers, and returns how many there were.
pub fn rate(duration: Duration, mut load: impl FnMut(Until) -> Result<u64>) -> Result<f64> {
    load(Until::Time(Instant::now() + duration / 5))?;
    let start = Instant::now();
    let calls = load(Until::Time(start + duration))?;
    Ok(calls as f64 / start.elapsed().as_secs_f64())
}

/// When a load stops sending. It always sends once.
#[derive(Clone, Copy)]
pub enum Until {
    Time(Instant),
    Calls(u64),
}

impl Until {
    /// How many more calls may be sent.
    fn left(self, sent: u64) -> u64 {
        match self {
            Self::Time(end) if sent == 0 || Instant::now() < end => u64::MAX,
            Self::Time(_) => 0,
            Self::Calls(calls) => calls - sent,
        }
    }
}
