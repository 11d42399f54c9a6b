//! Serves the page on loopback. It takes manifests as content, never as a path, a URL or a command.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Multipart, Request};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;

use super::View;
use super::form::{Form, Refusal};
use crate::manifest::MAX_BYTES;

/// Two manifests, and the form around them.
const MAX_BODY: usize = 2 * MAX_BYTES + (64 << 10);

/// The local page, bound to a port on 127.0.0.1.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Listens on `port`, or on any free one if it is 0.
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        Ok(Self { listener, address })
    }

    /// The address to open in a browser.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let routes = Router::new()
            .route("/", get(async || Html(View::Forms.to_html())))
            .route("/audit", post(async |form| answer(form, Form::audit).await))
            .route("/diff", post(async |form| answer(form, Form::diff).await))
            .layer(DefaultBodyLimit::max(MAX_BODY))
            .layer(middleware::from_fn(guard));
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await
        })
    }
}

async fn guard(request: Request, next: Next) -> Response {
    if !is_from_the_page(request.headers()) {
        let reason = "This page answers only to itself, at 127.0.0.1 or localhost.";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    let length = request.headers().get(header::CONTENT_LENGTH);
    let mut response = match length.and_then(|length| length.to_str().ok()?.parse().ok()) {
        Some(length) if MAX_BODY < length => Refusal::too_large().into_response(),
        _ => next.run(request).await,
    };
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

/// `Host` keeps out a name rebound to loopback, and `Origin` any other site. The port is not
/// checked, so that a forwarded one works.
fn is_from_the_page(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST);
    let Some(host) = host.and_then(|host| Authority::try_from(host.as_bytes()).ok()) else {
        return false;
    };
    let is_own = |origin: &HeaderValue| *origin == format!("http://{host}");
    matches!(host.host(), "127.0.0.1" | "localhost" | "[::1]")
        && headers.get_all(header::ORIGIN).iter().all(is_own)
}

async fn answer(
    fields: Multipart,
    work: fn(Form) -> Result<String, Refusal>,
) -> Result<Response, Refusal> {
    let form = Form::read(fields).await?;
    let view = tokio::task::spawn_blocking(move || work(form)).await;
    Ok(as_json(view.expect("making a report does not panic")?))
}

fn as_json(json: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, as_json(json!(self).to_string())).into_response()
    }
}
