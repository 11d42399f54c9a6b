//! The signals that ask a server to stop.

use std::io;
use std::time::Duration;

/// How long writes in flight get once the server has been told to stop.
pub const GRACE: Duration = Duration::from_secs(5);

/// How long they get when they are cancelled at the end of a longer wait.
pub const LAST_GRACE: Duration = Duration::from_secs(1);

/// Starts to listen at once. The future ends at SIGTERM or Ctrl-C.
#[cfg(unix)]
pub fn signalled() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Starts to listen at once. The future ends at Ctrl-C.
#[cfg(windows)]
pub fn signalled() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
