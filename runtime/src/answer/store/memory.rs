//! The answers that this process holds.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::kept::Kept;
use crate::answer::handle::Handle;

pub struct Memory(Arc<Mutex<Shelf>>);

struct Shelf {
    lifetime: Duration,
    capacity: usize,
    used: usize,
    slots: HashMap<Handle, Slot>,
    /// By turn, so the one that was read longest ago is first.
    queue: BTreeMap<u64, Handle>,
    turns: u64,
    is_swept: bool,
}

struct Slot {
    answer: Arc<Kept>,
    turn: u64,
    read_at: Instant,
}

impl Memory {
    pub fn new(lifetime: Duration, capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(Shelf {
            lifetime,
            capacity,
            used: 0,
            slots: HashMap::new(),
            queue: BTreeMap::new(),
            turns: 0,
            is_swept: false,
        })))
    }

    /// Holds `answer`, which must be within the capacity, in place of the oldest if need be.
    pub fn put(&self, handle: Handle, answer: Arc<Kept>) {
        let mut shelf = lock(&self.0);
        shelf.remove(&handle);
        shelf.insert(handle, answer);
        shelf.evict();
        if !std::mem::replace(&mut shelf.is_swept, true) {
            tokio::spawn(sweep(Arc::downgrade(&self.0)));
        }
    }

    /// This does not start its lifetime again: putting it back does.
    pub fn peek(&self, handle: &Handle) -> Option<Arc<Kept>> {
        let mut shelf = lock(&self.0);
        shelf.evict();
        Some(shelf.slots.get(handle)?.answer.clone())
    }

    pub fn lifetime(&self) -> Duration {
        lock(&self.0).lifetime
    }

    pub fn capacity(&self) -> usize {
        lock(&self.0).capacity
    }
}

impl Shelf {
    fn insert(&mut self, handle: Handle, answer: Arc<Kept>) {
        self.turns += 1;
        self.used += answer.weight;
        self.queue.insert(self.turns, handle.clone());
        let slot = Slot {
            answer,
            turn: self.turns,
            read_at: Instant::now(),
        };
        self.slots.insert(handle, slot);
    }

    fn remove(&mut self, handle: &Handle) {
        if let Some(slot) = self.slots.remove(handle) {
            self.queue.remove(&slot.turn);
            self.used -= slot.answer.weight;
        }
    }

    /// Drops what has expired or does not fit, and says how long the oldest of the rest has left.
    fn evict(&mut self) -> Option<Duration> {
        loop {
            let oldest = self.queue.first_key_value()?.1.clone();
            let left = self
                .lifetime
                .saturating_sub(self.slots[&oldest].read_at.elapsed());
            if !left.is_zero() && self.used <= self.capacity {
                return Some(left);
            }
            self.remove(&oldest);
        }
    }
}

/// Frees answers as they expire, so that a server gone idle does not hold on to them.
async fn sweep(shelf: Weak<Mutex<Shelf>>) {
    let next_expiry = || {
        let shelf = shelf.upgrade()?;
        let mut shelf = lock(&shelf);
        let left = shelf.evict();
        shelf.is_swept = left.is_some();
        left
    };
    while let Some(left) = next_expiry() {
        sleep(left).await;
    }
}

fn lock(shelf: &Mutex<Shelf>) -> MutexGuard<'_, Shelf> {
    shelf.lock().unwrap_or_else(PoisonError::into_inner)
}
