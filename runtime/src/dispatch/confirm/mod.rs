//! Between the hooks and the run: a tool with a `confirm` question waits for its user's approval.
//!
//! From protocol 2026-07-28 the question ends the request, and the client repeats the call with the
//! answer and our [`approval`] state. An older client is asked while its request stays open.

mod approval;
mod question;

use std::sync::Arc;

use rmcp::model::{
    CallToolResponse, ClientResult, ElicitRequest, ElicitResult, ElicitationAction, InputRequest,
    InputRequests, InputRequiredResult, InputResponses, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use serde::Deserialize;

pub use approval::Approvals;

use super::answer::undeclared;
use super::record::Ending;
use super::{Call, run};
use crate::lifecycle::Phase;
use crate::tool::output::failure;
use crate::{Context, Outcome, Shutdown};
use approval::{Binding, Invalid, PATIENCE, Step};

/// The question's name among `inputRequests`.
const KEY: &str = "confirm";

/// Why a call has no approval.
#[derive(Clone, Copy)]
enum Denial {
    Declined,
    Dismissed,
    Unanswered,
    CannotAsk,
    NoSession,
    ClientFailed,
    Foreign,
    Cancelled,
}

/// Runs `call` if its user approves of `template`, filled in with its arguments.
pub async fn then_run(call: Call, template: &str) -> Outcome {
    let request = call.context.request();
    let question = question::request(template, call.arguments());
    let declared = request.client_capabilities().unwrap_or_default();
    let can_ask = undeclared(&InputRequest::Elicitation(question.clone()), &declared).is_none();
    let has_rounds = (request.protocol_version()).is_some_and(|version| !version.has_initialize());
    if !has_rounds && call.dispatcher.settings.is_stateless {
        deny(&call, Denial::NoSession)
    } else if !can_ask {
        deny(&call, Denial::CannotAsk)
    } else if has_rounds {
        in_rounds(call, question).await
    } else {
        match ask_now(&call.context, &call.dispatcher.shutdown, question).await {
            Ok(()) => run::supervised(call).await,
            Err(denial) => deny(&call, denial),
        }
    }
}

async fn in_rounds(mut call: Call, question: ElicitRequest) -> Outcome {
    let (settings, context) = (call.dispatcher.settings.clone(), call.context.clone());
    let subject = context.identity().map(|identity| identity.subject());
    let binding = Binding::new(
        &settings.name,
        call.tool().name(),
        subject,
        call.arguments(),
    );
    let approvals = &settings.approvals;
    let step = (context.request_state()).map(|state| approvals.redeem(state, &binding));
    let answer = (context.input_responses())
        .and_then(|responses| ElicitResult::deserialize(responses.get(KEY)?).ok());
    match (step, answer) {
        (Some(Err(Invalid::Foreign)), _) => return deny(&call, Denial::Foreign),
        (Some(Ok(Step::Asked)), Some(answer)) => match verdict(&answer) {
            Ok(()) => show_the_tool(&mut call, None, None),
            Err(denial) => return deny(&call, denial),
        },
        (Some(Ok(Step::Approved(state))), _) => {
            show_the_tool(&mut call, context.input_responses().cloned(), state);
        }
        _ => {
            call.record.end(Ending::Asked);
            let requests = InputRequests::from([(KEY.into(), InputRequest::Elicitation(question))]);
            let state = approvals.issue(Step::Asked, &binding);
            return Ok(InputRequiredResult::new(Some(requests), Some(state)).into());
        }
    }
    let mut outcome = run::supervised(call).await;
    // A tool with rounds of its own is approved once, so its state travels inside ours.
    if let Ok(CallToolResponse::InputRequired(asked)) = &mut outcome {
        let step = Step::Approved(asked.request_state.take());
        asked.request_state = Some(approvals.issue(step, &binding));
    }
    outcome
}

/// Puts the tool's own round in the place of ours.
fn show_the_tool(call: &mut Call, responses: Option<InputResponses>, state: Option<String>) {
    let context = Arc::make_mut(&mut call.context.0);
    (context.input_responses, context.request_state) = (responses, state);
}

async fn ask_now(
    context: &Context,
    shutdown: &Shutdown,
    question: ElicitRequest,
) -> Result<(), Denial> {
    let (request, options) = (
        ServerRequest::ElicitRequest(question),
        PeerRequestOptions::no_options(),
    );
    let sent = context
        .peer()
        .send_cancellable_request(request, options)
        .await;
    let mut asked = sent.map_err(|_| Denial::ClientFailed)?;
    let denial = tokio::select! {
        answer = &mut asked.rx => return match answer {
            Ok(Ok(ClientResult::ElicitResult(answer))) => verdict(&answer),
            _ => Err(Denial::ClientFailed),
        },
        () = tokio::time::sleep(PATIENCE) => Denial::Unanswered,
        () = context.cancelled() => Denial::Cancelled,
        () = shutdown.reached(Phase::Cancelling) => Denial::Cancelled,
    };
    // Takes the question off the user's screen, without waiting for a client that does not read.
    tokio::spawn(asked.cancel(None));
    Err(denial)
}

fn verdict(answer: &ElicitResult) -> Result<(), Denial> {
    match answer.action {
        ElicitationAction::Accept => Ok(()),
        ElicitationAction::Decline => Err(Denial::Declined),
        _ => Err(Denial::Dismissed),
    }
}

fn deny(call: &Call, denial: Denial) -> Outcome {
    let reason = match denial {
        Denial::Declined => "the user declined. Do not call it again unless they ask.",
        Denial::Dismissed => "the user dismissed the question without an answer.",
        Denial::Unanswered => "the user did not answer in time.",
        Denial::CannotAsk => {
            "it needs the user's approval, and this client cannot ask for it (MCP elicitation). \
             Tell the user."
        }
        Denial::NoSession => {
            "it needs the user's approval. A client older than protocol 2026-07-28 can only be \
             asked in a session, and this server keeps none. Tell the user."
        }
        Denial::ClientFailed => {
            "it needs the user's approval, and the client failed to ask for it."
        }
        Denial::Foreign => {
            "the approval was not issued for this user and these arguments. Call it afresh. If \
             that fails too, the server's processes need one `approval_key`."
        }
        Denial::Cancelled => "it was cancelled while the user was asked.",
    };
    call.record.end(match denial {
        Denial::Cancelled => Ending::Cancelled,
        _ => Ending::Denied,
    });
    failure(format!("`{}` did not run: {reason}", call.tool().name()))
}
