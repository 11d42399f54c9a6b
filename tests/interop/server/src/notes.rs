//! Tools that need an identity, a scope or the user.

use std::sync::atomic::{AtomicUsize, Ordering};

use rmcp::model::*;
use serde_json::json;
use toolguide::{Context, Identity, mcp_tool};

use crate::requests::form;
use crate::wire;

fn caller(context: &Context) -> &Identity {
    context
        .identity()
        .expect("these tools are served with OAuth")
}

/// Gives the caller's subject and scopes.
#[mcp_tool(read_only, tags = ["oauth"])]
async fn who_am_i(context: Context) -> String {
    // An author's own logging must not show the token either.
    tracing::debug!(?context, "called");
    let who = caller(&context);
    format!("{}: {}", who.subject(), who.scopes().join(" "))
}

/// Needs more than every caller has.
#[mcp_tool(tags = ["oauth"], scopes = ["notes:write"])]
async fn write_note(context: Context) -> String {
    format!("{} wrote.", caller(&context).subject())
}

/// Counts the calls that the user has approved.
#[mcp_tool(destructive, confirm = "Delete the note {title}?")]
async fn delete_note(
    /// Which note.
    title: &str,
) -> String {
    static DELETED: AtomicUsize = AtomicUsize::new(1);
    format!(
        "Deleted {title}, {} in all.",
        DELETED.fetch_add(1, Ordering::Relaxed)
    )
}

/// Asks for a value on every revision, as the manual does.
#[mcp_tool]
async fn sign_note(call: Context) -> Result<CallToolResponse, rmcp::ServiceError> {
    let form = ElicitRequest::new(wire!(form(
        "Sign as whom?",
        json!({ "name": { "type": "string" } })
    )));
    let version = call.request().protocol_version();
    let answer = match call.input_responses().and_then(|all| all.get("signer")) {
        Some(answer) => answer.clone(),
        None if version.is_none_or(|version| version.has_initialize()) => {
            json!(
                call.peer()
                    .send_request(ServerRequest::ElicitRequest(form))
                    .await?
            )
        }
        None => {
            let forms = [("signer".into(), InputRequest::Elicitation(form))];
            return Ok(InputRequiredResult::from_input_requests(forms.into()).into());
        }
    };
    let text = format!(
        "Signed by {}.",
        answer["content"]["name"].as_str().unwrap_or("nobody")
    );
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into())
}
