//! A request that no client sent, for asking a handler something at start or in a test.

use std::convert::Infallible;
use std::future::ready;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, serve_directly};
use rmcp::transport::Transport;
use rmcp::{RoleServer, Service};

/// Whatever is sent to this request's peer fails at once.
pub fn request() -> RequestContext<RoleServer> {
    // rmcp hands out a peer only with a running service, so start one that never runs.
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    let runtime = runtime.expect("a runtime without drivers needs nothing from the system");
    let peer = {
        let _entered = runtime.enter();
        serve_directly(Nowhere, Nowhere, None).peer().clone()
    };
    runtime.shutdown_background();
    RequestContext::new(RequestId::Number(0), peer)
}

/// Both ends of that service. rmcp's own would add a second dispatcher and parser to every link.
struct Nowhere;

impl Service<RoleServer> for Nowhere {
    async fn handle_request(
        &self,
        _: ClientRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        Ok(ServerResult::empty(()))
    }

    async fn handle_notification(
        &self,
        _: ClientNotification,
        _: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ServerConfig {
        ServerConfig::default()
    }
}

impl Transport<RoleServer> for Nowhere {
    type Error = Infallible;

    fn send(
        &mut self,
        _: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + 'static {
        ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        None
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
