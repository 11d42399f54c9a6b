//! What a tool can know about its call, and ask of its client.

use std::sync::{Arc, OnceLock};

use rmcp::model::{InputResponses, ProgressNotificationParam, RequestMetaObject};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use tokio_util::sync::CancellationToken;

use super::extensions::Extensions;
use super::identity::Identity;

/// A parameter that gives a tool progress, cancellation and its client.
///
/// It is not advertised, and is cheap to clone.
///
/// ```
/// use toolguide::{Context, mcp_tool};
///
/// /// Rebuilds the index.
/// #[mcp_tool]
/// async fn reindex(context: Context) -> &'static str {
///     for shard in 0..8 {
///         if context.is_cancelled() {
///             return "Stopped between two shards.";
///         }
///         context.progress(shard.into(), Some(8.0), None).await;
///     }
///     "Done."
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Context(pub(crate) Arc<Inner>);

#[derive(Clone, Debug)]
pub(crate) struct Inner {
    pub request: RequestContext<RoleServer>,
    pub input_responses: Option<InputResponses>,
    pub request_state: Option<String>,
    /// What cancels the call once it has become a task, since its request ends there.
    task: Arc<OnceLock<CancellationToken>>,
}

impl Context {
    pub(crate) fn new(request: RequestContext<RoleServer>) -> Self {
        Self::of_call(request, None, None)
    }

    pub(crate) fn of_call(
        request: RequestContext<RoleServer>,
        input_responses: Option<InputResponses>,
        request_state: Option<String>,
    ) -> Self {
        Self(Arc::new(Inner {
            request,
            input_responses,
            request_state,
            task: Arc::default(),
        }))
    }

    /// From now on only `token` cancels the call.
    pub(crate) fn outlive_request(&self, token: CancellationToken) {
        self.0.task.get_or_init(|| token);
    }

    fn token(&self) -> &CancellationToken {
        self.0.task.get().unwrap_or(&self.0.request.ct)
    }

    pub(crate) fn cancel(&self) {
        self.token().cancel();
    }

    /// Who is calling, if the server authenticates its callers. On stdio it does not.
    pub fn identity(&self) -> Option<&Identity> {
        self.extensions().get()
    }

    /// Tells the client how far the call has come, if it asked to be told.
    ///
    /// `done` must grow from one report to the next. Reports that a client is too
    /// slow to read are dropped.
    pub async fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        let Some(token) = self
            .meta()
            .get_progress_token()
            .filter(|_| !self.is_cancelled())
        else {
            return;
        };
        let mut progress = ProgressNotificationParam::new(token, done);
        progress.total = total;
        progress.message = message.map(str::to_owned);
        // A client that has gone, or has stopped reading, is no reason to stop a tool halfway.
        let sent = self.peer().notify_progress(progress);
        let _ = self.token().run_until_cancelled(sent).await;
    }

    /// [`progress`](Self::progress), for a plain `fn`.
    ///
    /// # Panics
    ///
    /// In an `async fn`, where it would stall other calls.
    pub fn blocking_progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.block_on(self.progress(done, total, message));
        }
    }

    /// Whether the client has cancelled, the call has timed out or the server is stopping.
    pub fn is_cancelled(&self) -> bool {
        self.token().is_cancelled()
    }

    /// Waits until [`is_cancelled`](Self::is_cancelled) holds.
    pub async fn cancelled(&self) {
        self.token().cancelled().await;
        // It may have become a task meanwhile.
        self.token().cancelled().await;
    }

    /// The request's `_meta`.
    pub fn meta(&self) -> &RequestMetaObject {
        &self.0.request.meta
    }

    /// What [`around`](crate::Server::around) hooks, the transport and HTTP middleware have attached.
    pub fn extensions(&self) -> Extensions<'_> {
        Extensions(&self.0.request.extensions)
    }

    /// A header of the HTTP request, if there is one and it is text.
    #[cfg(feature = "http")]
    pub fn header(&self, name: &str) -> Option<&str> {
        let parts = self.extensions().get::<axum::http::request::Parts>()?;
        parts.headers.get(name)?.to_str().ok()
    }

    /// The client, for notifications and, before protocol 2026-07-28, for requests.
    pub fn peer(&self) -> &Peer<RoleServer> {
        &self.0.request.peer
    }

    /// The client's answers, when it repeats a call that returned an
    /// [`InputRequiredResult`](rmcp::model::InputRequiredResult).
    pub fn input_responses(&self) -> Option<&InputResponses> {
        self.0.input_responses.as_ref()
    }

    /// The state from that result. The client sends it back, so it is untrusted.
    pub fn request_state(&self) -> Option<&str> {
        self.0.request_state.as_deref()
    }

    /// rmcp's own context, with the request's id, protocol version and client capabilities.
    pub fn request(&self) -> &RequestContext<RoleServer> {
        &self.0.request
    }
}

/// For a wrapped handler, which gets rmcp's context, to read [`identity`](Context::identity).
impl From<RequestContext<RoleServer>> for Context {
    fn from(request: RequestContext<RoleServer>) -> Self {
        Self::new(request)
    }
}
