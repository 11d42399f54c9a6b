//! Messages that have been read and not yet started, and the slots that they start in.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientNotification, GetExtensions, JsonRpcError, RequestId,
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
    /// Our requests that the client has yet to answer.
    asked: Vec<RequestId>,
    reader_waits: bool,
    ended: bool,
}

pub enum Next {
    Message(Box<Message>),
    Wait,
    End,
}

/// A request's claim to run. It travels in the request's extensions.
#[derive(Clone)]
pub struct Slot(#[expect(dead_code, reason = "it is held for its drop")] Arc<Claim>);

struct Claim(Arc<Inbox>, usize);

impl Slot {
    /// Moves the slot out, so that a tool that keeps its context does not keep the slot.
    pub fn take(request: &mut RequestContext<RoleServer>) -> Option<Self> {
        request.extensions.remove()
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

    /// Fails every request that the client can no longer answer.
    fn fail_asked(&mut self) {
        for id in self.asked.drain(..) {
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
        match role(&message) {
            Role::Ordinary => state.waiting.push_back((message, bytes)),
            Role::Cancels(id) => {
                let is_target = |(queued, _): &(Message, _)| matches!(queued, Message::Request(request) if request.id == *id);
                if let Some(at) = state.waiting.iter().position(is_target) {
                    state.bytes -= state.waiting.remove(at).map_or(0, |(_, bytes)| bytes);
                    return;
                }
                state.urgent.push_back((message, bytes));
            }
            Role::Answers(id) => {
                // Before `initialize`, rmcp would end the session over an answer to nothing.
                let id = id.map(RequestId::to_string);
                let Some(at) = state
                    .asked
                    .iter()
                    .position(|asked| Some(asked.to_string()) == id)
                else {
                    return;
                };
                state.asked.swap_remove(at);
                state.urgent.push_back((message, bytes));
            }
        }
        state.bytes += bytes;
        self.changed.notify_one();
        drop(self.emptied.wait_while(state, |state| {
            state.reader_waits = state.is_full() && !state.ended;
            state.reader_waits
        }));
    }

    /// The next message to start. Unless `may_start`, only an urgent one.
    pub fn next(self: &Arc<Self>, may_start: bool) -> Next {
        let mut state = self.state();
        // One free slot admits any request, or a subscription could keep a large one out for good.
        let fits = state.slots_taken < SLOTS;
        let next = state.urgent.pop_front();
        let Some((mut message, bytes)) =
            next.or_else(|| (may_start && fits).then(|| state.waiting.pop_front())?)
        else {
            // rmcp gives up on calls 5 seconds after the end, so the end waits for them here.
            let done = state.ended && state.waiting.is_empty() && state.slots_taken == 0;
            return if done { Next::End } else { Next::Wait };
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
        Next::Message(Box::new(message))
    }

    /// Notes a request of ours to the client.
    pub fn ask(&self, id: RequestId) {
        let mut state = self.state();
        state.asked.push(id);
        if state.ended {
            state.fail_asked();
            self.changed.notify_one();
        }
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

enum Role<'a> {
    Ordinary,
    Cancels(&'a RequestId),
    Answers(Option<&'a RequestId>),
}

fn role(message: &Message) -> Role<'_> {
    match message {
        Message::Response(response) => Role::Answers(Some(&response.id)),
        Message::Error(JsonRpcError { id, .. }) => Role::Answers(id.as_ref()),
        Message::Notification(notification) => match &notification.notification {
            ClientNotification::CancelledNotification(cancelled) => cancelled
                .params
                .request_id
                .as_ref()
                .map_or(Role::Ordinary, Role::Cancels),
            _ => Role::Ordinary,
        },
        Message::Request(_) => Role::Ordinary,
    }
}
