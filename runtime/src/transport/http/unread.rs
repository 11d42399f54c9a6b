//! A request's body, which is read to its end even if the request is refused.
//!
//! Closing a socket with data unread resets it. The client would then never see the refusal, and a
//! proxy would take the whole server for failed.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::header;
use axum::http::request::Parts;
use http_body_util::BodyExt;
use tokio::runtime::Handle;
use tokio::time::timeout;

const LINGER: Duration = Duration::from_secs(10);

pub struct Unread {
    pub body: Body,
    /// Whether the client holds the body back until it is first read, as `Expect` says.
    pub is_withheld: bool,
}

impl Unread {
    pub fn new(request: &Parts, body: Body) -> Self {
        let is_withheld = request.headers.contains_key(header::EXPECT);
        Self { body, is_withheld }
    }

    /// Stops reading, as when the body has ended or stalled.
    pub fn close(&mut self) {
        self.body = Body::empty();
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        if !self.is_withheld
            && !self.body.is_end_stream()
            && let Ok(runtime) = Handle::try_current()
        {
            let mut body = std::mem::take(&mut self.body);
            let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
            runtime.spawn(async { timeout(LINGER, discard).await });
        }
    }
}
