//! The requests that run in rmcp's loop.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{ClientNotification, ClientRequest, ProtocolVersion, ServerConfig, ServerResult};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, Service};

use super::connection::Connection;
use crate::json;
use crate::lifecycle::{Phase, Slot};

/// The handler as rmcp's loop calls it, with our cancellation in place of the loop's.
pub struct InLoop(pub Arc<Connection>);

impl Service<RoleServer> for InLoop {
    async fn handle_request(
        &self,
        request: ClientRequest,
        mut context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        let handler = &self.0.handler;
        let (token, slot) = self.0.controls(&context.id).unwrap_or_default();
        context.ct = token.clone();
        match request {
            // A call minds the server's phases by itself.
            ClientRequest::CallToolRequest(_) => {
                slot.map(|slot| context.extensions.insert(slot));
                Box::pin(handler.handle_request(request, context)).await
            }
            _ => {
                let handled = Box::pin(self.handle_other(request, context, slot));
                let told = async {
                    handler.0.shutdown.reached(Phase::Cancelling).await;
                    token.cancel();
                    std::future::pending().await
                };
                tokio::select! {
                    biased;
                    result = handled => result,
                    never = told => never,
                }
            }
        }
    }

    async fn handle_notification(
        &self,
        mut notification: ClientNotification,
        mut context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let _slot = context.extensions.remove::<Slot>();
        if let ClientNotification::CancelledNotification(cancelled) = &mut notification {
            cancelled.params.request_id = context.extensions.remove();
        }
        let handler = &self.0.handler;
        handler.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        self.0.handler.0.info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Service::supported_protocol_versions(&self.0.handler)
    }
}

impl InLoop {
    /// Lists and resources can be large too, so they are counted and held back as tools are.
    async fn handle_other(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
        slot: Option<Slot>,
    ) -> Result<ServerResult, ErrorData> {
        let (handler, method) = (&self.0.handler, request.method().to_owned());
        let admission = &handler.0.admission;
        if admission.holds_back(&method) {
            context.ct.run_until_cancelled(admission.room()).await;
        }
        let result = handler.handle_request(request, context).await?;
        let bytes = match &result {
            ServerResult::ListToolsResult(list) => list.tools.len() << 10,
            ServerResult::ReadResourceResult(read) => json::size(read),
            ServerResult::GetPromptResult(prompt) => json::size(prompt),
            _ => 0,
        };
        if let Some(slot) = slot {
            admission.hold_answer(&slot, &method, bytes);
        }
        Ok(result)
    }
}
