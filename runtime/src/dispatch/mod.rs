//! The way of a call, one file to a stage: [`find`], [`permit`], [`check`], [`hooks`],
//! [`confirm`], [`run`] and [`answer`]. [`handler`] is the way in, as rmcp's `ServerHandler`.

mod answer;
mod blocking;
mod check;
mod confirm;
mod find;
mod finishing;
mod handler;
mod hooks;
mod limit;
mod offer_lists;
mod offers;
mod permit;
mod record;
mod refusal;
mod run;
mod runner;
mod settings;
mod size;
mod structured;
pub mod unparsed;
mod wrapped;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, JsonObject, ServerConfig};
use tracing::Instrument;

pub use confirm::Approvals;
pub use handler::Handler;
pub use hooks::Call;
pub use permit::RateLimit;
#[cfg(feature = "http")]
pub use permit::scopes_needed;
pub use settings::{Factory, Settings};
pub use wrapped::Wrapped;

use crate::builtin::find::INSTRUCTION;
use crate::catalog::Catalog;
use crate::lifecycle::{Admission, Shutdown};
use crate::{Context, Outcome};
use record::{Ending, Record};
use wrapped::{Nothing, Request};

/// Everything that answering a request needs.
#[derive(Clone)]
pub struct Dispatcher {
    pub catalog: Arc<Catalog>,
    pub settings: Arc<Settings>,
    /// This session's wrapped handler.
    pub wrapped: Option<Arc<dyn Wrapped>>,
    pub admission: Arc<Admission>,
    pub shutdown: Shutdown,
    pub blocking: blocking::Blocking,
}

impl Dispatcher {
    async fn call(
        self: &Arc<Self>,
        params: CallToolRequestParams,
        mut request: Request,
    ) -> Outcome {
        // The slot moves out, so that a tool that keeps its context does not keep the slot.
        let record = Record::new(request.extensions.remove());
        let context = Context::of_call(request, params.input_responses, params.request_state);
        let mut visit = answer::Visit::new(self, &params.name, &record, &context);
        let stages = self.stages(&params.name, params.arguments, &mut visit);
        let outcome = AssertUnwindSafe(stages).catch_unwind().await;
        let outcome = outcome.unwrap_or_else(|_| {
            record.end(Ending::Failed);
            Err(ErrorData::internal_error("a hook panicked", None))
        });
        visit.leave(outcome).await
    }

    async fn stages(
        self: &Arc<Self>,
        name: &str,
        mut arguments: Option<JsonObject>,
        visit: &mut answer::Visit<'_>,
    ) -> Outcome {
        let (record, context) = (visit.record, visit.context);
        let found = self.find(name, context).await;
        let mut found = found.inspect_err(|_| record.end(Ending::Refused))?;
        if let Some(class) = found.entry.runs() {
            match self.unwrap(&found.entry, class, arguments, context).await {
                Ok(inner) => (found, arguments) = (inner.0, Some(inner.1)),
                Err(answer) => {
                    record.end(Ending::Refused);
                    return *answer;
                }
            }
        }
        visit.tool = Some(found.clone());
        if let Err(denial) = self.permit(found.entry.scopes(), context) {
            return denial.into_outcome();
        }
        let checked = self.check(&found.entry, arguments, record);
        let span = tracing::info_span!("tool", name = found.entry.info.name());
        let call = Call::new(
            self.clone(),
            found,
            checked,
            context.clone(),
            record.clone(),
        );
        call.run_to_answer().instrument(span).await
    }

    /// Whether this call could send its client anything but the answer.
    #[cfg(feature = "http")]
    pub fn may_reach_client(&self, call: &CallToolRequestParams) -> bool {
        use crate::catalog::{Builtin, Runner};
        let mut entry = self.catalog.get(&call.name);
        if entry.is_some_and(|entry| entry.runs().is_some()) {
            let inner = call
                .arguments
                .as_ref()
                .and_then(|it| it.get("name")?.as_str());
            entry = inner.and_then(|name| self.catalog.get(name));
        }
        let settings = &self.settings;
        match entry.map(|entry| &entry.runner) {
            Some(Runner::Declared { tool, builtin, .. }) => {
                !settings.hooks.is_empty()
                    || tool.confirm.is_some()
                    || settings.states.shares_context(tool.params)
                    // Built-in tools list the wrapped handler, and a ranker gets the context too.
                    || builtin.is_some() && self.wrapped.is_some()
                    || *builtin == Some(Builtin::Find) && settings.ranker.is_some()
            }
            _ => true,
        }
    }

    /// Something that a caller needs scopes for, in the words of an error.
    #[cfg(feature = "http")]
    pub fn first_with_scopes(&self) -> Option<String> {
        let mut entries = self.catalog.authored();
        let entry = entries.find(|entry| !entry.scopes().is_empty())?;
        Some(format!("the {} `{}`", entry.info.kind(), entry.info.name()))
    }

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
        self.declare_offers(&mut info.capabilities);
        info.instructions = instructions.clone().or(info.instructions);
        if self.catalog.is_on_demand() {
            let text = info.instructions.get_or_insert_default();
            text.extend([if text.is_empty() { "" } else { "\n\n" }, INSTRUCTION]);
        }
        info
    }
}
