//! How long a client may hold memory without sending or taking anything.

use std::time::{Duration, Instant};

/// How often a transfer that has paused is looked at.
pub const TICK: Duration = Duration::from_millis(250);
/// The limit while others wait for that memory.
pub const HURRIED: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Patience(pub Duration);

impl Patience {
    pub fn is_over(self, last_progress: Instant, others_wait: bool) -> bool {
        let waited = last_progress.elapsed();
        waited >= self.0 || others_wait && waited >= HURRIED
    }
}
