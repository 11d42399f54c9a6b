//! Follows the issuer's keys as they change. One thread does all the fetching, at its own pace, so
//! that callers can neither flood the issuer nor be held up by it while their key is known.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::keys::KeySet;
use crate::lifecycle::warn;

#[derive(Clone, Copy)]
pub struct Pace {
    /// The least time between two fetches.
    pub gap: Duration,
    /// The most, so that a withdrawn key stops working.
    pub refresh: Duration,
    /// How long keys are trusted while the issuer cannot confirm them.
    pub trust: Duration,
}

pub const PACE: Pace = Pace {
    gap: Duration::from_secs(2),
    refresh: Duration::from_secs(5 * 60),
    trust: Duration::from_secs(60 * 60),
};

/// The thread ends when this is dropped.
pub struct Rotation {
    latest: watch::Receiver<Latest>,
    wanted: SyncSender<()>,
    pace: Pace,
}

#[derive(Clone, Default)]
struct Latest {
    /// The keys, and when they were asked for.
    keys: Option<(Arc<KeySet>, Instant)>,
    /// When the last fetch ended, if it failed.
    failed: Option<Instant>,
}

pub enum NoKey {
    /// The issuer has just been asked, and does not have it.
    Unknown,
    Unreachable,
}

impl Rotation {
    pub fn start(
        pace: Pace,
        mut fetch: impl FnMut() -> Result<KeySet, String> + Send + 'static,
    ) -> Self {
        let (news, latest) = watch::channel(Latest::default());
        let (wanted, wishes) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let mut complaint = None;
            loop {
                let asked = Instant::now();
                match fetch() {
                    Ok(keys) => {
                        complaint = None;
                        news.send_replace(Latest {
                            keys: Some((keys.into(), asked)),
                            failed: None,
                        });
                    }
                    Err(reason) => {
                        if complaint.as_ref() != Some(&reason) {
                            warn(format_args!(
                                "the OAuth issuer's keys cannot be fetched: {reason}"
                            ));
                        }
                        complaint = Some(reason);
                        news.send_modify(|latest| latest.failed = Some(Instant::now()));
                    }
                }
                std::thread::sleep(pace.gap);
                if wishes.recv_timeout(pace.refresh) == Err(RecvTimeoutError::Disconnected) {
                    return;
                }
            }
        });
        Self {
            latest,
            wanted,
            pace,
        }
    }

    /// What `attempt` makes of the keys. If it gives `None`, it gets keys that are newer than this
    /// call, so a token is never refused only because its key is new.
    pub async fn with_keys<T>(&self, attempt: impl Fn(&KeySet) -> Option<T>) -> Result<T, NoKey> {
        let (arrived, mut news) = (Instant::now(), self.latest.clone());
        loop {
            let Latest { keys, failed } = news.borrow_and_update().clone();
            if let Some((keys, asked)) = keys
                && arrived.duration_since(asked) < self.pace.trust
            {
                match attempt(&keys) {
                    Some(done) => return Ok(done),
                    None if asked > arrived => return Err(NoKey::Unknown),
                    None => {}
                }
            }
            if failed.is_some_and(|failed| arrived.duration_since(failed) < self.pace.gap) {
                return Err(NoKey::Unreachable);
            }
            // If the channel is full, someone else has asked already.
            let _ = self.wanted.try_send(());
            news.changed().await.map_err(|_| NoKey::Unreachable)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUICK: Pace = Pace {
        gap: Duration::from_millis(1),
        refresh: Duration::from_millis(1),
        trust: Duration::from_secs(3_600),
    };

    /// An issuer that answers once.
    fn failing(pace: Pace) -> Rotation {
        let mut answers = Some(KeySet::new(&[]));
        Rotation::start(pace, move || answers.take().ok_or("it is down".into()))
    }

    async fn has_failed(rotation: &Rotation) {
        let mut news = rotation.latest.clone();
        news.wait_for(|latest| latest.failed.is_some())
            .await
            .unwrap();
    }

    #[tokio::test]
    async fn keys_are_fetched_again_unasked_and_outlast_an_outage() {
        let rotation = failing(QUICK);
        has_failed(&rotation).await;
        assert!(rotation.with_keys(|_| Some(())).await.is_ok());
    }

    #[tokio::test]
    async fn keys_that_stay_unconfirmed_for_too_long_let_nobody_in() {
        let trust = QUICK.gap;
        let rotation = failing(Pace { trust, ..QUICK });
        has_failed(&rotation).await;
        let verdict = rotation.with_keys(|_| Some(())).await;
        assert!(matches!(verdict, Err(NoKey::Unreachable)));
    }
}
