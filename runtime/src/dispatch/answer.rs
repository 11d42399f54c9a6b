//! The last stage: every call leaves here, where its answer is checked and held to its
//! limit, and its log line written.

use std::sync::Arc;
use std::time::Instant;

use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, ClientCapabilities, ElicitRequestParams, InputRequest};
use tracing::Level;

use super::find::Found;
use super::record::{Ending, Record};
use super::{Dispatcher, size};
use crate::lifecycle::Phase;
use crate::{Context, Outcome, text};

/// One call, from its request to its answer. It is logged when it is dropped, so that a call whose
/// client has left is logged too.
pub struct Visit<'a> {
    dispatcher: &'a Dispatcher,
    /// The name that was asked for.
    name: &'a str,
    pub record: &'a Arc<Record>,
    pub context: &'a Context,
    /// The tool, once it is found.
    pub tool: Option<Found>,
    /// Known only if someone listens to the log.
    started: Option<Instant>,
    /// Known once it is answered, if someone listens.
    answered: Option<(Ending, usize)>,
}

impl<'a> Visit<'a> {
    pub fn new(
        dispatcher: &'a Dispatcher,
        name: &'a str,
        record: &'a Arc<Record>,
        context: &'a Context,
    ) -> Self {
        Self {
            dispatcher,
            name,
            record,
            context,
            tool: None,
            started: tracing::enabled!(target: "toolguide::call", Level::INFO).then(Instant::now),
            answered: None,
        }
    }

    /// The one exit.
    pub async fn leave(mut self, outcome: Outcome) -> Outcome {
        let outcome = outcome.and_then(|response| self.usable(response));
        let outcome = self
            .dispatcher
            .limited(
                outcome,
                self.tool.as_ref(),
                self.record.ending(),
                self.context,
            )
            .await;
        if self.started.is_some() {
            let ending = match (self.record.ending(), &outcome) {
                (Some(ending), _) => ending,
                (None, Ok(CallToolResponse::Task(_))) => Ending::Ran,
                (None, _) => Ending::Denied,
            };
            let made = self.record.made().as_ref().map_or(0, |made| made.bytes());
            self.answered = Some((ending, size::bytes(&outcome) + made));
        }
        outcome
    }

    /// Refuses a response that would leave the client stuck.
    fn usable(&self, response: CallToolResponse) -> Outcome {
        match &response {
            CallToolResponse::InputRequired(asked) => {
                let declared = self.context.request().client_capabilities();
                let declared = declared.unwrap_or_default();
                let mut requests = asked.input_requests.iter().flatten();
                if let Some(needed) = requests.find_map(|(_, ask)| undeclared(ask, &declared)) {
                    return Err(ErrorData::missing_required_client_capability(needed));
                }
            }
            CallToolResponse::Task(_) if !self.dispatcher.info().capabilities.supports_tasks() => {
                let reason = "the tool started a task, but this server does not serve `tasks/get`; \
                              wrap a handler that does, and that declares the tasks extension";
                return Err(ErrorData::internal_error(reason, None));
            }
            CallToolResponse::Task(started) => {
                if let Some(tool) = self.tool.clone() {
                    self.dispatcher
                        .settings
                        .task_tools
                        .note(&started.task.task_id, tool);
                }
                let stopping = self.dispatcher.shutdown.token(Phase::Cancelling);
                self.context.outlive_request(stopping);
            }
            _ => {}
        }
        Ok(response)
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let Some(started) = self.started else {
            return;
        };
        let (ending, answer_bytes) = self.answered.unwrap_or((Ending::Cancelled, 0));
        let name = self.tool.as_ref().map(|tool| tool.entry.info.name());
        tracing::info!(
            target: "toolguide::call",
            tool = text::cut(name.unwrap_or(self.name), 128),
            outcome = ending.word(),
            duration_ms = started.elapsed().as_secs_f64() * 1e3,
            answer_bytes,
            subject = self.context.identity().map(|identity| identity.subject()),
            parameters = self.record.at_fault(),
            "call ended",
        );
    }
}

/// The capability that `request` needs, if the client has not declared it.
pub fn undeclared(
    request: &InputRequest,
    declared: &ClientCapabilities,
) -> Option<ClientCapabilities> {
    let mut needed = ClientCapabilities::default();
    match request {
        InputRequest::CreateMessage(_) if declared.sampling.is_none() => {
            needed.sampling.get_or_insert_default();
        }
        InputRequest::ListRoots(_) if declared.roots.is_none() => {
            needed.roots.get_or_insert_default();
        }
        InputRequest::Elicitation(request) => {
            let (modes, wanted) = (
                &declared.elicitation,
                needed.elicitation.get_or_insert_default(),
            );
            let is_form = matches!(
                request.params,
                ElicitRequestParams::FormElicitationParams { .. }
            );
            match modes {
                Some(modes) if is_form && modes.supports_form() => return None,
                Some(modes) if !is_form && modes.url.is_some() => return None,
                _ if is_form => _ = wanted.form.get_or_insert_default(),
                _ => _ = wanted.url.get_or_insert_default(),
            }
        }
        _ => return None,
    }
    Some(needed)
}
