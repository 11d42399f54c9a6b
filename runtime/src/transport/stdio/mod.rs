//! Serving on standard input and output.
//!
//! One thread reads and parses, and one writes in batches. Both block in the
//! kernel, which is as fast on the sockets that Node gives a child as on pipes.

mod inbox;
mod outbox;
mod reader;
mod streams;
mod transport;

use std::io;
use std::time::Duration;

use rmcp::ServiceExt;

use super::in_loop::InLoop;
use crate::lifecycle::{Phase, Plan};
use crate::server::Way;
use crate::{Error, Result, Server};
use transport::Stdio;

/// How long calls in flight get once the input has ended, by default.
const DRAIN: Duration = Duration::from_secs(30);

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
        drop(self.shutdown().on_signal()?);
        let served = runtime.block_on(serve(self));
        // A plain `fn` that has outlasted its grace must not hold the exit.
        runtime.shutdown_background();
        served
    }

    /// [`run`](Self::run), inside your own runtime. Signals are left to you: see
    /// [`shutdown`](Self::shutdown).
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared.
    pub fn serve_stdio(self) -> impl Future<Output = Result<()>> + Send {
        // Behind `dyn`, the serving code is compiled here and not in the caller's crate.
        Box::pin(serve(self)) as futures_util::future::BoxFuture<_>
    }
}

async fn serve(server: Server) -> Result<()> {
    let (shutdown, drain) = (server.shutdown(), server.drain.unwrap_or(DRAIN));
    // No stop may end before the requests that are read have been answered.
    let starting = shutdown.busy();
    let (input, output) =
        streams::take().map_err(Error::io("take over standard input and output"))?;
    let handler = server.start(Way::Stdio).await?;
    let stdio = Stdio::start(input, output, handler, drain).map_err(Error::io("start a thread"))?;
    let Stdio { boxes, connection } = stdio.clone();
    drop(starting);

    let session = async {
        let opened = InLoop(connection.clone()).serve(stdio).await;
        let service = opened.map_err(io::Error::other)?;
        connection.peer.get_or_init(|| service.peer().clone());
        service.waiting().await.map_err(io::Error::other)
    };
    let mut failure = None;
    let session = async {
        failure = session.await.err();
        shutdown.begin(Plan::AT_ONCE);
        std::future::pending().await
    };
    let stopping = async {
        shutdown.reached(Phase::Cancelling).await;
        boxes.abandon();
        shutdown.reached(Phase::GivingUp).await;
        connection.give_up();
        shutdown.reached(Phase::Stopped).await;
    };
    tokio::select! {
        () = session => {}
        () = stopping => {}
    }
    boxes.outbox.close();
    failure.map_or(Ok(()), |error| Err(Error::io("serve the client")(error)))
}
