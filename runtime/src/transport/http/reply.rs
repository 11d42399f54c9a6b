//! The messages on their way to one response, which are dropped if the client stops taking them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use axum::http::request::Parts;
use futures_util::future::BoxFuture;
use rmcp::ErrorData;
use rmcp::model::ServerJsonRpcMessage as Outgoing;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::patience::{Patience, TICK};
use crate::dispatch::Dispatcher;
use crate::lifecycle::{LARGE, Phase, Unsent};
use crate::transport::connection::Sink;
use crate::transport::write::write;

/// A large message is handed over in copies of this size. hyper would hold a slice's whole message
/// for as long as the client liked.
pub const PIECE_BYTES: usize = 32 << 10;

/// Closes the connection that a request came on, where the listener is ours.
#[derive(Clone, Default)]
pub struct HangUp(pub Arc<CancellationToken>);

pub struct Reply {
    dispatcher: Arc<Dispatcher>,
    patience: Patience,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    queue: VecDeque<(Vec<u8>, Option<Unsent>)>,
    bytes: usize,
    /// How much of the first message has been handed over.
    offset: usize,
    /// Whether nothing more will be queued.
    is_finished: bool,
    /// The answer, if it is an error.
    error: Option<Box<ErrorData>>,
    /// Counts readers, since only the last may read.
    readers: u64,
    has_reader: bool,
    hang_up: Option<HangUp>,
    /// Its number in its session, if a client can come back for it.
    stream: Option<u64>,
    events: u64,
    /// When the client last took something, while that is being watched.
    last_progress: Option<Instant>,
}

/// A part of one message.
pub struct Piece {
    pub bytes: Vec<u8>,
    pub is_first: bool,
    pub is_last: bool,
}

/// What a reader finds when it first looks.
pub enum Start {
    /// The answer is all that there is: its size, and its error if it is one.
    Answer(usize, Option<Box<ErrorData>>),
    Stream,
    /// The client has cancelled the request.
    Nothing,
}

/// The client took nothing for too long, or came back on another connection.
pub struct Dropped;

impl Reply {
    pub fn new(dispatcher: &Arc<Dispatcher>, patience: Patience) -> Arc<Self> {
        Arc::new(Self {
            dispatcher: dispatcher.clone(),
            patience,
            state: Mutex::default(),
            changed: Notify::new(),
        })
    }

    /// A session's stream for what belongs to no request.
    pub fn common(dispatcher: &Arc<Dispatcher>, patience: Patience) -> Arc<Self> {
        let reply = Self::new(dispatcher, patience);
        reply.make_resumable(0);
        reply
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    /// Waits until `look` finds something.
    async fn wait<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = look(&mut self.state()) {
                return found;
            }
            changed.await;
        }
    }

    /// Without `takes_events`, notifications are dropped.
    pub fn writer(self: &Arc<Self>, takes_events: bool) -> Arc<dyn Sink> {
        Arc::new(Writer {
            reply: self.clone(),
            takes_events,
        })
    }

    /// Reads from the first message that is still queued, in place of any earlier reader.
    pub fn read(self: &Arc<Self>, request: &Parts) -> Reader {
        let mut state = self.state();
        state.readers += 1;
        (state.has_reader, state.offset) = (true, 0);
        state.hang_up = request.extensions.get().cloned();
        let number = state.readers;
        drop(state);
        self.changed.notify_waiters();
        Reader {
            reply: self.clone(),
            number,
            _held: None,
        }
    }

    pub fn is_common(&self) -> bool {
        self.state().stream == Some(0)
    }

    pub fn has_reader(&self) -> bool {
        self.state().has_reader
    }

    pub fn make_resumable(&self, stream: u64) {
        self.state().stream = Some(stream);
    }

    /// A new event id, if a client can come back with it.
    pub fn next_event(&self) -> Option<String> {
        let mut state = self.state();
        state.events += 1;
        Some(format!("{}-{}", state.stream?, state.events))
    }

    pub fn stream_of(event: &str) -> Option<u64> {
        event.split_once('-')?.0.parse().ok()
    }

    /// Ends when the server begins to stop, if this stream would otherwise never end.
    pub async fn outlived(&self) {
        if !self.is_common() {
            std::future::pending::<()>().await;
        }
        self.dispatcher.shutdown.reached(Phase::Draining).await;
    }

    pub fn finish(&self) {
        if !std::mem::replace(&mut self.state().is_finished, true) {
            self.changed.notify_waiters();
        }
    }

    fn push(self: &Arc<Self>, message: &Outgoing, is_answer: bool) {
        let mut bytes = Vec::new();
        write(&mut bytes, message);
        let mut state = self.state();
        let may_come_back = state.stream.is_some() && (is_answer || state.bytes < LARGE);
        if !state.is_finished && (state.has_reader || may_come_back) {
            // A small answer alone goes straight to the connection.
            let is_quick = is_answer
                && state.stream.is_none()
                && state.queue.is_empty()
                && bytes.len() < LARGE;
            let unsent = (!is_quick).then(|| self.dispatcher.admission.unsent(bytes.len()));
            if !is_quick && state.last_progress.is_none() {
                state.last_progress = Some(Instant::now());
                tokio::spawn(self.clone().watch());
            }
            state.bytes += bytes.len();
            state.queue.push_back((bytes, unsent));
        }
        if is_answer {
            state.is_finished = true;
            if let Outgoing::Error(answer) = message {
                state.error = Some(answer.error.clone().into());
            }
        }
        drop(state);
        self.changed.notify_waiters();
    }

    /// Runs while messages are queued.
    async fn watch(self: Arc<Self>) {
        let Dispatcher {
            admission,
            shutdown,
            ..
        } = &*self.dispatcher;
        loop {
            tokio::time::sleep(TICK).await;
            let mut state = self.state();
            let Some(last) = state.last_progress.filter(|_| !state.queue.is_empty()) else {
                state.last_progress = None;
                return;
            };
            let is_too_late = !state.has_reader && shutdown.has_reached(Phase::Draining);
            if is_too_late || self.patience.is_over(last, admission.is_congested()) {
                if let Some(HangUp(token)) = state.hang_up.take() {
                    token.cancel();
                }
                state.readers += 1;
                state.has_reader = false;
                state.clear();
                self.changed.notify_waiters();
            }
        }
    }
}

