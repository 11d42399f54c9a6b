//! The phases in which a server stops. Every way of serving goes through the same ones.
//!
//! A thread of its own keeps the time, since tools that block can starve the runtime's timers.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use tokio_util::sync::CancellationToken;

use super::{signals, warn};
use crate::{Error, Result};

/// Stops a server gracefully. [`Server::shutdown`](crate::Server::shutdown) makes one.
///
/// Calls in flight get time to end, and are then cancelled. Every request is answered, and a
/// write that is still running at the very end is named on stderr. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Shutdown(Arc<Inner>);

#[derive(Clone, Copy)]
pub enum Phase {
    /// Requests are still served, but subscriptions and idle streams end.
    Draining,
    /// Nothing more starts, and what runs is cancelled.
    Cancelling,
    /// What has not ended is answered with an error.
    GivingUp,
    Stopped,
}

/// How long a stop may take.
#[derive(Clone, Copy)]
pub struct Plan {
    /// Until calls are cancelled.
    pub patience: Duration,
    /// From then until they are given up.
    pub grace: Duration,
}

impl Plan {
    /// For a client that is gone, or about to be.
    pub const AT_ONCE: Self = Self {
        patience: Duration::ZERO,
        grace: Duration::from_secs(5),
    };

    /// `Duration::MAX` would overflow an `Instant`.
    fn bounded_patience(self) -> Duration {
        self.patience.min(Duration::from_secs(u32::MAX.into()))
    }

    pub fn after(patience: Duration) -> Self {
        Self {
            patience,
            grace: Duration::from_secs(1),
        }
    }
}

/// How long the last answers get to be written.
const FLUSH: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Inner {
    phases: [CancellationToken; 4],
    /// How many of them have begun. Every call reads this, and a token would take a lock.
    begun: AtomicU8,
    usual: OnceLock<Plan>,
    deadlines: Mutex<Option<Deadlines>>,
    /// Held for whatever is yet to be answered or written.
    busy: Arc<()>,
    /// Held for whatever still runs, even if it has been answered.
    working: Arc<()>,
    /// The tools of the writes that are running.
    writes: Mutex<BTreeMap<u64, String>>,
}

#[derive(Clone, Copy)]
struct Deadlines {
    /// When to cancel, and when to give up.
    at: [Instant; 2],
    /// How far the first can be put off for calls that come late.
    latest: Instant,
}

