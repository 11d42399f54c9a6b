//! A reply as an HTTP response: JSON if the answer is all that there is, and otherwise events.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{FutureExt, StreamExt, stream};
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, ProtocolVersion};
use tokio::time::timeout;

use super::headers::{Accept, Revision};
use super::refusal::json;
use super::reply::{Dropped, PIECE_BYTES, Piece, Reader, Start};
use super::session::Session;
use crate::dispatch::scopes_needed;

/// Proxies end a response that is silent for long, so a slow call becomes a stream that is not.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
const COMMENT: &[u8] = b":\n\n";

/// What decides the form of a response.
pub struct Form {
    pub accept: Accept,
    pub revision: Revision,
}

/// Marks a response for the gate, which knows how to ask for these scopes.
#[derive(Clone)]
pub struct ScopesNeeded(pub String);

/// Marks a stream that no call waits on. The listener may close it, and its client comes back.
#[derive(Clone)]
pub struct Standing;

pub async fn to_request(reader: Reader, form: Form, session: Option<&Session>) -> Response {
    let Form { accept, revision } = form;
    let start = match reader.start().now_or_never() {
        Some(start) => start,
        None if accept.names_events => {
            let waited = Box::pin(timeout(KEEP_ALIVE, reader.start())).await;
            waited.unwrap_or(Start::Stream)
        }
        None => reader.start().await,
    };
    let (size, error) = match start {
        Start::Nothing => return StatusCode::ACCEPTED.into_response(),
        Start::Answer(size, error) => (size, error),
        Start::Stream => {
            if let Some(session) = session {
                session.keep(&reader.reply);
            }
            return events(reader, &revision);
        }
    };
    let status = error
        .as_ref()
        .map_or(StatusCode::OK, |error| status(error, &revision));
    if !accept.json && status == StatusCode::OK {
        return events(reader, &revision);
    }
    let mut response = if size <= PIECE_BYTES {
        let piece = reader.next().await.ok().flatten();
        json(status, piece.map(|piece| piece.bytes).unwrap_or_default())
    } else {
        let pieces = stream::try_unfold(reader, async |reader| {
            let piece = reader.next().await?;
            io::Result::Ok(piece.map(|piece| (piece.bytes, reader)))
        });
        let mut response = json(status, Body::from_stream(pieces));
        response
            .headers_mut()
            .insert(header::CONTENT_LENGTH, size.into());
        response
    };
    if let Some(scopes) = error.as_deref().and_then(scopes_needed) {
        response
            .extensions_mut()
            .insert(ScopesNeeded(scopes.into()));
    }
    response
}

fn status(error: &ErrorData, revision: &Revision) -> StatusCode {
    match error.code {
        _ if scopes_needed(error).is_some() => StatusCode::FORBIDDEN,
        // An older client takes any other status for a broken transport.
        _ if !revision.is_self_contained => StatusCode::OK,
        ErrorCode::UNSUPPORTED_PROTOCOL_VERSION
        | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY
        | ErrorCode::HEADER_MISMATCH => StatusCode::BAD_REQUEST,
        ErrorCode::INVALID_PARAMS if revision.is_incomplete => StatusCode::BAD_REQUEST,
        ErrorCode::METHOD_NOT_FOUND => StatusCode::NOT_FOUND,
        _ => StatusCode::OK,
    }
}

pub fn events(reader: Reader, revision: &Revision) -> Response {
    // An empty event gives the client an id to resume from. Older clients fail on one.
    let takes_empty = revision.version.as_str() >= ProtocolVersion::V_2025_11_25.as_str();
    let opening = match reader.reply.next_event().filter(|_| takes_empty) {
        Some(id) => format!("id: {id}\nretry: 3000\ndata:\n\n").into_bytes(),
        None => COMMENT.into(),
    };
    let rest = stream::try_unfold(reader, async |reader| {
        let bytes = tokio::select! {
            biased;
            piece = reader.next() => piece?.map(|piece| event(&reader, piece)),
            () = tokio::time::sleep(KEEP_ALIVE) => Some(COMMENT.into()),
            () = reader.reply.outlived() => None,
        };
        io::Result::Ok(bytes.map(|bytes| (bytes, reader)))
    });
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-cache"),
        // nginx would hold events back until it had a buffer full.
        ("x-accel-buffering", "no"),
    ];
    let body = Body::from_stream(stream::iter([Ok(opening)]).chain(rest));
    (headers, body).into_response()
}

/// Compact JSON has no line break, so a message is one `data` line.
fn event(reader: &Reader, piece: Piece) -> Vec<u8> {
    let mut text = Vec::with_capacity(piece.bytes.len() + 64);
    if piece.is_first {
        if let Some(id) = reader.reply.next_event() {
            let _ = writeln!(text, "id: {id}");
        }
        text.extend(b"data: ");
    }
    text.extend(piece.bytes);
    if piece.is_last {
        text.extend(b"\n\n");
    }
    text
}

impl From<Dropped> for io::Error {
    fn from(Dropped: Dropped) -> Self {
        Self::new(io::ErrorKind::TimedOut, "the client stopped reading")
    }
}
