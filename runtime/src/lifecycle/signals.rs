//! The signals that ask a server to stop.

use std::{io, thread};

/// Calls `stop` at SIGTERM or Ctrl-C, from a thread that no tool can hold up.
pub fn watch(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let (started, listening) = std::sync::mpsc::channel();
    let listen = move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let signalled = runtime.block_on(async { signalled() })?;
        Ok((runtime, signalled))
    };
    thread::Builder::new()
        .name("toolguide-signals".into())
        .spawn(move || match listen() {
            Ok((runtime, signalled)) => {
                let _ = started.send(Ok(()));
                runtime.block_on(signalled);
                stop();
            }
            Err(error) => drop(started.send(Err(error))),
        })?;
    listening.recv().map_err(io::Error::other)?
}

#[cfg(unix)]
fn signalled() -> io::Result<impl Future<Output = ()>> {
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

#[cfg(windows)]
fn signalled() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
