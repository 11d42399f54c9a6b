//! A future that reaches its end even if nobody waits for it.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::Outcome;

/// A call in flight. If it has started, must finish and is dropped, it goes on as a task of its own.
pub struct Finishing {
    future: Option<BoxFuture<'static, Outcome>>,
    must_finish: bool,
    has_started: bool,
}

impl Finishing {
    pub fn new(must_finish: bool, future: BoxFuture<'static, Outcome>) -> Self {
        Self {
            future: Some(future),
            must_finish,
            has_started: false,
        }
    }
}

impl Future for Finishing {
    type Output = Outcome;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Outcome> {
        // Out of its place, so that a future that has panicked is never started again.
        let mut future = self.future.take().expect("polled after its end");
        self.has_started = true;
        let polled = future.poll_unpin(cx);
        self.future = polled.is_pending().then_some(future);
        polled
    }
}

impl Drop for Finishing {
    fn drop(&mut self) {
        if let Some(future) = self
            .future
            .take()
            .filter(|_| self.must_finish && self.has_started)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(future);
        }
    }
}
