//! Joins HTTP requests to rmcp's loop, for one session or for one request that has none.

use std::io;
use std::sync::Arc;

use futures_util::FutureExt;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientRequest, JsonRpcRequest,
    ServerJsonRpcMessage as Outgoing,
};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::lifecycle::{Phase, Slot};
use crate::transport::connection::{Connection, Sink, Started};
use crate::transport::in_loop::InLoop;

/// A request that has been admitted, and where its answer goes.
pub struct Incoming {
    pub request: JsonRpcRequest<ClientRequest>,
    pub slot: Option<Slot>,
    pub sink: Arc<dyn Sink>,
}

impl Incoming {
    /// Only rmcp's loop can tell which request's stream a message to the client belongs on.
    pub fn runs_directly(&self, connection: &Connection) -> bool {
        let ClientRequest::CallToolRequest(call) = &self.request.request else {
            return false;
        };
        connection.peer.get().is_some() && !connection.handler.0.may_reach_client(&call.params)
    }

    /// Starts it if it runs directly, and otherwise gives it back for rmcp's loop.
    pub fn start(self, connection: &Arc<Connection>, directly: bool) -> Option<Message> {
        let mut call = match connection.start(self.request, self.slot, self.sink, directly) {
            Started::Refused => return None,
            Started::ForLoop(message) => return Some(message),
            Started::Directly(call) => call,
        };
        // Most calls end at their first poll, and then need no task.
        if (&mut call).now_or_never().is_none() {
            let connection = connection.clone();
            let watched = async move {
                tokio::select! {
                    () = &mut call => return,
                    () = connection.handler.0.shutdown.reached(Phase::GivingUp) => connection.give_up(),
                }
                call.await;
            };
            tokio::spawn(watched.in_current_span());
        }
        None
    }
}

pub struct Link {
    connection: Arc<Connection>,
    inbound: mpsc::Receiver<Message>,
    /// Where a message goes that belongs to no request.
    common: Arc<dyn Sink>,
    pub ended: CancellationToken,
    has_session: bool,
}

impl Link {
    /// A link that gives the loop `first`, and then whatever comes through the sender.
    pub fn new(
        connection: Arc<Connection>,
        first: Message,
        common: Arc<dyn Sink>,
        has_session: bool,
    ) -> (Self, mpsc::Sender<Message>) {
        let (sender, inbound) = mpsc::channel(1);
        sender.try_send(first).expect("a new channel has room");
        let link = Self {
            connection,
            inbound,
            common,
            ended: CancellationToken::new(),
            has_session,
        };
        (link, sender)
    }

    /// Runs the loop, whose first message is `initialize`.
    pub fn shake_hands(self) {
        let connection = self.connection.clone();
        tokio::spawn(async move {
            // If it fails, rmcp has told the client why.
            if let Ok(service) = InLoop(connection.clone()).serve(self).await {
                connection.peer.get_or_init(|| service.peer().clone());
                let _ = service.waiting().await;
            }
        });
    }
}

impl Transport<RoleServer> for Link {
    type Error = io::Error;

    fn name() -> std::borrow::Cow<'static, str> {
        "HTTP".into()
    }

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = match &message {
            Outgoing::Request(_) if !self.has_session => Err(io::Error::other(
                "a request to the client needs a session, and this server is `stateless()` or this \
                 client speaks 2026-07-28; return an `InputRequiredResult` instead",
            )),
            _ => Ok(self.connection.send(&message, &self.common)),
        };
        if !self.has_session && matches!(message, Outgoing::Response(_) | Outgoing::Error(_)) {
            self.ended.cancel();
        }
        async move {
            sent?.await;
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<Message> {
        let shutdown = &self.connection.handler.0.shutdown;
        tokio::select! {
            biased;
            Some(message) = self.inbound.recv() => return Some(message),
            () = self.ended.cancelled() => {}
            () = shutdown.reached(Phase::GivingUp) => self.connection.give_up(),
        }
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Link {
    /// No answer can come through the loop any more.
    fn drop(&mut self) {
        self.connection.give_up();
    }
}
