//! One session of a client older than 2026-07-28.

use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use axum::http::StatusCode;
use axum::http::request::Parts;
use rmcp::model::ClientJsonRpcMessage as Message;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::link::{Incoming, Link};
use super::patience::Patience;
use super::refusal::Refusal;
use super::reply::Reply;
use crate::lifecycle::Slot;
use crate::transport::connection::{Connection, not_run};
use crate::{Handler, Identity};

/// A session keeps its `initialize`. It counts once more for each of this many bytes in that.
const USUAL_BYTES: usize = 32 << 10;
const MOST_BYTES: usize = 1 << 20;

pub struct Session {
    pub connection: Arc<Connection>,
    /// The subject that opened it.
    pub owner: Option<String>,
    /// How many sessions it counts as.
    pub size: usize,
    inbound: mpsc::Sender<Message>,
    /// The stream for what belongs to no request.
    common: Arc<Reply>,
    streams: Mutex<Streams>,
    last_used: Mutex<Instant>,
    ended: CancellationToken,
    _ends_with_it: DropGuard,
}

/// The requests' streams, which a client that loses one can resume.
#[derive(Default)]
struct Streams {
    last: u64,
    open: Vec<(u64, Weak<Reply>)>,
}

/// A session counts as used until this is dropped.
pub struct Using(Arc<Session>);

impl Drop for Using {
    fn drop(&mut self) {
        self.0.touch();
    }
}

pub fn owner(request: &Parts) -> Option<&str> {
    request.extensions.get().map(Identity::subject)
}

pub fn not_found() -> Refusal {
    let reason = "this session has ended, or is another's; start a new one with `initialize`";
    Refusal::new(StatusCode::NOT_FOUND, reason)
}

impl Session {
    /// `weight` is the memory that `initialize` takes.
    pub fn open(
        handler: Handler,
        initialize: Incoming,
        owner: Option<String>,
        weight: usize,
        patience: Patience,
    ) -> Result<Self, Refusal> {
        if weight > MOST_BYTES {
            let reason =
                "this `initialize` is too large to keep; send less than 500 KB and 5,000 values";
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, reason));
        }
        let common = Reply::common(&handler.0, patience);
        let connection = Connection::new(handler);
        let stopping = || Refusal::of(StatusCode::SERVICE_UNAVAILABLE, not_run());
        let first = initialize.start(&connection, false).ok_or_else(stopping)?;
        let (link, inbound) = Link::new(connection.clone(), first, common.writer(true), true);
        let ended = link.ended.clone();
        link.shake_hands();
        Ok(Self {
            connection,
            owner,
            size: 1 + weight / USUAL_BYTES,
            inbound,
            common,
            streams: Mutex::default(),
            last_used: Instant::now().into(),
            _ends_with_it: ended.clone().drop_guard(),
            ended,
        })
    }

    pub async fn start(&self, incoming: Incoming) -> Result<(), Refusal> {
        if incoming.runs_directly(&self.connection) {
            incoming.start(&self.connection, true);
            return Ok(());
        }
        // Room comes first, so that a client that hangs up meanwhile leaves no request open.
        let room = Box::pin(self.inbound.reserve())
            .await
            .map_err(|_| not_found())?;
        if let Some(message) = incoming.start(&self.connection, false) {
            room.send(message);
        }
        Ok(())
    }

    /// Takes a notification, or a response to a request of ours.
    pub async fn tell(
        self: Arc<Self>,
        mut message: Message,
        parts: Parts,
        slot: Option<Slot>,
    ) -> Result<(), Refusal> {
        message.insert_extension(parts);
        let message = match message {
            Message::Notification(sent) => self.connection.notice(sent.notification, slot),
            response => response,
        };
        self.inbound.send(message).await.map_err(|_| not_found())
    }

    /// Lets a client resume `reply`.
    pub fn keep(&self, reply: &Arc<Reply>) {
        let mut streams = self.streams.lock().expect("nothing panics under this lock");
        streams.open.retain(|(_, reply)| reply.strong_count() > 0);
        streams.last += 1;
        let number = streams.last;
        streams.open.push((number, Arc::downgrade(reply)));
        reply.make_resumable(number);
    }

    /// The stream that `last_event` was on, or else the common one.
    pub fn stream(&self, last_event: Option<&str>) -> Result<Arc<Reply>, Refusal> {
        let number = last_event.and_then(Reply::stream_of).unwrap_or(0);
        if number == 0 {
            return Ok(self.common.clone());
        }
        let streams = self.streams.lock().expect("nothing panics under this lock");
        let found = streams.open.iter().find(|(open, _)| *open == number);
        found.and_then(|(_, reply)| reply.upgrade()).ok_or_else(|| {
            let reason =
                "that stream has ended; check whether its request ran before you repeat it";
            Refusal::new(StatusCode::GONE, reason)
        })
    }

    pub fn using(self: Arc<Self>) -> Using {
        Using(self)
    }

    pub fn touch(&self) {
        *self
            .last_used
            .lock()
            .expect("nothing panics under this lock") = Instant::now();
    }

    pub fn last_used(&self) -> Instant {
        *self
            .last_used
            .lock()
            .expect("nothing panics under this lock")
    }

    /// Whether a client is waiting for an answer, or listening.
    pub fn is_in_use(&self) -> bool {
        self.connection.is_busy() || self.common.has_reader()
    }

    pub fn end(&self) {
        self.connection.cancel_all();
        self.common.finish();
        self.ended.cancel();
    }
}