impl State {
    fn clear(&mut self) {
        self.queue.clear();
        (self.bytes, self.offset) = (0, 0);
    }

    fn is_congested(&self) -> bool {
        self.bytes >= 4 * LARGE
    }

    fn take(&mut self) -> Option<Piece> {
        let (message, _) = self.queue.front_mut()?;
        let (start, size) = (self.offset, message.len());
        let end = size.min(start + PIECE_BYTES);
        let bytes = match size <= PIECE_BYTES {
            true => std::mem::take(message),
            false => message[start..end].to_vec(),
        };
        self.offset = end;
        if end == size {
            self.queue.pop_front();
            (self.bytes, self.offset) = (self.bytes - size, 0);
        }
        self.last_progress = self.last_progress.map(|_| Instant::now());
        Some(Piece {
            bytes,
            is_first: start == 0,
            is_last: end == size,
        })
    }
}

/// The reply ends when this is dropped, as it is when the client cancels.
struct Writer {
    reply: Arc<Reply>,
    takes_events: bool,
}

impl Sink for Writer {
    fn answer(&self, answer: &Outgoing, _: bool) {
        self.reply.push(answer, true);
    }

    fn send(&self, message: &Outgoing) {
        if self.takes_events || matches!(message, Outgoing::Request(_)) {
            self.reply.push(message, false);
        }
    }

    fn is_congested(&self) -> bool {
        self.reply.state().is_congested()
    }

    fn room(&self) -> BoxFuture<'_, ()> {
        let has_room =
            |state: &mut State| (!state.has_reader || !state.is_congested()).then_some(());
        Box::pin(self.reply.wait(has_room))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.reply.finish();
    }
}

pub struct Reader {
    pub reply: Arc<Reply>,
    number: u64,
    _held: Option<Box<dyn Send + Sync>>,
}

impl Reader {
    /// Keeps `guard` until the response has ended, or the client has left.
    pub fn hold(&mut self, guard: impl Send + Sync + 'static) {
        self._held = Some(Box::new(guard));
    }

    pub async fn start(&self) -> Start {
        let look = |state: &mut State| match (state.queue.len(), state.is_finished) {
            (0, false) => None,
            (0, true) => Some(Start::Nothing),
            (1, true) => Some(Start::Answer(state.bytes, state.error.clone())),
            _ => Some(Start::Stream),
        };
        self.reply.wait(look).await
    }

    /// Waits for the answer, and tells whether it is a result.
    pub async fn is_success(&self) -> bool {
        matches!(self.start().await, Start::Answer(_, None))
    }

    /// The next piece, or none at the end.
    pub async fn next(&self) -> Result<Option<Piece>, Dropped> {
        let look = |state: &mut State| {
            if state.readers != self.number {
                return Some(Err(Dropped));
            }
            let piece = state.take();
            (piece.is_some() || state.is_finished).then_some(Ok(piece))
        };
        let next = self.reply.wait(look).await;
        // A sender may be waiting for room.
        self.reply.changed.notify_waiters();
        next
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let mut state = self.reply.state();
        if state.readers == self.number {
            (state.has_reader, state.hang_up) = (false, None);
            if state.stream.is_none() {
                state.clear();
            }
            if !state.is_finished {
                self.reply.changed.notify_waiters();
            }
        }
    }
}
