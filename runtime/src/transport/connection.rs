//! One client's requests, from their admission to their one answer, on any transport.
//!
//! A request runs in rmcp's loop, or *directly*, in a task of our own. The loop passes each request
//! through two more tasks and a channel, which costs more than a small call does. rmcp's checks of
//! the request and the result run either way, and cancellation and progress are handled here for both.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use futures_util::future::BoxFuture;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientNotification, ClientRequest, GetExtensions, GetMeta,
    JsonRpcError, JsonRpcNotification, JsonRpcRequest, JsonRpcResponse, RequestId,
    ServerJsonRpcMessage as Outgoing, ServerNotification,
};
use rmcp::service::{OriginatingRequestId, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer, Service};
use tokio_util::sync::CancellationToken;

use crate::Handler;
use crate::lifecycle::{Busy, Phase, Slot};

/// How many cancelled requests are remembered, so that their late progress is not sent.
const REMEMBERED: usize = 256;

/// Where a request's answer goes, and whatever is sent on its behalf before that.
pub trait Sink: Send + Sync {
    /// `is_last` if the client has no other request running.
    fn answer(&self, answer: &Outgoing, is_last: bool);
    fn send(&self, message: &Outgoing);
    /// Whether the client has stopped reading, or reads too slowly.
    fn is_congested(&self) -> bool;
    /// Waits until it is not congested, or has no client to wait for.
    fn room(&self) -> BoxFuture<'_, ()>;
}

