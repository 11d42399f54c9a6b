//! A call on its way from the request, through the hooks, to its tool.

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::ErrorData;
use rmcp::model::{self, CallToolRequestParams, Extensions, JsonObject};
use tracing::Instrument;

use super::wrapped::Request;
use super::{Handler, Shared, run};
use crate::catalog::{Entry, ToolInfo};
use crate::tool::context::Inner;
use crate::transport::stdio::Slot;
use crate::{Context, Outcome, text};

pub type Hook = Box<dyn Fn(Call) -> BoxFuture<'static, Outcome> + Send + Sync>;

/// A call that has not run yet, as an [`around`](crate::Server::around) hook receives it.
pub struct Call {
    pub(super) shared: Arc<Shared>,
    pub(super) entry: Arc<Entry>,
    pub(super) arguments: Option<JsonObject>,
    pub(super) context: Context,
    pub(super) slot: Option<Slot>,
    /// How many hooks it has been through.
    hooks: usize,
}

impl Call {
    /// The tool that is called.
    pub fn tool(&self) -> &ToolInfo {
        &self.entry.info
    }

    /// The arguments as they were sent: not checked, and with aliases and slips still in them.
    pub fn arguments(&self) -> Option<&JsonObject> {
        self.arguments.as_ref()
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
    pub fn run(mut self) -> impl Future<Output = Outcome> + Send + 'static {
        let shared = self.shared.clone();
        self.hooks += 1;
        match shared.settings.hooks.get(self.hooks - 1) {
            Some(hook) => hook(self),
            None => Box::pin(run::supervised(self)),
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

impl Handler {
    pub(super) async fn call(
        &self,
        params: CallToolRequestParams,
        mut request: Request,
    ) -> Outcome {
        let slot = Slot::take(&mut request);
        let context = Context(Arc::new(Inner {
            request,
            input_responses: params.input_responses,
            request_state: params.request_state,
        }));
        let Some(entry) = self.0.find(&params.name, &context).await? else {
            return Err(self.0.unknown(&params.name, &context).await?);
        };
        let span = tracing::info_span!("tool", name = entry.info.name());
        let call = Call {
            shared: self.0.clone(),
            entry,
            arguments: params.arguments,
            context,
            slot,
            hooks: 0,
        };
        call.run().instrument(span).await
    }
}

impl Shared {
    /// The tool that this caller may call by `name`.
    async fn find(&self, name: &str, context: &Context) -> Result<Option<Arc<Entry>>, ErrorData> {
        let is_guide_tool = name == self.catalog.guide_tool.info.name();
        if !is_guide_tool {
            if let Some(entry) = self.catalog.get(name) {
                return Ok(self.shows(entry, context).then(|| entry.clone()));
            }
            let tool = self.inner().get_tool(name);
            if let Some(entry) = tool.and_then(|tool| self.catalog.wrapped(tool, &mut Vec::new())) {
                return Ok(self.shows(&entry, context).then(|| entry.into()));
            }
        }
        let visible = self.visible(context).await?;
        let listed = visible
            .iter()
            .find(|entry| entry.info.name() == name)
            .cloned();
        // A wrapped handler may answer to names that it does not list. If nothing is hidden, let it.
        let hides =
            !self.catalog.edition.selectors.is_empty() || !self.settings.visible_if.is_empty();
        let unlisted = self.wrapped.is_some() && !hides && !is_guide_tool;
        let unlisted =
            unlisted.then(|| model::Tool::new_with_raw(name.to_owned(), None, JsonObject::new()));
        Ok(listed.or_else(|| unlisted.map(|tool| Entry::unsplit(tool).into())))
    }

    pub(super) async fn unknown(
        &self,
        name: &str,
        context: &Context,
    ) -> Result<ErrorData, ErrorData> {
        let visible = self.visible(context).await?;
        let hint = text::did_you_mean(name, visible.iter().map(|entry| entry.info.name()));
        Ok(ErrorData::invalid_params(
            format!("Unknown tool {}.{hint}", text::quote(name)),
            None,
        ))
    }
}
