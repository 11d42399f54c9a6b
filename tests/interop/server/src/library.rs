//! Prompts, resources and subscriptions: an ordinary rmcp handler, which `wrap` passes through.

use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tokio::sync::broadcast;
use toolguide::{mcp_tool, mcp_tools};

use crate::content::{PNG, test_image_content};
use crate::rounds::elicitation;
use crate::wire;

type Request = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Answer<T> = Result<T, ErrorData>;

const PROMPTS: [(&str, &str, &[&str]); 5] = [
    ("test_simple_prompt", "Is one sentence.", &[]),
    (
        "test_prompt_with_arguments",
        "Repeats its arguments.",
        &["arg1", "arg2"],
    ),
    (
        "test_prompt_with_embedded_resource",
        "Embeds a resource.",
        &["resourceUri"],
    ),
    ("test_prompt_with_image", "Holds an image.", &[]),
    (
        "test_input_required_result_prompt",
        "Asks the user first.",
        &[],
    ),
];

#[derive(Clone, Copy)]
enum Changed {
    Tools,
    Prompts,
}

#[derive(Clone)]
pub struct Library(broadcast::Sender<Changed>);

#[mcp_tools]
impl Library {
    pub fn new() -> Self {
        Self(broadcast::Sender::new(16))
    }

    /// Tells subscribers to list the tools again, and returns how many there are.
    #[mcp_tool]
    async fn test_trigger_tool_change(&self) -> usize {
        self.0.send(Changed::Tools).unwrap_or(0)
    }

    /// Announces new prompts to whoever listens, and counts the listeners.
    #[mcp_tool]
    async fn test_trigger_prompt_change(&self) -> usize {
        self.0.send(Changed::Prompts).unwrap_or(0)
    }
}

impl ServerHandler for Library {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(wire!({
            "tools": { "listChanged": true },
            "prompts": { "listChanged": true },
            "resources": { "subscribe": true },
            "completions": {},
            "logging": {},
        }))
    }

    async fn list_prompts(&self, _: Page, _: Request) -> Answer<ListPromptsResult> {
        let prompts = PROMPTS.map(|(name, description, arguments)| {
            let arguments = arguments
                .iter()
                .map(|&name| PromptArgument::new(name).with_required(true));
            Prompt::new(name, Some(description), Some(arguments.collect()))
        });
        Ok(ListPromptsResult::with_all_items(prompts.into()))
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        _: Request,
    ) -> Answer<GetPromptResponse> {
        let argument = |name: &str| {
            let value = params
                .arguments
                .as_ref()
                .and_then(|all| all.get(name)?.as_str());
            value.ok_or_else(|| ErrorData::invalid_params(format!("{name} is missing"), None))
        };
        let blocks = match params.name.as_str() {
            "test_simple_prompt" => {
                vec![ContentBlock::text("This is a simple prompt for testing.")]
            }
            "test_prompt_with_arguments" => {
                let (first, second) = (argument("arg1")?, argument("arg2")?);
                vec![ContentBlock::text(format!(
                    "arg1='{first}', arg2='{second}'"
                ))]
            }
            "test_prompt_with_embedded_resource" => vec![
                ContentBlock::embedded_text(argument("resourceUri")?, "Embedded text."),
                ContentBlock::text("Read the resource above."),
            ],
            "test_prompt_with_image" => {
                vec![test_image_content(), ContentBlock::text("Describe it.")]
            }
            "test_input_required_result_prompt" => {
                let answers = params.input_responses.as_ref();
                let Some(answer) = answers.and_then(|answers| answers.get("user_context")) else {
                    let requests = wire!({ "user_context": elicitation("context") });
                    return Ok(InputRequiredResult::new(Some(requests), None).into());
                };
                vec![ContentBlock::text(answer["content"]["context"].to_string())]
            }
            name => {
                return Err(ErrorData::invalid_params(
                    format!("no prompt {name:?}"),
                    None,
                ));
            }
        };
        let messages = blocks
            .into_iter()
            .map(|block| PromptMessage::new(Role::User, block));
        Ok(GetPromptResult::new(messages.collect()).into())
    }

    async fn list_resources(&self, _: Page, _: Request) -> Answer<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(vec![
            Resource::new("test://static-text", "text").with_description("A sentence."),
            Resource::new("test://static-binary", "binary").with_description("An image."),
        ]))
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Request,
    ) -> Answer<ListResourceTemplatesResult> {
        let template = ResourceTemplate::new("test://template/{id}/data", "data");
        Ok(ListResourceTemplatesResult::with_all_items(vec![template]))
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        _: Request,
    ) -> Answer<ReadResourceResponse> {
        let uri = params.uri.as_str();
        let contents = match uri.split('/').collect::<Vec<_>>()[..] {
            ["test:", "", "static-text"] => {
                ResourceContents::text("This is the content of the static text resource.", uri)
            }
            ["test:", "", "static-binary"] => {
                ResourceContents::blob(PNG, uri).with_mime_type("image/png")
            }
            ["test:", "", "template", id, "data"] => {
                ResourceContents::text(json!({ "id": id }).to_string(), uri)
                    .with_mime_type("application/json")
            }
            _ => {
                return Err(ErrorData::resource_not_found(
                    "no such resource",
                    Some(json!({ "uri": uri })),
                ));
            }
        };
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    // No resource ever changes, and the suite sets only the level that is logged, so these
    // three have nothing to remember.
    async fn subscribe(&self, _: SubscribeRequestParams, _: Request) -> Answer<()> {
        Ok(())
    }

    async fn unsubscribe(&self, _: UnsubscribeRequestParams, _: Request) -> Answer<()> {
        Ok(())
    }

    async fn set_level(&self, _: SetLevelRequestParams, _: Request) -> Answer<()> {
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Answer<()> {
        let (mut changes, sink) = (self.0.subscribe(), subscription.sink());
        loop {
            // The sink refuses what the client did not ask for.
            let _ = tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                Ok(changed) = changes.recv() => match changed {
                    Changed::Tools => sink.notify_tool_list_changed().await,
                    Changed::Prompts => sink.notify_prompt_list_changed().await,
                },
            };
        }
    }
}
