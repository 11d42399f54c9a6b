//! Where answers are kept: in this process, and in a shared store if the server has one.

mod kept;
mod memory;
#[cfg(feature = "redis")]
mod redis;
mod shared;

use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "redis")]
pub use self::redis::RedisStore;
pub use kept::{Kept, Owner};
pub use shared::{AnswerStore, SharedStore, StoreError};

use super::handle::Handle;
use super::work;
use crate::text;
use memory::Memory;

const DOWN: &str =
    "The store of answers cannot be reached just now. Try read_answer again shortly.";

pub struct Keeper {
    /// With a shared store this is a cache, so that a page does not fetch and index its answer again.
    memory: Memory,
    shared: Option<Arc<SharedStore>>,
    /// Keeps servers that share a store from reading each other's answers.
    server: String,
}

impl Keeper {
    pub fn new(server: &str) -> Self {
        Self {
            memory: Memory::new(Duration::from_secs(15 * 60), 256 << 20),
            shared: None,
            server: server.into(),
        }
    }

    pub fn set_lifetime(&mut self, lifetime: Duration) {
        self.memory = Memory::new(lifetime, self.memory.capacity());
    }

    pub fn set_capacity(&mut self, bytes: usize) {
        self.memory = Memory::new(self.memory.lifetime(), bytes);
    }

    pub fn set_shared(&mut self, store: SharedStore) {
        self.shared = Some(store.into());
    }

    /// The handle, unless the answer is too large or the shared store is down. A handle that only
    /// this process knew would fail at random behind a load balancer.
    pub(super) async fn keep(&self, answer: Kept) -> Option<Handle> {
        if answer.weight > self.memory.capacity() {
            return None;
        }
        let handle = Handle::random(answer.owner().read_only).ok()?;
        if let Some(shared) = &self.shared {
            let (key, lifetime) = (self.key(&handle), self.memory.lifetime());
            shared.put(&key, answer.encode(), lifetime).await.ok()?;
        }
        self.memory.put(handle.clone(), answer.into());
        Some(handle)
    }

    /// The answer that `subject` has under `handle`, or a refusal.
    pub async fn get(&self, handle: &str, subject: Option<&str>) -> Result<Arc<Kept>, String> {
        let Some(parsed) = Handle::parse(handle) else {
            return Err(format!(
                "{} is not a handle. Give the `answer` from the `_partial` of an answer that was cut.",
                text::quote(handle),
            ));
        };
        let found = match self.memory.peek(&parsed) {
            Some(answer) => Some(answer),
            None => self.fetch(&parsed).await?,
        };
        let own = found.filter(|answer| answer.owner().subject.as_deref() == subject);
        let answer = own.ok_or_else(|| gone(handle))?;
        self.renew(parsed, &answer);
        Ok(answer)
    }

    async fn fetch(&self, handle: &Handle) -> Result<Option<Arc<Kept>>, String> {
        let Some(shared) = &self.shared else {
            return Ok(None);
        };
        let bytes = shared.get(&self.key(handle)).await.map_err(|_| DOWN)?;
        let bytes = bytes.unwrap_or_default();
        Ok(work::on_bytes(bytes.len(), || Kept::decode(bytes).map(Arc::new)).await)
    }

    /// Starts an answer's lifetime again. The page does not wait for the shared store.
    fn renew(&self, handle: Handle, answer: &Arc<Kept>) {
        if let Some(shared) = self.shared.clone() {
            let (key, lifetime) = (self.key(&handle), self.memory.lifetime());
            tokio::spawn(async move { shared.renew(&key, lifetime).await });
        }
        if answer.weight <= self.memory.capacity() {
            self.memory.put(handle, answer.clone());
        }
    }

    fn key(&self, handle: &Handle) -> String {
        format!("toolguide:{}:answer:{}", self.server, handle.as_str())
    }
}

impl Default for Keeper {
    fn default() -> Self {
        Self::new("")
    }
}

/// The refusal for an answer that has expired. One that the caller may not read gets the same, so
/// that it learns nothing of it.
pub fn gone(handle: &str) -> String {
    let advice = match Handle::parse(handle).is_some_and(|handle| handle.is_of_a_read()) {
        true => "Call the tool again for a new one.",
        false => {
            "The call did run, and may have changed something: do not repeat it just to read \
                  its answer."
        }
    };
    format!("No answer has this handle: it has expired, or is miscopied. {advice}")
}
