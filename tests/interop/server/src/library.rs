//! Subscriptions and log levels: an ordinary rmcp handler, which `wrap` passes through.

use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::broadcast;
use toolguide::{mcp_tool, mcp_tools};

use crate::wire;

type Request = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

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
            "logging": {},
        }))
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
