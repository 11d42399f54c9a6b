//! The user behind a test's client: who they are, and how they answer questions.

use std::fmt;
use std::sync::Arc;

use rmcp::model::{
    ClientCapabilities, ElicitRequestParams, Implementation, InputRequest, InputRequiredResult,
    InputResponses, ProtocolVersion, RequestMetaObject,
};
use serde_json::{Value, json};

use super::Client;
use crate::Identity;

/// What a user does with a question, in [`Client::answering`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Approves.
    Accept,
    /// Fills in a form with this JSON object.
    Submit(Value),
    /// Says no.
    Decline,
    /// Closes the question without an answer.
    Dismiss,
}

#[derive(Clone)]
pub struct User(Arc<dyn Fn(&str) -> Choice + Send + Sync>);

impl Client {
    /// Calls as `identity`. A clone of a client shares its server, so two users can meet on one.
    ///
    /// Without this the caller is the local user, who needs no scopes.
    #[must_use]
    pub fn with_identity(self, identity: Identity) -> Self {
        self.with_extension(identity)
    }

    /// Has `user` read and answer each question, such as that of a `confirm` tool.
    ///
    /// The client then speaks protocol 2026-07-28. Without this it cannot ask.
    ///
    /// ```standalone_crate
    /// use toolguide::serde_json::json;
    /// use toolguide::testing::{Choice, Client};
    ///
    /// /// Deletes a task.
    /// #[toolguide::mcp_tool(destructive, confirm = "Delete task {id}?")]
    /// fn delete_task(id: u32) -> String {
    ///     format!("Deleted {id}.")
    /// }
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let client = Client::new(toolguide::server!())?.answering(|question| match question {
    ///     "Delete task 7?" => Choice::Accept,
    ///     _ => Choice::Decline,
    /// });
    /// assert_eq!(client.call("delete_task", json!({ "id": 7 })).await?.text(), "Deleted 7.");
    /// assert!(client.call("delete_task", json!({ "id": 8 })).await?.is_error());
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn answering(mut self, user: impl Fn(&str) -> Choice + Send + Sync + 'static) -> Self {
        let mut capabilities = ClientCapabilities::default();
        (capabilities.elicitation.get_or_insert_default().form).get_or_insert_default();
        self.request.meta = RequestMetaObject::with_client_context(
            ProtocolVersion::V_2026_07_28,
            Implementation::new("toolguide-testing", env!("CARGO_PKG_VERSION")),
            capabilities,
        );
        self.user = Some(User(Arc::new(user)));
        self
    }
}

impl User {
    /// The answers to the forms in `asked`. The client has declared that it takes nothing else.
    pub fn answer(&self, asked: &InputRequiredResult) -> InputResponses {
        let mut answers = InputResponses::new();
        for (key, request) in asked.input_requests.iter().flatten() {
            if let InputRequest::Elicitation(request) = request
                && let ElicitRequestParams::FormElicitationParams { message, .. } = &request.params
            {
                let answer = match self.0(message) {
                    Choice::Accept => json!({ "action": "accept", "content": {} }),
                    Choice::Submit(content) => json!({ "action": "accept", "content": content }),
                    Choice::Decline => json!({ "action": "decline" }),
                    Choice::Dismiss => json!({ "action": "cancel" }),
                };
                answers.insert(key.clone(), answer);
            }
        }
        answers
    }
}

impl fmt::Debug for User {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("User")
    }
}
