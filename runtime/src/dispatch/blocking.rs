//! Runs plain functions on tokio's blocking pool.
//!
//! `spawn_blocking` wakes a thread for every job, which costs more than a quick
//! job does. Here a thread that has finished one job takes the next. One more
//! thread is always on its way while jobs wait, so none waits behind a slow one.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::oneshot;

#[derive(Clone, Default)]
pub struct Blocking(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    thread_called: bool,
}

impl Blocking {
    /// The job's result, unless it panicked.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (result, ended) = oneshot::channel();
        {
            let mut queue = self.queue();
            queue
                .jobs
                .push_back(Box::new(move || drop(result.send(job()))));
            self.call_thread(queue);
        }
        ended.await.ok()
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().expect("no job runs under this lock")
    }

    fn call_thread(&self, mut queue: MutexGuard<Queue>) {
        if !queue.jobs.is_empty() && !std::mem::replace(&mut queue.thread_called, true) {
            drop(queue);
            let called = Called(Some(self.clone()));
            tokio::task::spawn_blocking(move || called.work());
        }
    }

    fn work(&self) {
        let mut queue = self.queue();
        queue.thread_called = false;
        while let Some(job) = queue.jobs.pop_front() {
            self.call_thread(queue);
            // The job's caller sees a panic as a result that never comes.
            let _ = catch_unwind(AssertUnwindSafe(job));
            queue = self.queue();
        }
    }
}

/// A thread that is on its way. A runtime that ends drops it unstarted.
struct Called(Option<Blocking>);

impl Called {
    fn work(mut self) {
        if let Some(pool) = self.0.take() {
            pool.work();
        }
    }
}

impl Drop for Called {
    /// Fails the jobs that waited for it, and lets the next job call a thread in its own runtime.
    fn drop(&mut self) {
        if let Some(pool) = self.0.take() {
            let stranded = std::mem::take(&mut *pool.queue());
            drop(stranded);
        }
    }
}
