//! Bounds how many requests run at once, and the memory that they and their answers take.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use super::{Busy, Shutdown};

/// Memory is counted only from this many bytes on. Anything smaller is bounded by the number of
/// requests, and is never held up by large ones.
pub const LARGE: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct Limits {
    pub message_bytes: usize,
    pub message_values: usize,
    pub requests: usize,
    pub buffered_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 16 << 20,
            message_values: 250_000,
            requests: 256,
            buffered_bytes: 128 << 20,
        }
    }
}

/// Half of the buffered bytes are for parsed requests, a quarter for answers that are not written
/// yet, and a quarter for messages that are still arriving.
pub struct Admission {
    pub limits: Limits,
    shutdown: Shutdown,
    requests: Arc<Semaphore>,
    parsed: Pool,
    #[cfg(feature = "http")]
    arriving: Pool,
    unsent: AtomicUsize,
    written: Notify,
    /// The tools that have given a large answer. Only they wait while answers pile up.
    large_answers: Mutex<HashSet<String>>,
}

/// A request's right to run, which lasts as long as any clone.
#[derive(Clone)]
pub struct Slot(Arc<Claim>);

struct Claim {
    _request: OwnedSemaphorePermit,
    _memory: Option<OwnedSemaphorePermit>,
    _working: Busy,
    answer: Mutex<Option<Unsent>>,
}

/// Bytes of answers that the client has yet to take.
pub struct Unsent {
    admission: Arc<Admission>,
    bytes: usize,
    _busy: Option<Busy>,
}

impl Admission {
    pub fn new(limits: Limits, shutdown: Shutdown) -> Arc<Self> {
        Arc::new(Self {
            limits,
            shutdown,
            requests: Semaphore::new(limits.requests).into(),
            parsed: Pool::new(limits.buffered_bytes / 2),
            #[cfg(feature = "http")]
            arriving: Pool::new(limits.buffered_bytes / 4),
            unsent: AtomicUsize::new(0),
            written: Notify::new(),
            large_answers: Mutex::default(),
        })
    }

    /// A slot for a request that takes `weight` bytes once parsed, if one is free now.
    pub fn try_admit(&self, weight: usize) -> Option<Slot> {
        let request = self.requests.clone().try_acquire_owned().ok()?;
        let memory = match self.parsed.share(weight) {
            Some(share) => Some(
                self.parsed
                    .free
                    .clone()
                    .try_acquire_many_owned(share)
                    .ok()?,
            ),
            None => None,
        };
        Some(self.slot(request, memory))
    }

    pub async fn admit(&self, weight: usize) -> Slot {
        let memory = self.parsed.take(weight).await;
        let request = self.requests.clone().acquire_owned().await;
        self.slot(request.expect(NEVER_CLOSED), memory)
    }

    fn slot(&self, request: OwnedSemaphorePermit, memory: Option<OwnedSemaphorePermit>) -> Slot {
        Slot(Arc::new(Claim {
            _request: request,
            _memory: memory,
            _working: self.shutdown.working(),
            answer: Mutex::new(None),
        }))
    }

    /// Room for a message of this size to arrive in.
    #[cfg(feature = "http")]
    pub async fn receive(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        self.arriving.take(bytes).await
    }

    /// Whether large messages are waiting for room to arrive in.
    #[cfg(feature = "http")]
    pub fn is_crowded(&self) -> bool {
        self.arriving.free.available_permits() == 0
    }

    /// Counts bytes on their way to a client. The server does not stop before they are written.
    pub fn unsent(self: &Arc<Self>, bytes: usize) -> Unsent {
        self.count(bytes, Some(self.shutdown.busy()))
    }

    fn count(self: &Arc<Self>, bytes: usize, busy: Option<Busy>) -> Unsent {
        let mut unsent = Unsent {
            admission: self.clone(),
            bytes: 0,
            _busy: busy,
        };
        unsent.grow(bytes);
        unsent
    }

    /// Counts the answer that `name` has just made, which is not on its way yet, with its slot.
    pub fn hold_answer(self: &Arc<Self>, slot: &Slot, name: &str, bytes: usize) {
        if bytes >= LARGE {
            *slot.0.answer.lock().expect(NO_PANIC) = Some(self.count(bytes, None));
            self.large_answers
                .lock()
                .expect(NO_PANIC)
                .insert(name.into());
        }
    }

    /// Whether answers are being made faster than clients take them.
    pub fn is_congested(&self) -> bool {
        self.unsent.load(SeqCst) > self.limits.buffered_bytes / 4
    }

    /// Whether the tool `name` must wait for [`room`](Self::room) before it goes on.
    pub fn holds_back(&self, name: &str) -> bool {
        self.is_congested() && self.large_answers.lock().expect(NO_PANIC).contains(name)
    }

    /// Waits until the server is not congested.
    pub async fn room(&self) {
        while self.is_congested() {
            let written = self.written.notified();
            if self.is_congested() {
                written.await;
            }
        }
    }
}

const NEVER_CLOSED: &str = "the semaphores are never closed";
const NO_PANIC: &str = "nothing panics under this lock";

impl Unsent {
    pub fn grow(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.admission.unsent.fetch_add(bytes, SeqCst);
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        let before = self.admission.unsent.fetch_sub(self.bytes, SeqCst);
        if before > self.admission.limits.buffered_bytes / 4 {
            self.admission.written.notify_waiters();
        }
    }
}

/// Memory, lent in KiB.
struct Pool {
    free: Arc<Semaphore>,
    size: u32,
}

impl Pool {
    fn new(bytes: usize) -> Self {
        let size = (bytes >> 10).clamp(1, 1 << 28);
        Self {
            free: Semaphore::new(size).into(),
            size: size as u32,
        }
    }

    /// A share never exceeds three quarters, so that the largest message can be served beside
    /// others, and beside a call that never ends.
    fn share(&self, bytes: usize) -> Option<u32> {
        let most = self.size - self.size / 4;
        (bytes >= LARGE).then(|| (bytes >> 10).min(most as usize) as u32)
    }

    async fn take(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let taken = self.free.clone().acquire_many_owned(self.share(bytes)?);
        Some(taken.await.expect(NEVER_CLOSED))
    }
}
