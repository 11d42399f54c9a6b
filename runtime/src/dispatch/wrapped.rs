//! An rmcp handler with its type erased, so that the serving code is compiled once, here.

#![expect(
    deprecated,
    reason = "older protocol revisions still use these requests"
)]

use std::borrow::Cow;
use std::collections::HashSet;

use futures_util::future::BoxFuture;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};

pub type Request = RequestContext<RoleServer>;
pub type Notification = NotificationContext<RoleServer>;
type Answer<'a, T> = BoxFuture<'a, Result<T, ErrorData>>;

const MOST_PAGES: usize = 10_000;

/// Stands in for the wrapped handler when there is none, with rmcp's own defaults.
pub struct Nothing;

impl ServerHandler for Nothing {}

/// Calls `$each!` with the requests and the notifications that pass through untouched.
macro_rules! passed_through {
    ($each:ident) => {
        $each! {
            requests {
                ping() -> ();
                set_level(params: SetLevelRequestParams) -> ();
                subscribe(params: SubscribeRequestParams) -> ();
                unsubscribe(params: UnsubscribeRequestParams) -> ();
                update_task(params: UpdateTaskParams) -> ();
                cancel_task(params: CancelTaskParams) -> ();
                list_skills(params: Option<PaginatedRequestParams>) -> ListSkillsResult;
                get_skill(params: GetSkillRequestParams) -> GetSkillResult;
                read_resource_directory(params: ReadResourceDirectoryRequestParams) -> ReadResourceDirectoryResult;
                on_custom_request(params: CustomRequest) -> CustomResult;
            }
            notifications {
                on_cancelled(params: CancelledNotificationParam);
                on_progress(params: ProgressNotificationParam);
                on_initialized();
                on_roots_list_changed();
                on_custom_notification(params: CustomNotification);
            }
        }
    };
}
pub(super) use passed_through;

/// Declares the trait and its one implementation from the same signatures.
macro_rules! erased {
    (
        requests { $($request:ident($($params:ident: $Params:ty)?) -> $Result:ty;)* }
        notifications { $($notification:ident($($news:ident: $News:ty)?);)* }
    ) => {
        erased! {
            now {
                get_info() -> ServerConfig;
                get_tool(name: &str) -> Option<Tool>;
                supported_protocol_versions() -> Cow<'static, [ProtocolVersion]>;
                accepted_subscription_filter(requested: &SubscriptionFilter) -> Option<SubscriptionFilter>;
            }
            later {
                initialize(params: InitializeRequestParams, request: Request) -> Answer<'_, InitializeResult>;
                discover(request: Request) -> Answer<'_, DiscoverResult>;
                list_tools(params: Option<PaginatedRequestParams>, request: Request) -> Answer<'_, ListToolsResult>;
                call_tool(params: CallToolRequestParams, request: Request) -> Answer<'_, CallToolResponse>;
                complete(params: CompleteRequestParams, request: Request) -> Answer<'_, CompleteResult>;
                get_prompt(params: GetPromptRequestParams, request: Request) -> Answer<'_, GetPromptResponse>;
                list_prompts(params: Option<PaginatedRequestParams>, request: Request) -> Answer<'_, ListPromptsResult>;
                list_resources(params: Option<PaginatedRequestParams>, request: Request) -> Answer<'_, ListResourcesResult>;
                list_resource_templates(params: Option<PaginatedRequestParams>, request: Request) -> Answer<'_, ListResourceTemplatesResult>;
                read_resource(params: ReadResourceRequestParams, request: Request) -> Answer<'_, ReadResourceResponse>;
                get_task(params: GetTaskParams, request: Request) -> Answer<'_, GetTaskResult>;
                listen(subscription: SubscriptionContext) -> Answer<'_, ()>;
                $($request($($params: $Params,)? request: Request) -> Answer<'_, $Result>;)*
                $($notification($($news: $News,)? context: Notification) -> BoxFuture<'_, ()>;)*
            }
        }
    };
    (
        now { $($now:ident($($a:ident: $A:ty),*) -> $Now:ty;)* }
        later { $($later:ident($($b:ident: $B:ty),*) -> $Later:ty;)* }
    ) => {
        pub trait Wrapped: Send + Sync {
            $(fn $now(&self, $($a: $A),*) -> $Now;)*
            $(fn $later(&self, $($b: $B),*) -> $Later;)*
        }

        impl<H: ServerHandler> Wrapped for H {
            $(fn $now(&self, $($a: $A),*) -> $Now {
                ServerHandler::$now(self, $($a),*)
            })*
            $(fn $later(&self, $($b: $B),*) -> $Later {
                Box::pin(ServerHandler::$later(self, $($b),*))
            })*
        }
    };
}

passed_through!(erased);

impl dyn Wrapped {
    /// Every page of its tools, as it lists them for this request.
    pub async fn all_tools(&self, request: &Request) -> Result<ListToolsResult, ErrorData> {
        let mut all = ListToolsResult::default();
        let mut cursors = HashSet::new();
        let mut params = None;
        loop {
            let page = match self.list_tools(params, request.clone()).await {
                Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(all),
                page => page?,
            };
            // The whole may be cached only as long, and as widely, as each of its pages.
            if cursors.is_empty() {
                (all.ttl_ms, all.cache_scope) = (page.ttl_ms, page.cache_scope);
            }
            all.ttl_ms = all.ttl_ms.min(page.ttl_ms);
            all.cache_scope = all
                .cache_scope
                .filter(|_| all.cache_scope == page.cache_scope);
            // Every search reads the list, so a lone page is not copied.
            match all.tools.is_empty() {
                true => all.tools = page.tools,
                false => all.tools.extend(page.tools),
            }
            let Some(cursor) = page.next_cursor else {
                return Ok(all);
            };
            if !cursors.insert(cursor.clone()) || cursors.len() > MOST_PAGES {
                return Err(ErrorData::internal_error(
                    "the wrapped handler's tool pages never end",
                    None,
                ));
            }
            params = Some(PaginatedRequestParams::default().with_cursor(Some(cursor)));
        }
    }
}
