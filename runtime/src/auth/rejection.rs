//! Why a caller is turned away.

use std::fmt;

use axum::http::StatusCode;

/// Why [`authenticate`](crate::Server::authenticate) turns a request away.
///
/// The caller reads its reason. Text converts into [`unauthorized`](Self::unauthorized).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub(crate) status: StatusCode,
    pub(crate) reason: String,
    /// The error code of RFC 6750, section 3.1, if one applies.
    pub(crate) error: Option<&'static str>,
}

impl Rejection {
    /// 401: the credentials are missing or wrong.
    pub fn unauthorized(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, reason)
    }

    /// 403: the caller is known, and may not use this server.
    pub fn forbidden(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, reason)
    }

    /// 503: the credentials cannot be checked now, so the client should keep them and try again.
    pub fn unavailable(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, reason)
    }

    fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self {
            status,
            reason,
            error: None,
        }
    }
}

impl From<&str> for Rejection {
    fn from(reason: &str) -> Self {
        Self::unauthorized(reason)
    }
}

impl From<String> for Rejection {
    fn from(reason: String) -> Self {
        Self::unauthorized(reason)
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Rejection {}
