//! Messages that have been read and not yet started.

use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard};

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientNotification, ClientRequest, JsonRpcError,
    JsonRpcNotification, JsonRpcResponse, RequestId,
};
use tokio::sync::Notify;

use crate::lifecycle::{Admission, Busy, Slot};

/// How far the reader runs ahead of what can start, looking for cancellations and responses.
const READ_AHEAD: usize = 1_024;
const READ_AHEAD_BYTES: usize = 8 << 20;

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
    /// Held until the input has ended and all of it has been started.
    busy: Option<Busy>,
    /// Our requests that the client has yet to answer, by the text of their ids, as rmcp matches them.
    asked: HashMap<String, RequestId>,
    reader_waits: bool,
    ended: bool,
    abandoned: bool,
}

#[expect(
    clippy::large_enum_variant,
    reason = "it is matched at once, and never stored"
)]
pub enum Next {
    Start(Message, Option<Slot>),
    /// A request that takes this much memory waits for a slot.
    Admit(usize),
    Nothing,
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
    fn admit(&mut self, admission: &Admission) -> Option<((Message, usize), Option<Slot>)> {
        let slot = admission.try_admit(self.waiting.front()?.1);
        let may_start = |(message, _): &(Message, _)| slot.is_some() || is_ping(message);
        let at = self.waiting.iter().position(may_start)?;
        Some((self.waiting.remove(at)?, slot))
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

    pub fn new(busy: Busy) -> Self {
        let inbox = Self::default();
        inbox.state().busy = Some(busy);
        inbox
    }

    /// Queues a message that takes `bytes`, then blocks until there is room for another.
    ///
    /// Once nothing more is started, it gives back the id of a request.
    pub fn push(&self, message: Message, bytes: usize) -> Option<RequestId> {
        let mut state = self.state();
        if state.abandoned {
            return message.into_request().map(|(_, id)| id);
        }
        state.add(message, bytes);
        self.changed.notify_one();
        drop(self.emptied.wait_while(state, |state| {
            state.reader_waits = state.is_full() && !state.abandoned;
            state.reader_waits
        }));
        None
    }

    /// The next message to start. Without an `admission`, only an urgent one.
    pub fn next(&self, admission: Option<&Admission>) -> Next {
        let mut state = self.state();
        let urgent = state.urgent.pop_front().map(|urgent| (urgent, None));
        let Some(((message, bytes), slot)) = urgent.or_else(|| state.admit(admission?)) else {
            if state.ended && state.waiting.is_empty() {
                state.busy = None;
            }
            return match admission.and(state.waiting.front()) {
                Some((_, bytes)) => Next::Admit(*bytes),
                None => Next::Nothing,
            };
        };
        state.bytes -= bytes;
        if !state.is_full() && std::mem::take(&mut state.reader_waits) {
            self.emptied.notify_one();
        }
        Next::Start(message, slot)
    }

    pub fn is_empty(&self) -> bool {
        self.state().waiting.is_empty()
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
    }

    /// Nothing more is started. `refuse` gets the id of each request that was waiting.
    pub fn abandon(&self, refuse: impl FnMut(RequestId)) {
        self.end();
        let mut state = self.state();
        state.abandoned = true;
        let (waiting, _busy) = (std::mem::take(&mut state.waiting), state.busy.take());
        drop(state);
        self.emptied.notify_one();
        let requests = waiting
            .into_iter()
            .filter_map(|(sent, _)| sent.into_request());
        requests.map(|(_, id)| id).for_each(refuse);
    }
}

/// The request that `message` cancels, if it is a cancellation.
fn cancelled_request(message: &Message) -> Option<&RequestId> {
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
