//! `ServerHandler` itself. Tools, prompts and resources are ours, and the rest is the wrapped handler's.

#![expect(
    deprecated,
    reason = "older protocol revisions still use these requests"
)]

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use rmcp::ServerHandler;
use rmcp::model::*;
use rmcp::service::SubscriptionContext;

use super::Dispatcher;
use super::wrapped::{Notification, Request, passed_through};
use crate::lifecycle::Phase;
use crate::{Context, Outcome};

/// A server as an [`rmcp::ServerHandler`], for any transport. It is cheap to clone.
///
/// [`Server::into_handler`](crate::Server::into_handler) makes one.
#[derive(Clone)]
pub struct Handler(pub(crate) Arc<Dispatcher>);

impl Handler {
    /// The handler for one more session: a clone, but for a fresh handler from
    /// [`Server::wrap_per_session`](crate::Server::wrap_per_session).
    #[must_use]
    pub fn session(&self) -> Self {
        match &self.0.settings.wrap {
            Some(make) => Self(Arc::new(Dispatcher {
                wrapped: Some(make()),
                ..Dispatcher::clone(&self.0)
            })),
            None => self.clone(),
        }
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handler")
            .field("name", &self.0.settings.name)
            .finish_non_exhaustive()
    }
}

macro_rules! forward {
    (
        requests { $($request:ident($($params:ident: $Params:ty)?) -> $Result:ty;)* }
        notifications { $($notification:ident($($news:ident: $News:ty)?);)* }
    ) => {
        $(async fn $request(&self, $($params: $Params,)? request: Request) -> Result<$Result, ErrorData> {
            self.0.inner().$request($($params,)? request).await
        })*
        $(async fn $notification(&self, $($news: $News,)? context: Notification) {
            self.0.inner().$notification($($news,)? context).await;
        })*
    };
}

impl ServerHandler for Handler {
    passed_through!(forward);

    fn get_info(&self) -> ServerConfig {
        self.0.info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.0.inner().supported_protocol_versions()
    }

    async fn initialize(
        &self,
        params: InitializeRequestParams,
        request: Request,
    ) -> Result<InitializeResult, ErrorData> {
        Ok(self
            .0
            .as_ours(self.0.inner().initialize(params, request).await?))
    }

    async fn discover(&self, request: Request) -> Result<DiscoverResult, ErrorData> {
        let theirs = self.0.inner().discover(request).await?;
        let mut info = self.0.inner().get_info();
        (info.capabilities, info.instructions) = (theirs.capabilities, theirs.instructions);
        let mut ours =
            DiscoverResult::from_server_info(theirs.supported_versions, self.0.as_ours(info));
        (ours.ttl_ms, ours.cache_scope) = (theirs.ttl_ms, theirs.cache_scope);
        Ok(ours)
    }

    async fn list_tools(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        if params.and_then(|params| params.cursor).is_some() {
            return Err(ErrorData::invalid_params(
                "the list has one page, so no cursor is valid",
                None,
            ));
        }
        self.0.list(&Context::new(request)).await
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        Some(self.0.named(name)?.info.definition.clone())
    }

    fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: Request,
    ) -> impl Future<Output = Outcome> + Send + '_ {
        // Boxed, so that the many requests that are not calls do not carry its size.
        Box::pin(self.0.call(params, request))
    }

    async fn complete(
        &self,
        params: CompleteRequestParams,
        request: Request,
    ) -> Result<CompleteResult, ErrorData> {
        self.0.complete(params, request).await
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        request: Request,
    ) -> Result<GetPromptResponse, ErrorData> {
        Box::pin(self.0.get_prompt(params, request)).await
    }

    async fn list_prompts(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.0.list_prompts(params, request).await
    }

    async fn list_resources(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.0.list_resources(params, request).await
    }

    async fn list_resource_templates(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        self.0.list_resource_templates(params, request).await
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        request: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Box::pin(self.0.read_resource(params, request)).await
    }

    async fn get_task(
        &self,
        params: GetTaskParams,
        request: Request,
    ) -> Result<GetTaskResult, ErrorData> {
        let reply = self.0.inner().get_task(params, request.clone()).await?;
        Ok(Box::pin(self.0.limited_task(reply, &Context::new(request))).await)
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.0.inner().accepted_subscription_filter(requested)
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let listening = self.0.inner().listen(subscription);
        self.0
            .shutdown
            .token(Phase::Draining)
            .run_until_cancelled(listening)
            .await
            .unwrap_or(Ok(()))
    }
}
