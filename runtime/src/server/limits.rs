//! The settings that bound a server's memory and time.

use std::time::Duration;

use super::{Server, Way};
use crate::Shutdown;
use crate::dispatch::RateLimit;

/// The limits of our own transports mean nothing to another.
const OURS: &[Way] = &[Way::Stdio, Way::Http, Way::Mounted];

impl Server {
    /// Answers a call with an error once its tool has run this long. There is no limit by default.
    ///
    /// A `read_only` async tool is then dropped. Any other is told through
    /// [`Context`](crate::Context) and left to finish, so that no write stops halfway.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = Some(limit);
        self
    }

    /// Lets each [`Identity`](crate::Identity) make this many calls in any span of `per`.
    ///
    /// A call past that does not run, and says when to retry. Callers without an identity count as
    /// one, and each process counts by itself.
    pub fn rate_limit(mut self, calls: u32, per: Duration) -> Self {
        self.settings.rate_limit = Some(RateLimit::new(calls, per));
        self.positive("rate_limit", calls > 0 && !per.is_zero())
    }

    /// Refuses a message of more than this many bytes. The default is 16 MiB.
    pub fn max_message_bytes(mut self, bytes: usize) -> Self {
        self.limits.message_bytes = bytes;
        self.limit("max_message_bytes", bytes, OURS)
    }

    /// Refuses a message with more JSON keys and values than this. The default is 250,000.
    ///
    /// Each takes up to 200 bytes once it is parsed, however short its text.
    pub fn max_message_values(mut self, values: usize) -> Self {
        self.limits.message_values = values;
        self.limit("max_message_values", values, OURS)
    }

    /// How many requests run at once: by default 256 on stdio, and 1,024 over HTTP.
    ///
    /// One more waits on stdio, and gets 503 over HTTP.
    pub fn max_concurrent_requests(mut self, requests: usize) -> Self {
        self.requests = Some(requests.min(1 << 28));
        self.limit("max_concurrent_requests", requests, OURS)
    }

    /// The memory for large messages: those that arrive, run, or wait to be written. The default
    /// is 128 MiB.
    ///
    /// Past it, large requests wait, and tools that give large answers pause. Others go on.
    pub fn max_buffered_bytes(mut self, bytes: usize) -> Self {
        self.limits.buffered_bytes = bytes;
        self.limit("max_buffered_bytes", bytes, OURS)
    }

    /// How long calls in flight get before they are cancelled.
    ///
    /// On stdio that is once the input has ended, and the default is 30 seconds. Otherwise it is
    /// once the server is told to stop, and the default is 5.
    pub fn drain_timeout(mut self, limit: Duration) -> Self {
        self.drain = Some(limit);
        self
    }

    /// A handle that stops this server gracefully, however it is served.
    ///
    /// ```no_run
    /// # #[tokio::main] async fn main() -> toolguide::Result<()> {
    /// let server = toolguide::server!();
    /// let shutdown = server.shutdown();
    /// tokio::spawn(async move {
    ///     tokio::time::sleep(std::time::Duration::from_secs(3_600)).await;
    ///     shutdown.stop().await;
    /// });
    /// server.serve_stdio().await
    /// # }
    /// ```
    pub fn shutdown(&self) -> Shutdown {
        self.shutdown.clone()
    }

    pub(super) fn limit(self, setting: &'static str, value: usize, ways: &'static [Way]) -> Self {
        self.positive(setting, value > 0).only_for(setting, ways)
    }

    pub(super) fn positive(mut self, setting: &str, is_positive: bool) -> Self {
        if !is_positive {
            self.mistake = Some(format!(
                "`{setting}` is 0, so nothing could be served; raise it"
            ));
        }
        self
    }
}
