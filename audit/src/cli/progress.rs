//! Shows long work on a terminal. Work that ends quickly shows nothing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget};
use toolguide_audit::render::number;
use toolguide_audit::{Progress, no_progress};

const TICK: Duration = Duration::from_millis(100);
const TICKS_BEFORE_SHOWING: usize = 3;

/// Runs `work`, showing what it reports, and clears the line afterwards.
pub fn show<T>(work: impl FnOnce(Progress) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&no_progress);
    }
    let spinner = &ProgressBar::new_spinner();
    spinner.set_draw_target(ProgressDrawTarget::hidden());
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            for tick in
                (1..).take_while(|_| done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout))
            {
                if tick == TICKS_BEFORE_SHOWING {
                    spinner.set_draw_target(ProgressDrawTarget::stderr());
                }
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        let _working = working;
        work(&|stage, done, total| {
            spinner.set_message(match total {
                Some(total) => format!("{stage}: {} of {}", number(done), number(total)),
                None if done > 0 => format!("{stage}: {}", number(done)),
                None => stage.to_owned(),
            });
        })
    })
}
