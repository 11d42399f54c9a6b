//! Who gets in: `Host`, `Origin`, CORS and authentication, all before the body is read.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::endpoint::Endpoint;
use super::headers::{SESSION, VERSION};
use super::refusal::Refusal;
use super::response::ScopesNeeded;
use super::sites::Sites;
use super::unread::Unread;
use crate::auth::{Auth, Rejection};
use crate::server::HttpSettings;
use crate::{Error, Handler, Result, text};

/// How long it may take to tell who a caller is.
const AUTHENTICATION: Duration = Duration::from_secs(30);

/// What proxies add to a request.
const FORWARDED: [HeaderName; 3] = [
    header::FORWARDED,
    HeaderName::from_static("x-forwarded-for"),
    HeaderName::from_static("x-real-ip"),
];

pub struct Gate {
    pub endpoint: Endpoint,
    sites: Sites,
    cors: CorsLayer,
    pub auth: Option<Auth>,
    /// Whether nothing but being on this machine lets a caller in.
    is_unguarded: bool,
}

impl Gate {
    pub fn new(handler: Handler, settings: HttpSettings) -> Result<Arc<Self>> {
        if let Some(what) = handler.0.first_with_scopes()
            && !settings.auth.as_ref().is_some_and(Auth::grants_scopes)
        {
            return Err(Error::Setting(format!(
                "{what} has `scopes`, and nothing grants any over HTTP; add `.oauth(…)` or \
                 `.authenticate(…)`"
            )));
        }
        let cors = CorsLayer::new()
            // Other origins are refused before they get this far.
            .allow_origin(AllowOrigin::mirror_request())
            .allow_methods([Method::GET, Method::POST, Method::DELETE])
            // Tools can have headers of their own.
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([
                SESSION,
                VERSION,
                header::WWW_AUTHENTICATE,
                header::RETRY_AFTER,
            ])
            .max_age(Duration::from_secs(600));
        Ok(Arc::new(Self {
            endpoint: Endpoint::new(handler, &settings),
            sites: Sites::new(&settings.hosts, &settings.origins)?,
            cors,
            is_unguarded: settings.is_unguarded(),
            auth: settings.auth,
        }))
    }

    pub async fn answer(self: Arc<Self>, request: Request) -> Response {
        if let Err(reason) = self.check_site(&request) {
            let (parts, body) = request.into_parts();
            drop(Unread::new(&parts, body));
            return Refusal::new(StatusCode::FORBIDDEN, reason).into_response();
        }
        if !request.headers().contains_key(header::ORIGIN) {
            return self.authenticate(request).await;
        }
        let inner = service_fn(|request| {
            let gate = self.clone();
            Box::pin(async move { Ok::<_, Infallible>(gate.authenticate(request).await) })
        });
        let Ok(response) = Box::pin(self.cors.layer(inner).oneshot(request)).await;
        response
    }

    /// A page can have a browser call any address, under a name that the page's author controls.
    fn check_site(&self, request: &Request) -> Result<(), String> {
        let headers = request.headers();
        let sent = |name| headers.get(name).map(|sent| sent.to_str().unwrap_or(""));
        // HTTP/2 has the host in the URI.
        let host = sent(header::HOST).or(request.uri().authority().map(|host| host.as_str()));
        let refuse = |what, sent, setting| {
            let sent = text::quote(sent);
            Err(format!(
                "the {what} {sent} is not allowed; add it to the server's `{setting}`"
            ))
        };
        if !host.is_some_and(|host| self.sites.allows_host(host)) {
            return refuse("Host", host.unwrap_or(""), "allowed_hosts");
        }
        if let Some(origin) = sent(header::ORIGIN).filter(|sent| !self.sites.allows_origin(sent)) {
            return refuse("Origin", origin, "allowed_origins");
        }
        if self.is_unguarded && FORWARDED.iter().any(|name| headers.contains_key(name)) {
            let reason = "this request came through a proxy, and the server authenticates nobody; \
                          give it `bearer_token`, `oauth` or `authenticate`, or \
                          `auth_handled_elsewhere` if the proxy checks callers";
            return Err(reason.into());
        }
        Ok(())
    }

    async fn authenticate(&self, request: Request) -> Response {
        let (mut parts, body) = request.into_parts();
        let body = Unread::new(&parts, body);
        let Some(auth) = &self.auth else {
            return self.endpoint.answer(parts, body).await;
        };
        if let Err(rejection) = identify(auth, &mut parts).await {
            let mut response = Refusal::new(rejection.status, rejection.reason).into_response();
            if let Some(error) = rejection.error {
                challenge(&mut response, auth, &[("error", error)]);
            } else if rejection.status == StatusCode::UNAUTHORIZED {
                challenge(&mut response, auth, &[]);
            }
            return response;
        }
        let mut response = self.endpoint.answer(parts, body).await;
        if let Some(ScopesNeeded(scope)) = response.extensions_mut().remove() {
            let parameters = [("error", "insufficient_scope"), ("scope", &scope)];
            challenge(&mut response, auth, &parameters);
        }
        response
    }
}

/// Attaches the caller's identity to the request.
async fn identify(auth: &Auth, request: &mut Parts) -> Result<(), Rejection> {
    // This keeps the token out of `Debug`, and so out of logs.
    if let Some(credentials) = request.headers.get_mut(header::AUTHORIZATION) {
        credentials.set_sensitive(true);
    }
    let identified = tokio::time::timeout(AUTHENTICATION, auth.identify(request)).await;
    let too_slow = |_| Rejection::unavailable("Authentication took too long.");
    if let Some(identity) = identified.map_err(too_slow)?? {
        request.extensions.insert(identity);
    }
    Ok(())
}

fn challenge(response: &mut Response, auth: &Auth, parameters: &[(&str, &str)]) {
    if let Ok(value) = HeaderValue::try_from(auth.challenge(parameters)) {
        let headers = response.headers_mut();
        headers.insert(header::WWW_AUTHENTICATE, value);
    }
}
