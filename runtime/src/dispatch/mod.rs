//! The catalog behind rmcp's `ServerHandler`.

mod blocking;
mod call;
mod protocol;
mod run;
mod wrapped;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::ServerConfig;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use call::{Call, Hook};
use wrapped::Nothing;
pub use wrapped::Wrapped;

use crate::catalog::{Catalog, Entry, ToolInfo};
use crate::tool::parameter::States;
use crate::{Context, Outcome, Result};

/// A server as an [`rmcp::ServerHandler`], for any transport. It is cheap to clone.
///
/// [`Server::into_handler`] makes one.
#[derive(Clone)]
pub struct Handler(pub(crate) Arc<Shared>);

#[derive(Clone)]
pub(crate) struct Shared {
    pub catalog: Arc<Catalog>,
    pub settings: Arc<Settings>,
    /// This session's wrapped handler.
    pub wrapped: Option<Arc<dyn Wrapped>>,
    /// The calls in flight that must not stop halfway.
    pub writes: TaskTracker,
    /// Ends subscriptions, which would otherwise outlast the server.
    pub closing: CancellationToken,
    /// Cancels every call, which rmcp could only do by giving up on their answers.
    pub stopping: CancellationToken,
    pub blocking: blocking::Blocking,
}

tokio::task_local! {
    /// Who is calling, for `get_tool`, which rmcp's HTTP transport calls without a request.
    pub static CALLER: Context;
}

pub type Predicate = Box<dyn Fn(&ToolInfo, &Context) -> bool + Send + Sync>;
pub type Factory = Box<dyn Fn() -> Arc<dyn Wrapped> + Send + Sync>;

/// What a [`Server`] is told about handling requests.
#[derive(Default)]
pub struct Settings {
    pub name: String,
    pub version: String,
    pub instructions: Option<String>,
    pub states: States,
    pub ignored: Vec<String>,
    pub hooks: Vec<Hook>,
    pub visible_if: Vec<Predicate>,
    pub timeout: Option<Duration>,
    pub wrap: Option<Factory>,
}

impl Handler {
    /// The handler for one more session: a clone, but for a fresh handler from
    /// [`Server::wrap_per_session`].
    #[must_use]
    pub fn session(&self) -> Self {
        match &self.0.settings.wrap {
            Some(make) => Self(Arc::new(Shared {
                wrapped: Some(make()),
                ..Shared::clone(&self.0)
            })),
            None => self.clone(),
        }
    }

    /// Ends subscriptions and cancels calls.
    pub(crate) fn stop(&self) {
        self.0.closing.cancel();
        self.0.stopping.cancel();
    }

    /// Waits for every call that must not stop halfway.
    pub(crate) async fn writes_ended(&self) {
        self.0.writes.close();
        self.0.writes.wait().await;
    }
}

impl Shared {
    fn inner(&self) -> &dyn Wrapped {
        self.wrapped.as_deref().unwrap_or(&Nothing)
    }

    pub fn info(&self) -> ServerConfig {
        self.as_ours(self.inner().get_info())
    }

    /// The wrapped handler's account of itself, with our name, tools and instructions.
    fn as_ours(&self, mut info: ServerConfig) -> ServerConfig {
        let Settings {
            name,
            version,
            instructions,
            ..
        } = &*self.settings;
        info.server_info.name.clone_from(name);
        info.server_info.version.clone_from(version);
        info.capabilities.tools.get_or_insert_default();
        info.instructions = instructions.clone().or(info.instructions);
        info
    }

    fn shows(&self, entry: &Entry, context: &Context) -> bool {
        self.settings
            .visible_if
            .iter()
            .all(|shows| shows(&entry.info, context))
    }

    /// The tools that this caller may know of. Lists, guides and suggestions all start here.
    async fn visible(&self, context: &Context) -> Result<Cow<'_, [Arc<Entry>]>, ErrorData> {
        let mut entries = Cow::Borrowed(&self.catalog.entries[..]);
        if let Some(wrapped) = &self.wrapped {
            let mut mistakes = Vec::new();
            entries = self
                .catalog
                .with_wrapped(wrapped.all_tools(context.request()).await?, &mut mistakes)
                .into();
            // One bad tool in a list that changes must not take the others with it.
            for mistake in mistakes {
                eprintln!("toolguide: a tool is left out: {mistake}");
            }
        }
        if !self.settings.visible_if.is_empty() {
            let guide_tool = &self.catalog.guide_tool;
            let shown = entries
                .iter()
                .filter(|entry| !Arc::ptr_eq(entry, guide_tool) && self.shows(entry, context));
            entries = self.catalog.completed(shown.cloned().collect()).into();
        }
        Ok(entries)
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handler")
            .field("name", &self.0.settings.name)
            .finish_non_exhaustive()
    }
}
