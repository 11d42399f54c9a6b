//! Messages that have been read and not yet started, and the slots that they start in.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::task::Poll;

use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientNotification, ClientRequest, GetExtensions,
    JsonRpcError, JsonRpcNotification, JsonRpcResponse, RequestId,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::Notify;

/// How many requests run at once. A large one counts once for each [`SLOT_BYTES`].
const SLOTS: usize = 256;
const SLOT_BYTES: usize = 64 << 10;
/// How far the reader runs ahead of the slots, looking for cancellations and responses.
const READ_AHEAD: usize = 1_024;
const READ_AHEAD_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    /// Wakes the reader.
    emptied: Condvar,
    /// Wakes the service.
    pub changed: Notify,
}

#[derive(Default)]
struct State {
    /// Cancellations and responses, which free slots and so must not wait for one.
    urgent: VecDeque<(Message, usize)>,
    waiting: VecDeque<(Message, usize)>,
    bytes: usize,
    slots_taken: usize,
    /// Our requests that the client has yet to answer, by the text of their ids, as rmcp matches them.
    asked: HashMap<String, RequestId>,
    reader_waits: bool,
    ended: bool,
}

/// A request's claim to run. It travels in the request's extensions.
#[derive(Clone)]
pub struct Slot(Arc<Claim>);

struct Claim(Arc<Inbox>, usize);

impl Slot {
    /// Moves the slot out, so that a tool that keeps its context does not keep the slot.
    pub fn take(request: &mut RequestContext<RoleServer>) -> Option<Self> {
        request.extensions.remove()
    }

    /// Whether no other request is running or waiting.
    pub fn is_alone(&self) -> bool {
        let Claim(inbox, slots) = &*self.0;
        let state = inbox.state();
        state.slots_taken == *slots && state.waiting.is_empty()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.slots_taken -= self.1;
        if state.ended || !state.waiting.is_empty() {
            self.0.changed.notify_one();
        }
    }
}

impl State {
    fn is_full(&self) -> bool {
        self.urgent.len() + self.waiting.len() >= READ_AHEAD || self.bytes >= READ_AHEAD_BYTES
    }

    fn add(&mut self, message: Message, bytes: usize) {
        let queue = if let Some(id) = cancelled_request(&message) {
            let is_target = |(queued, _): &(Message, _)| match queued {
                Message::Request(request) => request.id == *id,
                _ => false,
            };
            if let Some(at) = self.waiting.iter().position(is_target) {
                self.bytes -= self.waiting.remove(at).map_or(0, |(_, bytes)| bytes);
                return;
            }
            &mut self.urgent
        } else if let Message::Response(JsonRpcResponse { id, .. })
        | Message::Error(JsonRpcError { id: Some(id), .. }) = &message
        {
            // Before `initialize`, rmcp would end the session over an answer to nothing.
            if self.asked.remove(&id.to_string()).is_none() {
                return;
            }
            &mut self.urgent
        } else if let Message::Error(_) = message {
            return;
        } else {
            &mut self.waiting
        };
        queue.push_back((message, bytes));
        self.bytes += bytes;
    }

    /// The waiting message that may start. A ping need not wait for a slot.
    fn admit(&mut self) -> Option<(Message, usize)> {
        // One free slot admits any request, or a subscription could keep a large one out for good.
        let may_start = |(message, _): &(Message, _)| self.slots_taken < SLOTS || is_ping(message);
        self.waiting
            .remove(self.waiting.iter().position(may_start)?)
    }

    /// Fails every request that the client can no longer answer.
    fn fail_asked(&mut self) {
        for (_, id) in self.asked.drain() {
            let error =
                ErrorData::internal_error("the client closed its input without answering", None);
            self.urgent.push_back((Message::error(error, Some(id)), 0));
        }
    }
}

impl Inbox {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    /// Queues a message of `bytes` bytes, then blocks until there is room for another.
    pub fn push(&self, message: Message, bytes: usize) {
        let mut state = self.state();
        if state.ended {
            return;
        }
        state.add(message, bytes);
        self.changed.notify_one();
        drop(self.emptied.wait_while(state, |state| {
            state.reader_waits = state.is_full() && !state.ended;
            state.reader_waits
        }));
    }

    /// The next message to start, or the end. Unless `may_start`, only an urgent one.
    pub fn next(self: &Arc<Self>, may_start: bool) -> Poll<Option<Message>> {
        let mut state = self.state();
        let next = state.urgent.pop_front();
        let Some((mut message, bytes)) = next.or_else(|| may_start.then(|| state.admit())?) else {
            // rmcp gives up on calls 5 seconds after the end, so the end waits for them here.
            let done = state.ended && state.waiting.is_empty() && state.slots_taken == 0;
            return if done {
                Poll::Ready(None)
            } else {
                Poll::Pending
            };
        };
        state.bytes -= bytes;
        if !state.is_full() && std::mem::take(&mut state.reader_waits) {
            self.emptied.notify_one();
        }
        if let Message::Request(request) = &mut message {
            let slots = (1 + bytes / SLOT_BYTES).min(SLOTS / 4);
            state.slots_taken += slots;
            drop(state);
            let slot = Slot(Arc::new(Claim(self.clone(), slots)));
            request.request.extensions_mut().insert(slot);
        }
        Poll::Ready(Some(message))
    }

    /// Notes a request of ours to the client.
    pub fn ask(&self, id: RequestId) {
        let mut state = self.state();
        state.asked.insert(id.to_string(), id);
        if state.ended {
            state.fail_asked();
            self.changed.notify_one();
        }
    }

    /// Forgets a request of ours that has been given up.
    pub fn withdraw(&self, id: &RequestId) {
        self.state().asked.remove(&id.to_string());
    }

    /// No more is coming. What has come is still served.
    pub fn end(&self) {
        let mut state = self.state();
        state.ended = true;
        state.fail_asked();
        self.changed.notify_one();
        self.emptied.notify_one();
    }

    /// Nothing more is started.
    pub fn abandon(&self) {
        self.end();
        self.state().waiting.clear();
    }
}

/// The request that `message` cancels, if it is a cancellation.
pub fn cancelled_request(message: &Message) -> Option<&RequestId> {
    match message {
        Message::Notification(JsonRpcNotification {
            notification: ClientNotification::CancelledNotification(cancelled),
            ..
        }) => cancelled.params.request_id.as_ref(),
        _ => None,
    }
}

fn is_ping(message: &Message) -> bool {
    matches!(message, Message::Request(sent) if matches!(sent.request, ClientRequest::PingRequest(_)))
}
