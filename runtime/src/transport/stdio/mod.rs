//! Serving on standard input and output.
//!
//! One thread reads and parses, and one writes in batches. Both block in the
//! kernel, which is as fast on the sockets that Node gives a child as on pipes.

mod calls;
mod inbox;
mod outbox;
mod parse;
mod reader;
mod streams;
mod transport;

use std::io;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::time::{sleep, timeout};

pub use inbox::Slot;

use crate::lifecycle::signals::{self, GRACE, LAST_GRACE};
use crate::{Error, Handler, Result, Server};
use transport::Stdio;

#[derive(Clone, Copy)]
pub struct Limits {
    pub message_bytes: usize,
    pub drain: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 16 << 20,
            drain: Duration::from_secs(30),
        }
    }
}

impl Server {
    /// Serves standard input and output until the input ends, SIGTERM or Ctrl-C.
    ///
    /// It starts a tokio runtime and reads no command-line arguments. From here
    /// on `print!` goes to stderr, and child processes cannot reach the stream.
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared, or a runtime is already running.
    pub fn run(self) -> Result<()> {
        if tokio::runtime::Handle::try_current().is_ok() {
            return Err(Error::Setting(
                "`run()` starts its own runtime; inside one, call `serve_stdio().await`".into(),
            ));
        }
        let runtime = tokio::runtime::Runtime::new().map_err(Error::io("start a runtime"))?;
        let served = runtime.block_on(async {
            let signalled = signals::signalled().map_err(Error::io("listen for signals"))?;
            serve(self, signalled).await
        });
        // A plain `fn` that has outlasted its grace must not hold the exit.
        runtime.shutdown_background();
        served
    }

    /// [`run`](Self::run), inside your own runtime. Signals are left to you.
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared.
    pub fn serve_stdio(self) -> impl Future<Output = Result<()>> + Send {
        // Behind `dyn`, the serving code is compiled here and not in the caller's crate.
        Box::pin(serve(self, std::future::pending())) as futures_util::future::BoxFuture<_>
    }
}

async fn serve(server: Server, signalled: impl Future<Output = ()>) -> Result<()> {
    let limits = server.limits;
    let (input, output) =
        streams::take().map_err(Error::io("take over standard input and output"))?;
    let handler = Handler::start(server).await?;
    let stdio = Stdio::start(input, output, limits.message_bytes, &handler);
    let stdio = stdio.map_err(Error::io("start a thread"))?;
    let (inbox, outbox, calls) = (
        stdio.inbox.clone(),
        stdio.outbox.clone(),
        stdio.calls.clone(),
    );

    let mut session = std::pin::pin!(async {
        let served = match handler.clone().serve(stdio).await {
            Ok(service) => {
                calls.peer.get_or_init(|| service.peer().clone());
                service.waiting().await.map(drop).map_err(io::Error::other)
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        };
        handler.writes_ended().await;
        outbox.close().await;
        served.map_err(Error::io("serve the client"))
    });
    let overdue = async {
        handler.0.closing.cancelled().await;
        sleep(limits.drain).await;
    };
    let grace = tokio::select! {
        served = &mut session => return served,
        () = signalled => GRACE,
        () = outbox.broken.cancelled() => GRACE,
        () = overdue => LAST_GRACE,
    };

    inbox.abandon();
    handler.stop();
    timeout(grace, session).await.unwrap_or_else(|_| {
        eprintln!("toolguide: stopping with calls unanswered");
        Ok(())
    })
}
