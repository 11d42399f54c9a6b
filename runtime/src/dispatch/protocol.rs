//! `ServerHandler` itself. Tools are ours, and everything else is the wrapped handler's.

#![expect(
    deprecated,
    reason = "older protocol revisions still use these requests"
)]

use std::borrow::Cow;

use rmcp::ServerHandler;
use rmcp::model::*;
use rmcp::service::SubscriptionContext;

use super::wrapped::{Notification, Request, passed_through};
use super::{CALLER, Handler, Outcome};
use crate::Context;
use crate::transport::stdio::Slot;

macro_rules! forward {
    (
        requests { $($request:ident($($params:ident: $Params:ty)?) -> $Result:ty;)* }
        notifications { $($notification:ident($($news:ident: $News:ty)?);)* }
    ) => {
        $(async fn $request(&self, $($params: $Params,)? mut request: Request) -> Result<$Result, ErrorData> {
            let _slot = Slot::take(&mut request);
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
        mut request: Request,
    ) -> Result<InitializeResult, ErrorData> {
        let _slot = Slot::take(&mut request);
        Ok(self
            .0
            .as_ours(self.0.inner().initialize(params, request).await?))
    }

    async fn discover(&self, mut request: Request) -> Result<DiscoverResult, ErrorData> {
        let _slot = Slot::take(&mut request);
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
        mut request: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        let _slot = Slot::take(&mut request);
        if params.and_then(|params| params.cursor).is_some() {
            return Err(ErrorData::invalid_params(
                "the list has one page, so no cursor is valid",
                None,
            ));
        }
        let entries = self.0.visible(&Context::new(request)).await?;
        let tools = entries.iter().map(|entry| entry.info.definition.clone());
        // rmcp adds the cache hints: private, and stale at once.
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        let Handler(shared) = self;
        let wrapped = || {
            shared
                .catalog
                .wrapped(shared.inner().get_tool(name)?, &mut Vec::new())
        };
        let entry = shared
            .catalog
            .get(name)
            .cloned()
            .or_else(|| wrapped().map(Into::into))?;
        // An error about its headers would tell a caller that a hidden tool exists.
        let shown = CALLER
            .try_with(|caller| shared.shows(&entry, caller))
            .unwrap_or(true);
        shown.then(|| entry.info.definition.clone())
    }

    fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: Request,
    ) -> impl Future<Output = Outcome> + Send + '_ {
        // Boxed, so that the many requests that are not calls do not carry its size.
        Box::pin(self.call(params, request))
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
            .closing
            .run_until_cancelled(listening)
            .await
            .unwrap_or(Ok(()))
    }
}
