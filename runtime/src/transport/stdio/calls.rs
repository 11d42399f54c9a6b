//! Runs `tools/call` requests as tasks of our own.
//!
//! rmcp's loop would pass each through two more tasks and a channel, which costs
//! more than a small call does. Its checks of the request and the result still run.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use futures_util::FutureExt;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientRequest, JsonRpcRequest, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, Peer, RoleServer, Service};
use tokio_util::sync::CancellationToken;

use super::Slot;
use super::inbox::cancelled_request;
use super::outbox::Outbox;
use crate::Handler;

pub struct Calls {
    handler: Handler,
    outbox: Arc<Outbox>,
    /// Known once rmcp has opened the session. Until then rmcp runs calls too.
    pub peer: OnceLock<Peer<RoleServer>>,
    unanswered: Mutex<HashMap<RequestId, CancellationToken>>,
}

impl Calls {
    pub fn new(handler: Handler, outbox: Arc<Outbox>) -> Self {
        Self {
            handler,
            outbox,
            peer: OnceLock::new(),
            unanswered: Mutex::default(),
        }
    }

    fn unanswered(&self) -> MutexGuard<'_, HashMap<RequestId, CancellationToken>> {
        self.unanswered
            .lock()
            .expect("nothing panics under this lock")
    }

    /// Starts `message` if it is a call, and otherwise gives it back for rmcp.
    pub fn take(self: &Arc<Self>, message: Message) -> Option<Message> {
        match (message, self.peer.get()) {
            (
                Message::Request(JsonRpcRequest {
                    id,
                    request: ClientRequest::CallToolRequest(mut call),
                    ..
                }),
                Some(peer),
            ) => {
                let mut context = RequestContext::new(id, peer.clone());
                context.meta = call.extensions.remove().unwrap_or_default();
                context.extensions = std::mem::take(&mut call.extensions);
                self.unanswered()
                    .insert(context.id.clone(), context.ct.clone());
                tokio::spawn(self.clone().answer(Box::new((call.into(), context))));
                None
            }
            (message, _) => {
                if let Some(id) = cancelled_request(&message)
                    && let Some(token) = self.unanswered().remove(id)
                {
                    token.cancel();
                }
                Some(message)
            }
        }
    }

    async fn answer(self: Arc<Self>, request: Box<(ClientRequest, RequestContext<RoleServer>)>) {
        let (call, context) = *request;
        // The end of the session waits for every slot, so this one lasts until the answer is queued.
        let (id, slot) = (
            context.id.clone(),
            context.extensions.get::<Slot>().cloned(),
        );
        let handled =
            AssertUnwindSafe(Box::pin(self.handler.handle_request(call, context))).catch_unwind();
        let panicked = |_| Err(ErrorData::internal_error("a hook panicked", None));
        let result = handled.await.unwrap_or_else(panicked);
        // A cancelled request gets no answer.
        let Some(token) = self.unanswered().remove(&id) else {
            return;
        };
        token.cancel();
        let answer = match result {
            Ok(result) => ServerJsonRpcMessage::response(result, id),
            Err(error) => ServerJsonRpcMessage::error(error, Some(id)),
        };
        if slot.as_ref().is_some_and(Slot::is_alone) {
            self.outbox.push_alone(&answer);
        } else {
            self.outbox.push(&answer);
        }
    }
}
