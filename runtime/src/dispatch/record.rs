//! What the stages of one call tell each other, past the hooks that lie between them.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use tokio::sync::Notify;

use crate::lifecycle::Slot;
use crate::tool::made::Made;

/// How a call ended, as its log line says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Ran,
    Failed,
    /// Its name or its arguments were wrong.
    Refused,
    /// Something else kept it from running: a scope, the rate limit, a hook or the user.
    Denied,
    /// The user was asked to confirm, and the client will repeat the call with the answer.
    Asked,
    Cancelled,
    TimedOut,
}

impl Ending {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ran => "ran",
            Self::Failed => "failed",
            Self::Refused => "refused",
            Self::Denied => "denied",
            Self::Asked => "asked",
            Self::Cancelled => "cancelled",
            Self::TimedOut => "timed out",
        }
    }
}

#[derive(Default)]
pub struct Record {
    /// The slot is taken for as long as any stage is at work.
    pub slot: Option<Slot>,
    ending: OnceLock<Ending>,
    at_fault: OnceLock<String>,
    early_answer: OnceLock<String>,
    answered_early: Notify,
    made: Mutex<Option<Box<Made>>>,
}

impl Record {
    pub fn new(slot: Option<Slot>) -> Arc<Self> {
        Arc::new(Self {
            slot,
            ..Self::default()
        })
    }

    /// The first ending stands.
    pub fn end(&self, ending: Ending) {
        let _ = self.ending.set(ending);
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending.get().copied()
    }

    /// Notes the parameters that a refusal is about.
    pub fn blame<'a>(&self, parameters: impl Iterator<Item = &'a str>) {
        let _ = self.at_fault.set(Vec::from_iter(parameters).join(", "));
    }

    pub fn at_fault(&self) -> Option<&str> {
        self.at_fault.get().map(String::as_str)
    }

    /// Keeps the result of a prompt or a resource, for which a tool's outcome has no place.
    pub fn keep(&self, made: Made) {
        *self.made() = Some(made.into());
    }

    pub fn made(&self) -> MutexGuard<'_, Option<Box<Made>>> {
        self.made.lock().expect("nothing panics under this lock")
    }

    /// Has the client told `reason` now, while the hooks and the tool go on to their end.
    pub fn answer_early(&self, reason: String) {
        let _ = self.early_answer.set(reason);
        self.answered_early.notify_one();
    }

    pub async fn early_answer(&self) -> String {
        self.answered_early.notified().await;
        self.early_answer.get().cloned().unwrap_or_default()
    }
}
