//! Stage four: the author's hooks, which see a checked call and decide whether it runs.

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::model::{Extensions, JsonObject};

use super::check::Checked;
use super::find::Found;
use super::finishing::Finishing;
use super::record::Record;
use super::{Dispatcher, confirm, run};
use crate::catalog::{Entry, Kind, ToolInfo};
use crate::tool::output::failure;
use crate::{Context, Outcome};

/// A call that has not run yet, as an [`around`](crate::Server::around) hook receives it.
pub struct Call {
    pub(super) dispatcher: Arc<Dispatcher>,
    pub(super) entry: Arc<Entry>,
    pub(super) is_known: bool,
    pub(super) checked: Checked,
    pub(super) context: Context,
    pub(super) record: Arc<Record>,
    /// How many hooks it has been through.
    hooks: usize,
}

impl Call {
    /// The tool that is called.
    pub fn tool(&self) -> &ToolInfo {
        &self.entry.info
    }

    /// The arguments as the tool gets them: under their own names, mended, and with defaults.
    ///
    /// A wrapped tool gets them as they were sent. If the call
    /// [`is_refused`](Self::is_refused), they may be anything.
    pub fn arguments(&self) -> Option<&JsonObject> {
        self.checked.arguments.as_ref()
    }

    /// Whether the arguments are wrong. [`run`](Self::run) then gives the refusal, and the tool
    /// does not run.
    pub fn is_refused(&self) -> bool {
        self.checked.values.is_err()
    }

    /// Whether the server has a tool of this name.
    ///
    /// A wrapped handler is also offered names that it does not list. Such a name is the caller's
    /// own text, so keep it out of metrics.
    pub fn is_listed(&self) -> bool {
        self.is_known
    }

    /// The caller and its request.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Attaches values for the tool to find in [`Context::extensions`].
    pub fn extensions_mut(&mut self) -> &mut Extensions {
        &mut Arc::make_mut(&mut self.context.0).request.extensions
    }

    /// Runs the remaining hooks and the tool.
    ///
    /// If this future is dropped, a tool that is not `read_only` still runs to its end.
    pub fn run(self) -> impl Future<Output = Outcome> + Send + 'static {
        Finishing::new(self.must_finish(), self.next())
    }

    fn next(mut self) -> BoxFuture<'static, Outcome> {
        let dispatcher = self.dispatcher.clone();
        self.hooks += 1;
        let hook = dispatcher.settings.hooks.get(self.hooks - 1);
        match hook.filter(|_| self.tool().kind() == Kind::Tool) {
            Some(hook) => hook(self),
            None => match self.entry.question().filter(|_| !self.is_refused()) {
                Some(question) => Box::pin(confirm::then_run(self, question)),
                None => Box::pin(run::supervised(self)),
            },
        }
    }

    pub(super) fn new(
        dispatcher: Arc<Dispatcher>,
        Found { entry, is_known }: Found,
        checked: Checked,
        context: Context,
        record: Arc<Record>,
    ) -> Self {
        Self {
            dispatcher,
            entry,
            is_known,
            checked,
            context,
            record,
            hooks: 0,
        }
    }

    /// A plain `fn` cannot be stopped, and a write must not be.
    pub(super) fn must_finish(&self) -> bool {
        self.entry.blocks() || !self.entry.info.is_read_only()
    }

    /// [`run`](Self::run), or the answer that is due before a call that must finish has finished.
    pub(super) async fn run_to_answer(self) -> Outcome {
        let record = self.record.clone();
        tokio::select! {
            biased;
            outcome = self.run() => outcome,
            reason = record.early_answer() => failure(reason),
        }
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Arguments can hold secrets, and `Debug` ends up in logs.
        f.debug_struct("Call")
            .field("tool", &self.tool().name())
            .finish_non_exhaustive()
    }
}
