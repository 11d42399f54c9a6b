//! A store that several processes share, and the guard that keeps it from stalling a call.

use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::{Instant, timeout};

/// How long a store may take to keep or renew an answer, and how many more bytes earn it as long again.
const PATIENCE: Duration = Duration::from_millis(750);
const BYTES_PER_PATIENCE: usize = 8 << 20;

/// A read has nothing to answer with but the store's reply, whose size is not known.
const READ_PATIENCE: Duration = Duration::from_secs(10);

/// After a store has run out of time, calls do not wait for it for this long.
const REST: Duration = Duration::from_secs(2);

/// Why an [`AnswerStore`] failed. It is logged, and never shown to a model.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Where several processes keep the answers that were cut, so that any of them can read the rest.
///
/// Give one to [`Server::answer_store`](crate::Server::answer_store). The `redis` feature has one
/// for Redis and Valkey. A store holds bytes under keys, and needs no time limit or cache of its
/// own: toolguide has both, and checks who may read an answer.
///
/// ```
/// use std::collections::HashMap;
/// use std::sync::Mutex;
/// use std::time::{Duration, Instant};
///
/// use toolguide::{AnswerStore, StoreError};
///
/// struct Table(Mutex<HashMap<String, (Vec<u8>, Instant)>>);
///
/// impl AnswerStore for Table {
///     async fn put(&self, key: &str, answer: Vec<u8>, keep: Duration) -> Result<(), StoreError> {
///         self.0.lock().unwrap().insert(key.into(), (answer, Instant::now() + keep));
///         Ok(())
///     }
///
///     async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
///         let mut rows = self.0.lock().unwrap();
///         rows.retain(|_, (_, until)| *until > Instant::now());
///         Ok(rows.get(key).map(|(answer, _)| answer.clone()))
///     }
///
///     async fn renew(&self, key: &str, keep: Duration) -> Result<(), StoreError> {
///         if let Some((_, until)) = self.0.lock().unwrap().get_mut(key) {
///             *until = Instant::now() + keep;
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait AnswerStore: Send + Sync + 'static {
    /// Holds `answer` under `key` for the time `keep`. Each key is put once.
    fn put(
        &self,
        key: &str,
        answer: Vec<u8>,
        keep: Duration,
    ) -> impl Future<Output = Result<(), StoreError>> + Send;

    /// What was put under `key`, unless it has expired.
    fn get(&self, key: &str) -> impl Future<Output = Result<Option<Vec<u8>>, StoreError>> + Send;

    /// Holds what is under `key`, if anything is, for the time `keep` from now.
    fn renew(
        &self,
        key: &str,
        keep: Duration,
    ) -> impl Future<Output = Result<(), StoreError>> + Send;
}

type Reply<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

/// [`AnswerStore`] as a trait object.
trait Erased: Send + Sync {
    fn put<'a>(&'a self, key: &'a str, answer: Vec<u8>, keep: Duration) -> Reply<'a, ()>;
    fn get<'a>(&'a self, key: &'a str) -> Reply<'a, Option<Vec<u8>>>;
    fn renew<'a>(&'a self, key: &'a str, keep: Duration) -> Reply<'a, ()>;
}

impl<S: AnswerStore> Erased for S {
    fn put<'a>(&'a self, key: &'a str, answer: Vec<u8>, keep: Duration) -> Reply<'a, ()> {
        Box::pin(async move { AnswerStore::put(self, key, answer, keep).await })
    }

    fn get<'a>(&'a self, key: &'a str) -> Reply<'a, Option<Vec<u8>>> {
        Box::pin(async move { AnswerStore::get(self, key).await })
    }

    fn renew<'a>(&'a self, key: &'a str, keep: Duration) -> Reply<'a, ()> {
        Box::pin(async move { AnswerStore::renew(self, key, keep).await })
    }
}

pub struct SharedStore {
    store: Box<dyn Erased>,
    stalled_at: Mutex<Option<Instant>>,
}

/// The store failed or was too slow. The reason has been logged.
#[derive(Debug)]
pub struct Down;

impl SharedStore {
    pub fn new(store: impl AnswerStore) -> Self {
        Self {
            store: Box::new(store),
            stalled_at: Mutex::new(None),
        }
    }

    pub(super) async fn put(&self, key: &str, answer: Vec<u8>, keep: Duration) -> Result<(), Down> {
        let stalled_at = *self
            .stalled_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if stalled_at.is_some_and(|at| at.elapsed() < REST) {
            return Err(Down);
        }
        let patience = PATIENCE * (1 + answer.len() / BYTES_PER_PATIENCE) as u32;
        self.guard(patience, self.store.put(key, answer, keep))
            .await
    }

    pub(super) async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, Down> {
        self.guard(READ_PATIENCE, self.store.get(key)).await
    }

    pub(super) async fn renew(&self, key: &str, keep: Duration) -> Result<(), Down> {
        self.guard(PATIENCE, self.store.renew(key, keep)).await
    }

    async fn guard<T>(&self, patience: Duration, reply: Reply<'_, T>) -> Result<T, Down> {
        let reason = match timeout(patience, AssertUnwindSafe(reply).catch_unwind()).await {
            Ok(Ok(Ok(value))) => return Ok(value),
            Ok(Ok(Err(error))) => error.to_string(),
            Ok(Err(_)) => "it panicked".into(),
            Err(_) => {
                *self
                    .stalled_at
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
                format!("no reply in {patience:?}")
            }
        };
        tracing::warn!(reason, "the answer store failed");
        Err(Down)
    }
}
