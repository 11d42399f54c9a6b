//! Keeps the work on a large answer from stalling other calls.

/// Less than this takes about a millisecond.
const LARGE: usize = 256 << 10;

/// Does `work` on so many bytes: here if they are few, and otherwise on a blocking thread.
pub async fn on_bytes<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes < LARGE {
        return work();
    }
    match tokio::task::spawn_blocking(work).await {
        Ok(done) => done,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is ending, and will drop this task too.
        Err(_) => std::future::pending().await,
    }
}
