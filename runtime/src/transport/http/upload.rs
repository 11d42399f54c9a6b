//! Reads a request's body into a message, in bounded memory and time.

use std::time::Instant;

use axum::body::{Bytes, HttpBody};
use axum::http::StatusCode;
use futures_util::FutureExt;
use http_body_util::BodyExt;
use rmcp::ErrorData;
use rmcp::model::ClientJsonRpcMessage as Message;
use tokio::time::timeout;

use super::patience::{HURRIED, Patience, TICK};
use super::refusal::Refusal;
use super::unread::Unread;
use crate::lifecycle::{Admission, LARGE, Slot};
use crate::transport::outline::{Kind, Outline};
use crate::transport::{parse, weigh};

/// Less than this is no progress, or a byte now and then would hold memory for good.
const PROGRESS_BYTES: usize = 64 << 10;

pub struct Received {
    pub message: Message,
    /// The memory that it takes.
    pub weight: usize,
    /// A large message has its slot before it is parsed.
    pub slot: Option<Slot>,
}

pub struct Upload<'a> {
    unread: Unread,
    admission: &'a Admission,
    patience: Patience,
    last_progress: Option<Instant>,
    since_progress: usize,
}

impl<'a> Upload<'a> {
    pub fn new(unread: Unread, admission: &'a Admission, patience: Patience) -> Self {
        Self {
            unread,
            admission,
            patience,
            last_progress: None,
            since_progress: 0,
        }
    }

    pub async fn receive(mut self) -> Result<Received, Refusal> {
        let (admission, Patience(patience)) = (self.admission, self.patience);
        let limits = &admission.limits;
        let declared = self.unread.body.size_hint().exact();
        let declared = declared.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
        if self.unread.is_withheld && declared > Some(limits.message_bytes) {
            return Err(Refusal::of(
                StatusCode::PAYLOAD_TOO_LARGE,
                weigh::too_long(limits),
            ));
        }
        self.unread.is_withheld = false;
        let (mut text, mut room) = (Vec::new(), None);
        while let Some(chunk) = self.next().await? {
            let size = declared.unwrap_or(0).max(text.len() + chunk.len());
            if size > limits.message_bytes {
                let mut outline = Outline::of(&std::mem::take(&mut text));
                outline.extend(&chunk);
                drop(room);
                return Err(Box::pin(self.refuse_too_long(outline)).await);
            }
            if size >= LARGE && room.is_none() {
                // All of it at once, since two uploads with half their room would wait for good.
                let claim = admission.receive(declared.unwrap_or(limits.message_bytes));
                room = Box::pin(timeout(patience, claim))
                    .await
                    .map_err(|_| Refusal::busy())?;
                self.last_progress = None;
                text.reserve_exact(size - text.len());
            }
            text.extend_from_slice(&chunk);
        }

        let text = text
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&text)
            .trim_ascii();
        let refuse = |status, error| refusal(status, error, &Outline::of(text));
        let weight = weigh::weigh(text, limits);
        let weight = weight.map_err(|error| refuse(StatusCode::PAYLOAD_TOO_LARGE, error))?;
        let mut slot = None;
        if weight >= LARGE {
            let admitted = Box::pin(timeout(HURRIED, admission.admit(weight))).await;
            slot = Some(admitted.map_err(|_| Refusal::busy())?);
        }
        let message = parse::message(text, limits);
        Ok(Received {
            message: message.map_err(|error| refuse(StatusCode::BAD_REQUEST, error))?,
            weight,
            slot,
        })
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        loop {
            // A small body is there already, and needs no timer.
            let frame = match self.unread.body.frame().now_or_never() {
                Some(frame) => frame,
                None => match Box::pin(timeout(TICK, self.unread.body.frame())).await {
                    Ok(frame) => frame,
                    Err(_) => {
                        self.progress(0)?;
                        continue;
                    }
                },
            };
            let broken = |_| Refusal::new(StatusCode::BAD_REQUEST, "the body broke off");
            let Some(frame) = frame.transpose().map_err(broken)? else {
                self.unread.close();
                return Ok(None);
            };
            if let Ok(chunk) = frame.into_data() {
                if !self.unread.body.is_end_stream() {
                    self.progress(chunk.len())?;
                }
                return Ok(Some(chunk));
            }
        }
    }

    fn progress(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.since_progress += bytes;
        if self.since_progress >= PROGRESS_BYTES {
            (self.since_progress, self.last_progress) = (0, None);
        }
        let last = *self.last_progress.get_or_insert_with(Instant::now);
        if self.patience.is_over(last, self.admission.is_crowded()) {
            self.unread.close();
            let reason = "the body came too slowly, so this request did not run; send it again";
            return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, reason));
        }
        Ok(())
    }

    /// Reads on for a moment, since many clients see no answer until they have sent everything.
    async fn refuse_too_long(mut self, mut outline: Outline) -> Refusal {
        let _ = timeout(HURRIED, async {
            while let Ok(Some(chunk)) = self.next().await {
                outline.extend(&chunk);
            }
        })
        .await;
        let error = weigh::too_long(&self.admission.limits);
        refusal(StatusCode::PAYLOAD_TOO_LARGE, error, &outline)
    }
}

fn refusal(status: StatusCode, error: ErrorData, outline: &Outline) -> Refusal {
    let id = match outline.kind(&error) {
        Kind::Request(id) => id,
        Kind::Notification | Kind::Response(_) => None,
    };
    Refusal::of(status, error).for_request(id)
}