#[expect(
    clippy::large_enum_variant,
    reason = "it is matched at once, and never stored"
)]
pub enum Started {
    /// It has been answered already.
    Refused,
    /// It runs once this is polled.
    Directly(BoxFuture<'static, ()>),
    ForLoop(Message),
}

pub struct Connection {
    pub handler: Handler,
    /// Known once rmcp has opened the session. Until then nothing runs directly.
    pub peer: OnceLock<Peer<RoleServer>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    open: HashMap<RequestId, Open>,
    serials: u64,
    /// Hashes of the progress tokens of cancelled requests.
    cancelled: VecDeque<u64>,
}

struct Open {
    /// Tells it from a later request with the same id.
    serial: u64,
    /// Gone once the client has cancelled the request, which then gets no answer.
    sink: Option<Arc<dyn Sink>>,
    token: CancellationToken,
    progress: Option<u64>,
    /// Whether its id is free as soon as it is cancelled.
    is_droppable: bool,
    slot: Option<Slot>,
    _busy: Busy,
}

impl Connection {
    pub fn new(handler: Handler) -> Arc<Self> {
        Arc::new(Self {
            handler,
            peer: OnceLock::new(),
            state: Mutex::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    /// Opens `request`, which from here on gets exactly one answer, unless the client cancels it.
    pub fn start(
        self: &Arc<Self>,
        JsonRpcRequest { id, request, .. }: JsonRpcRequest<ClientRequest>,
        slot: Option<Slot>,
        sink: Arc<dyn Sink>,
        directly: bool,
    ) -> Started {
        let dispatcher = &self.handler.0;
        if dispatcher.shutdown.has_reached(Phase::Cancelling) {
            sink.answer(&Outgoing::error(not_run(), Some(id)), false);
            return Started::Refused;
        }
        let peer = self.peer.get().filter(|_| directly);
        let is_read = |name| {
            let entry = dispatcher.catalog.get(name);
            entry.is_some_and(|entry| entry.info.is_read_only())
        };
        let is_droppable = peer.is_some()
            && matches!(&request, ClientRequest::CallToolRequest(call) if is_read(&call.params.name));
        let context = peer.map(|peer| RequestContext::new(id.clone(), peer.clone()));
        let token = context.as_ref().map(|context| context.ct.clone());

        let mut state = self.state();
        state.serials += 1;
        let serial = state.serials;
        let progress = request.get_meta().get_progress_token();
        let progress = progress.map(|token| state.hash(&token));
        let Vacant(vacancy) = state.open.entry(id.clone()) else {
            drop(state);
            let reason = "a request with this id is still running, so this one did not run; give \
                          each request a new id";
            let refusal = ErrorData::invalid_request(reason, None);
            sink.answer(&Outgoing::error(refusal, Some(id)), false);
            return Started::Refused;
        };
        vacancy.insert(Open {
            serial,
            sink: Some(sink),
            token: token.unwrap_or_default(),
            progress,
            is_droppable,
            slot: slot.clone(),
            _busy: dispatcher.shutdown.busy(),
        });
        drop(state);

        let Some(mut context) = context else {
            return Started::ForLoop(Message::request(request, id));
        };
        let mut request = request;
        context.extensions = std::mem::take(request.extensions_mut());
        context.meta = context.extensions.remove().unwrap_or_default();
        let request = Box::new((request, context));
        Started::Directly(Box::pin(self.clone().run_directly(request, slot, serial)))
    }

    async fn run_directly(
        self: Arc<Self>,
        request: Box<(ClientRequest, RequestContext<RoleServer>)>,
        slot: Option<Slot>,
        serial: u64,
    ) {
        let (request, mut context) = *request;
        let id = context.id.clone();
        slot.map(|slot| context.extensions.insert(slot));
        let answer = match Box::pin(self.handler.handle_request(request, context)).await {
            Ok(result) => Outgoing::response(result, id.clone()),
            Err(error) => Outgoing::error(error, Some(id.clone())),
        };
        self.answer(id, Some(serial), &answer);
    }

    fn answer(&self, id: RequestId, serial: Option<u64>, answer: &Outgoing) {
        let mut state = self.state();
        let open = match state.open.entry(id) {
            Occupied(open) if serial.is_none_or(|serial| serial == open.get().serial) => {
                open.remove()
            }
            _ => return,
        };
        let is_last = state.open.is_empty();
        drop(state);
        open.token.cancel();
        if let Some(sink) = &open.sink {
            sink.answer(answer, is_last);
        }
    }

    /// What cancels a request, and its slot.
    pub fn controls(&self, id: &RequestId) -> Option<(CancellationToken, Option<Slot>)> {
        let state = self.state();
        let open = state.open.get(id)?;
        Some((open.token.clone(), open.slot.clone()))
    }

    /// Acts on a notification, and gives it back for rmcp's loop.
    pub fn notice(&self, mut notification: ClientNotification, slot: Option<Slot>) -> Message {
        // rmcp would drop the answer unseen, and we would not learn when the id is free.
        if let ClientNotification::CancelledNotification(cancelled) = &mut notification
            && let Some(id) = cancelled.params.request_id.take()
        {
            self.cancel(&id);
            cancelled.extensions.insert(id);
        }
        slot.map(|slot| notification.extensions_mut().insert(slot));
        Message::notification(notification)
    }

    fn cancel(&self, id: &RequestId) {
        let mut state = self.state();
        let Some(open) = state.open.get_mut(id) else {
            return;
        };
        open.sink = None;
        let (token, progress) = (open.token.clone(), open.progress.take());
        if open.is_droppable {
            state.open.remove(id);
        }
        state.cancelled.extend(progress);
        if state.cancelled.len() > REMEMBERED {
            state.cancelled.pop_front();
        }
        drop(state);
        token.cancel();
    }

    /// Whether any request is open.
    #[cfg(feature = "http")]
    pub fn is_busy(&self) -> bool {
        !self.state().open.is_empty()
    }

    /// Cancels every request. Each is still answered.
    #[cfg(feature = "http")]
    pub fn cancel_all(&self) {
        let open = &self.state().open;
        open.values().for_each(|open| open.token.cancel());
    }

    /// Answers every request that is still running with an error.
    pub fn give_up(&self) {
        let ids: Vec<_> = self.state().open.keys().cloned().collect();
        let reason = "this was still running when the server stopped or its session ended; it may \
                      be half done, so check before you repeat it";
        for id in ids {
            let error = ErrorData::internal_error(reason, None);
            self.answer(id.clone(), None, &Outgoing::error(error, Some(id)));
        }
    }

    /// Sends what rmcp's loop has written. What belongs to no request goes to `common`.
    ///
    /// A tool that notifies faster than its client reads waits for the future.
    pub fn send(
        &self,
        message: &Outgoing,
        common: &Arc<dyn Sink>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let sink = self.route(message, common);
        async move {
            if let Some(sink) = sink.filter(|sink| sink.is_congested()) {
                sink.room().await;
            }
        }
    }

    /// Queues or drops `message`, and gives the sink that its sender should wait for.
    fn route(&self, message: &Outgoing, common: &Arc<dyn Sink>) -> Option<Arc<dyn Sink>> {
        let mut is_progress = false;
        let sink = match message {
            Outgoing::Response(JsonRpcResponse { id, .. })
            | Outgoing::Error(JsonRpcError { id: Some(id), .. }) => {
                self.answer(id.clone(), None, message);
                return None;
            }
            Outgoing::Request(asked) => {
                let origin = asked.request.extensions().get::<OriginatingRequestId>();
                origin.and_then(|origin| self.state().open.get(&origin.0)?.sink.clone())
            }
            Outgoing::Notification(JsonRpcNotification {
                notification: ServerNotification::ProgressNotification(progress),
                ..
            }) => {
                is_progress = true;
                let state = self.state();
                let token = state.hash(&progress.params.progress_token);
                match state
                    .open
                    .values()
                    .find(|open| open.progress == Some(token))
                {
                    Some(open) => open.sink.clone(),
                    None if state.cancelled.contains(&token) => return None,
                    None => None,
                }
            }
            _ => None,
        };
        let sink = sink.unwrap_or_else(|| common.clone());
        // The next report says as much, and a tool must not wait on a client that does not read.
        if !(is_progress && sink.is_congested()) {
            sink.send(message);
        }
        (!is_progress).then_some(sink)
    }
}

impl State {
    fn hash(&self, token: &impl Hash) -> u64 {
        self.open.hasher().hash_one(token)
    }
}

pub fn not_run() -> ErrorData {
    ErrorData::internal_error("the server is stopping, so this request did not run", None)
}