/// The server is not idle while one of these lives.
#[derive(Clone)]
pub struct Busy(#[expect(dead_code, reason = "it is counted")] Arc<()>);

/// A running call that must not stop halfway. It is logged if it is dropped before it has ended.
pub struct Write(Shutdown, Option<u64>);

impl Shutdown {
    /// Stops the server, and waits until it has stopped.
    pub async fn stop(&self) {
        self.begin(self.plan());
        self.reached(Phase::Stopped).await;
    }

    /// Whether the server has begun to stop, for a health check of your own.
    pub fn is_stopping(&self) -> bool {
        self.has_reached(Phase::Draining)
    }

    /// Has SIGTERM and Ctrl-C stop the server. The future ends when it begins to stop, which is
    /// what axum's `with_graceful_shutdown` takes.
    ///
    /// If a tool is still running 2 seconds after the server has stopped, the process exits.
    ///
    /// # Errors
    ///
    /// If the system refuses to deliver signals.
    pub fn on_signal(&self) -> Result<impl Future<Output = ()> + Send + use<>> {
        let shutdown = self.clone();
        signals::watch(move || shutdown.stop_the_process())
            .map_err(Error::io("listen for signals"))?;
        let draining = self.0.phases[Phase::Draining as usize].clone();
        Ok(draining.cancelled_owned())
    }

    /// Runs your own server, such as axum's, and returns once that and this one have both stopped.
    ///
    /// A write whose client has left is waited for, and a client that never hangs up is not.
    ///
    /// # Errors
    ///
    /// If `server` fails.
    pub async fn serve<E>(&self, server: impl IntoFuture<Output = Result<(), E>>) -> Result<(), E> {
        let overdue = async {
            self.reached(Phase::Stopped).await;
            tokio::time::sleep(FLUSH).await;
        };
        let served = tokio::select! {
            served = server => served,
            () = overdue => Ok(()),
        };
        self.stop().await;
        served
    }

    fn stop_the_process(&self) {
        self.begin(self.plan());
        wait_until(|| self.has_reached(Phase::Stopped));
        // A runtime that is dropped waits for its threads, and so for a tool that blocks one.
        thread::sleep(2 * FLUSH);
        if self.is_working() {
            warn(format_args!(
                "a tool is still running, so the process exits without it"
            ));
            std::process::exit(0);
        }
    }

    /// Sets the plan of a stop that is asked for, which depends on the way of serving.
    pub(crate) fn set_plan(&self, plan: Plan) {
        self.0.usual.get_or_init(|| plan);
    }

    pub(crate) fn plan(&self) -> Plan {
        self.0.usual.get().copied().unwrap_or(Plan::AT_ONCE)
    }

    /// Begins to stop. A later plan can only hurry it.
    pub(crate) fn begin(&self, plan: Plan) {
        let patience = plan.bounded_patience();
        let cancel = Instant::now() + patience;
        let (give_up, latest) = (cancel + plan.grace, cancel + patience / 2);
        let mut deadlines = lock(&self.0.deadlines);
        if let Some(earlier) = &mut *deadlines {
            earlier.at = [cancel.min(earlier.at[0]), give_up.min(earlier.at[1])];
            earlier.latest = latest.min(earlier.latest);
            return;
        }
        *deadlines = Some(Deadlines {
            at: [cancel, give_up],
            latest,
        });
        drop(deadlines);
        self.enter(Phase::Draining);
        let shutdown = self.clone();
        thread::spawn(move || shutdown.go_through_phases());
    }

    /// Gives a call that comes while the server drains as long as those before it got.
    #[cfg(feature = "http")]
    pub(crate) fn make_time(&self) {
        let plan = self.plan();
        if let Some(Deadlines { at, latest }) = &mut *lock(&self.0.deadlines) {
            let cancel = (Instant::now() + plan.bounded_patience())
                .min(*latest)
                .max(at[0]);
            *at = [cancel, cancel + plan.grace];
        }
    }

    fn go_through_phases(&self) {
        let Inner {
            deadlines,
            busy,
            writes,
            ..
        } = &*self.0;
        let is_answered = || Arc::strong_count(busy) == 1;
        for (index, next) in [Phase::Cancelling, Phase::GivingUp].into_iter().enumerate() {
            wait_until(|| {
                let is_due = lock(deadlines).is_some_and(|due| Instant::now() >= due.at[index]);
                is_due || is_answered() && lock(writes).is_empty()
            });
            self.enter(next);
        }
        let giving_up = Instant::now();
        wait_until(|| is_answered() || giving_up.elapsed() >= FLUSH);
        let cut = std::mem::take(&mut *lock(writes));
        cut.values().for_each(|tool| report_cut(tool));
        self.enter(Phase::Stopped);
    }

    fn enter(&self, phase: Phase) {
        self.0.begun.store(phase as u8 + 1, SeqCst);
        self.0.phases[phase as usize].cancel();
    }

    pub(crate) fn has_reached(&self, phase: Phase) -> bool {
        self.0.begun.load(SeqCst) > phase as u8
    }

    pub(crate) async fn reached(&self, phase: Phase) {
        self.0.phases[phase as usize].cancelled().await;
    }

    /// A token that is cancelled at `phase`.
    pub(crate) fn token(&self, phase: Phase) -> CancellationToken {
        self.0.phases[phase as usize].child_token()
    }

    pub(crate) fn busy(&self) -> Busy {
        Busy(self.0.busy.clone())
    }

    pub(crate) fn working(&self) -> Busy {
        Busy(self.0.working.clone())
    }

    pub(crate) fn is_working(&self) -> bool {
        Arc::strong_count(&self.0.working) > 1
    }

    pub(crate) fn write(&self, tool: &str) -> Write {
        let mut writes = lock(&self.0.writes);
        let key = writes.last_key_value().map_or(0, |(last, _)| last + 1);
        writes.insert(key, tool.into());
        Write(self.clone(), Some(key))
    }
}

impl Write {
    pub fn end(mut self) {
        self.forget();
    }

    fn forget(&mut self) -> Option<String> {
        let key = self.1.take()?;
        lock(&self.0.0.writes).remove(&key)
    }
}

impl Drop for Write {
    fn drop(&mut self) {
        if let Some(tool) = self.forget() {
            report_cut(&tool);
        }
    }
}

fn report_cut(tool: &str) {
    warn(format_args!(
        "a call of `{}` was cut short as the server stopped, and may be half done",
        tool.escape_debug()
    ));
}

/// Polls, so that a call pays nothing to announce its end.
fn wait_until(done: impl Fn() -> bool) {
    while !done() {
        thread::sleep(Duration::from_millis(1));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}

impl fmt::Debug for Shutdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shutdown")
            .field("stopping", &self.is_stopping())
            .finish_non_exhaustive()
    }
}
