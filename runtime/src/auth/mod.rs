//! Tells who sends an HTTP request, or turns it away.

#[cfg(feature = "oauth")]
mod oauth;
mod rejection;

use std::panic::AssertUnwindSafe;

use axum::Router;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use subtle::ConstantTimeEq;

#[cfg(feature = "oauth")]
pub use oauth::{OAuth, ResourceServer};
pub use rejection::Rejection;

use crate::Identity;

type Check = Box<dyn Fn(Parts) -> BoxFuture<'static, Result<Identity, Rejection>> + Send + Sync>;

pub enum Auth {
    /// One token for every caller, which tells nobody apart.
    Token(String),
    Check(Check),
    #[cfg(feature = "oauth")]
    #[expect(clippy::enum_variant_names, reason = "that is its name")]
    OAuth(Box<ResourceServer>),
}

impl Auth {
    /// Why this cannot work, if it cannot.
    pub fn mistake(&self) -> Option<String> {
        let is_sendable =
            |token: &str| !token.is_empty() && token.bytes().all(|b| b.is_ascii_graphic());
        let reason = "the bearer token is empty, or holds a space or a character that a header \
                      cannot; trim or replace it";
        matches!(self, Self::Token(token) if !is_sendable(token)).then(|| reason.into())
    }

    pub fn grants_scopes(&self) -> bool {
        !matches!(self, Self::Token(_))
    }

    pub async fn identify(&self, request: &Parts) -> Result<Option<Identity>, Rejection> {
        match self {
            Self::Token(token) => match bearer(&request.headers) {
                Some(sent) if sent.as_bytes().ct_eq(token.as_bytes()).into() => Ok(None),
                _ => Err(Rejection::unauthorized(
                    "Send `Authorization: Bearer <token>`.",
                )),
            },
            Self::Check(check) => {
                let checked = AssertUnwindSafe(async { check(request.clone()).await });
                let panicked = |_| Err(Rejection::unavailable("Authentication failed to run."));
                checked
                    .catch_unwind()
                    .await
                    .unwrap_or_else(panicked)
                    .map(Some)
            }
            #[cfg(feature = "oauth")]
            Self::OAuth(resource) => resource.identify(bearer(&request.headers)).await.map(Some),
        }
    }

    /// The path that OAuth's metadata promises to clients.
    pub fn endpoint_path(&self) -> Option<&str> {
        match self {
            #[cfg(feature = "oauth")]
            Self::OAuth(resource) => Some(resource.path()),
            _ => None,
        }
    }

    /// Gets ready for callers, and gives the routes that tell them how to sign in.
    pub fn start(&self) -> Router {
        #[cfg(feature = "oauth")]
        if let Self::OAuth(resource) = self {
            resource.follow_keys();
            return resource.metadata_routes();
        }
        Router::new()
    }

    /// The value of `WWW-Authenticate`, with these parameters.
    pub fn challenge(&self, parameters: &[(&str, &str)]) -> String {
        let parameters = parameters.iter().map(|&(key, value)| (key, value.into()));
        let parameters: Vec<(&str, String)> = match self {
            #[cfg(feature = "oauth")]
            Self::OAuth(resource) => resource.challenge(parameters.collect()),
            _ => parameters.collect(),
        };
        let written = parameters
            .iter()
            .map(|(key, value)| format!(" {key}=\"{value}\""));
        format!("Bearer{}", Vec::from_iter(written).join(","))
    }
}

/// The token of an `Authorization: Bearer` header.
fn bearer(headers: &HeaderMap) -> Option<&str> {
    let sent = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = sent.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
