//! Reads an event stream, and keeps its place so that a broken one can be resumed.

use std::io::{self, BufRead};
use std::num::NonZeroUsize;
use std::time::Duration;

use sse_core::{SseDecoder, SseEvent};

use crate::manifest::MAX_BYTES;

pub(super) struct Events {
    decoder: SseDecoder,
    /// How long to wait before resuming.
    pub retry: Duration,
}

pub(super) enum Event {
    /// The data of a `message` event.
    Message(String),
    /// Anything else: another event, a comment, or a part of either.
    Other,
    TooLarge,
    End,
}

impl Events {
    pub fn new() -> Self {
        Self {
            decoder: SseDecoder::with_limit(const { NonZeroUsize::new(MAX_BYTES).unwrap() }),
            retry: Duration::from_millis(250),
        }
    }

    /// Reads from `stream` once at most, so that the caller can watch its deadline.
    pub fn next(&mut self, stream: &mut impl BufRead) -> io::Result<Event> {
        let mut bytes = stream.fill_buf()?;
        let available = bytes.len();
        let event = self.decoder.next(&mut bytes);
        let used = available - bytes.len();
        stream.consume(used);
        Ok(match event {
            None if available == 0 => Event::End,
            Some(Ok(SseEvent::Message(event))) if event.event == "message" => {
                Event::Message(event.data)
            }
            Some(Ok(SseEvent::Retry(milliseconds))) => {
                self.retry = Duration::from_millis(milliseconds.into());
                Event::Other
            }
            Some(Err(_)) => Event::TooLarge,
            _ => Event::Other,
        })
    }

    /// The data of a last event that lacks its blank line. It may be whole, or cut short.
    pub fn unfinished(&self) -> Option<String> {
        match self.decoder.clone().next(&mut &b"\n\n"[..]) {
            Some(Ok(SseEvent::Message(event))) => Some(event.data),
            _ => None,
        }
    }

    /// Drops an unfinished event, and returns the id to resume from, if the server gave one.
    pub fn resume(&mut self) -> Option<String> {
        self.decoder.reconnect();
        let id = self.decoder.last_event_id().filter(|id| !id.is_empty());
        id.map(|id| id.to_string())
    }
}
