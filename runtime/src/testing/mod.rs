//! An in-memory client for a server's own tests.
//!
//! Calls go through the code that serves them: argument checks, hooks, editions and timeouts.
//!
//! ```standalone_crate
//! use toolguide::serde_json::json;
//! use toolguide::testing::Client;
//!
//! /// Adds two numbers. <<GUIDE>> The sum is exact.
//! #[toolguide::mcp_tool(read_only)]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::new(toolguide::server!())?;
//! assert_eq!(client.call("add", json!({ "a": 2, "b": "3" })).await?.text(), "5");
//! assert!(client.call("add", json!({ "a": 2 })).await?.is_error());
//! assert_eq!(client.guide("add").await?.as_deref(), Some("The sum is exact."));
//! # Ok(()) }
//! ```

mod answer_sizes;
mod offers;
mod user;

use std::fmt;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, DEFAULT_MRTR_MAX_ROUNDS, JsonObject,
    Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use toolguide_rules::{CATALOG_META, GUIDE_TOOL};

pub use answer_sizes::{AnswerSize, AnswerSizes};
pub use user::Choice;

use crate::catalog::Class;
use crate::server::{Way, block_on};
use crate::tool::no_client;
use crate::{Context, Handler, Result, Server};

/// A [`Context`] with no client behind it, to call a tool's function directly.
pub fn context() -> Context {
    Context::new(no_client::request())
}

/// A client of one server. It takes no notifications.
#[derive(Clone, Debug)]
pub struct Client {
    handler: Handler,
    request: RequestContext<RoleServer>,
    user: Option<user::User>,
    through_runners: bool,
}

/// What a call returned.
#[derive(Clone, Debug)]
pub struct Reply(pub CallToolResult);

impl Client {
    /// Starts `server`.
    ///
    /// # Errors
    ///
    /// Where [`Server::run`] would not start.
    pub fn new(server: Server) -> Result<Self> {
        Ok(Self {
            handler: block_on(server.start(Way::Testing))??,
            request: no_client::request(),
            user: None,
            through_runners: false,
        })
    }

    /// Attaches `value` to every request, as a transport or a middleware does.
    #[must_use]
    pub fn with_extension<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        self.request.extensions.insert(value);
        self
    }

    /// Acts as a model does on an [`on_demand`](Server::on_demand) server: it knows every tool, and
    /// calls each through the runner of its class.
    #[must_use]
    pub fn through_runners(mut self) -> Self {
        self.request.meta.insert(CATALOG_META.into(), true.into());
        self.through_runners = true;
        self
    }

    /// What `tools/list` serves.
    pub async fn tools(&self) -> Result<Vec<Tool>, ErrorData> {
        Ok(self.handler.list_tools(None, self.request()).await?.tools)
    }

    /// Calls a tool with a JSON object of arguments.
    ///
    /// # Errors
    ///
    /// On a protocol error, such as an unknown tool, or if the tool asks for input and nobody is
    /// [`answering`](Self::answering). A refused or failed call is a [`Reply`] that
    /// [`is_error`](Reply::is_error).
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Reply, ErrorData> {
        let mut params =
            CallToolRequestParams::new(tool.to_owned()).with_arguments(object(arguments)?);
        if self.through_runners {
            let known = self.tools().await?.into_iter().find(|it| it.name == tool);
            if let Some(class) = known.as_ref().map(Class::of) {
                let inner = [
                    ("name", tool.into()),
                    ("arguments", params.arguments.into()),
                ];
                let inner = inner.map(|(key, value)| (key.to_owned(), value));
                params = CallToolRequestParams::new(class.runner())
                    .with_arguments(inner.into_iter().collect());
            }
        }
        let mut rounds = 0..DEFAULT_MRTR_MAX_ROUNDS;
        loop {
            let response = self.handler.call_tool(params.clone(), self.request());
            match (response.await?, &self.user) {
                (CallToolResponse::Complete(result), _) => return Ok(Reply(result)),
                (CallToolResponse::InputRequired(asked), Some(user)) if rounds.next().is_some() => {
                    params.input_responses = Some(user.answer(&asked));
                    params.request_state = asked.request_state;
                }
                (other, _) => return Err(incomplete(other)),
            }
        }
    }

    /// A tool's guide without its topics, if it has one.
    pub async fn guide(&self, tool: &str) -> Result<Option<String>, ErrorData> {
        let reply = self.call(GUIDE_TOOL, json!({ "tools": [tool] })).await?;
        Ok(reply.json()["tools"][0]["guide"]
            .as_str()
            .map(str::to_owned))
    }

    fn request(&self) -> RequestContext<RoleServer> {
        let mut request = self.request.clone();
        request.ct = request.ct.child_token();
        request
    }
}

fn object(arguments: Value) -> Result<JsonObject, ErrorData> {
    match arguments {
        Value::Object(arguments) => Ok(arguments),
        _ => Err(ErrorData::invalid_params(
            "arguments must be a JSON object",
            None,
        )),
    }
}

fn incomplete(response: impl fmt::Debug) -> ErrorData {
    ErrorData::internal_error(format!("the call did not complete: {response:?}"), None)
}

impl Reply {
    /// Whether the call was refused or failed.
    pub fn is_error(&self) -> bool {
        self.0.is_error == Some(true)
    }

    /// The text blocks, one to a line.
    pub fn text(&self) -> String {
        let blocks = self
            .0
            .content
            .iter()
            .filter_map(|block| Some(&*block.as_text()?.text));
        blocks.collect::<Vec<_>>().join("\n")
    }

    /// The structured content, or else the text as JSON, or else `null`.
    pub fn json(&self) -> Value {
        let structured = self.0.structured_content.clone();
        structured.unwrap_or_else(|| serde_json::from_str(&self.text()).unwrap_or_default())
    }
}
