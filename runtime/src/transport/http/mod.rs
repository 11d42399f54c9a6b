//! Streamable HTTP: rmcp's transport, behind checks that are on by default.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any};
use axum::serve::ListenerExt;
use futures_util::future::BoxFuture;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::dispatch::CALLER;
use crate::lifecycle::signals::{self, GRACE, LAST_GRACE};
use crate::server::strings;
use crate::tool::no_client;
use crate::{Context, Error, Handler, Result, Server};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// Who may call over HTTP.
#[derive(Default)]
pub struct Access {
    token: Option<String>,
    handled_elsewhere: bool,
    hosts: Vec<String>,
    origins: Vec<String>,
}

/// These need the `http` feature.
impl Server {
    /// Refuses every HTTP request that lacks `Authorization: Bearer <token>`.
    pub fn bearer_token(mut self, token: impl Into<String>) -> Self {
        self.http.token = Some(token.into());
        self
    }

    /// States that a proxy or middleware authenticates callers, so that no token is needed here.
    pub fn auth_handled_elsewhere(mut self) -> Self {
        self.http.handled_elsewhere = true;
        self
    }

    /// Accepts these `Host` headers, such as `mcp.example.com`, beside loopback's.
    pub fn allowed_hosts(mut self, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        self.http.hosts.extend(strings(hosts));
        self
    }

    /// Accepts these `Origin` headers, such as `https://app.example.com:443`, beside loopback's.
    pub fn allowed_origins(mut self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        self.http.origins.extend(strings(origins));
        self
    }

    /// Serves `http://<address>/mcp` until SIGTERM or Ctrl-C, and prints that URL to stderr.
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared, the address cannot be bound, or it is
    /// not loopback and neither [`bearer_token`](Self::bearer_token) nor
    /// [`auth_handled_elsewhere`](Self::auth_handled_elsewhere) was called.
    pub fn serve_http(
        self,
        address: impl ToSocketAddrs,
    ) -> impl Future<Output = Result<()>> + Send {
        self.serve_at(address.to_socket_addrs().map(Iterator::collect))
    }

    /// A service to mount in your own router: `Router::new().nest_service("/mcp", service)`.
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared, or neither [`bearer_token`](Self::bearer_token)
    /// nor [`auth_handled_elsewhere`](Self::auth_handled_elsewhere) was called.
    pub fn http_service(mut self) -> Result<MethodRouter> {
        let (access, limit) = (std::mem::take(&mut self.http), self.limits.message_bytes);
        access.check(Some("a mounted service"))?;
        Ok(access.endpoint(self.into_handler()?, limit, CancellationToken::new()))
    }

    fn serve_at(
        mut self,
        addresses: io::Result<Vec<SocketAddr>>,
    ) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let (mut access, limit) = (std::mem::take(&mut self.http), self.limits.message_bytes);
            let addresses = addresses.map_err(Error::io("read the address to listen on"))?;
            let exposed = addresses.iter().find(|address| !address.ip().is_loopback());
            access.check(exposed.map(ToString::to_string).as_deref())?;
            let handler = Handler::start(self).await?;

            let signalled = signals::signalled().map_err(Error::io("listen for signals"))?;
            let bound = tokio::net::TcpListener::bind(&addresses[..]).await;
            let bound = bound.and_then(|listener| Ok((listener.local_addr()?, listener)));
            let (address, listener) =
                bound.map_err(Error::io(format!("listen on {addresses:?}")))?;
            if !address.ip().is_unspecified() {
                access.hosts.push(address.to_string());
            }
            let abort = CancellationToken::new();
            let endpoint = access.endpoint(handler.clone(), limit, abort.clone());
            let router = Router::new()
                .route("/mcp", endpoint.clone())
                .route("/mcp/", endpoint);
            eprintln!("toolguide: serving http://{address}/mcp");

            let closing = handler.0.closing.clone();
            // Without this, a reply of two small writes waits 40 ms for an acknowledgement.
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            let serving = axum::serve(listener, router)
                .with_graceful_shutdown(closing.clone().cancelled_owned());
            let serving = tokio::spawn(serving.into_future());
            signalled.await;
            closing.cancel();
            let _ = timeout(GRACE, async {
                (serving.await, handler.writes_ended().await)
            })
            .await;
            // What is left is told through its context, and gets a moment to stop cleanly.
            handler.stop();
            let _ = timeout(LAST_GRACE, handler.writes_ended()).await;
            abort.cancel();
            Ok(())
        })
    }
}

impl Access {
    /// `exposed` names what others could reach, if anything.
    fn check(&self, exposed: Option<&str>) -> Result<()> {
        let sendable =
            |token: &String| !token.is_empty() && token.bytes().all(|b| b.is_ascii_graphic());
        if !self.token.iter().all(sendable) {
            let reason = "the bearer token is empty, or holds a space or a character that a header \
                          cannot; trim or replace it";
            return Err(Error::Setting(reason.into()));
        }
        match exposed {
            Some(what) if self.token.is_none() && !self.handled_elsewhere => {
                Err(Error::Setting(format!(
                    "anyone who can reach {what} could call every tool; add `.bearer_token(…)`, or \
                 `.auth_handled_elsewhere()` if a proxy or middleware checks callers"
                )))
            }
            _ => Ok(()),
        }
    }

    fn endpoint(
        self,
        handler: Handler,
        most_bytes: usize,
        abort: CancellationToken,
    ) -> MethodRouter {
        let local_origins = LOOPBACK
            .iter()
            .flat_map(|host| ["http", "https"].map(|scheme| format!("{scheme}://{host}:*")));
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(strings(LOOPBACK).into_iter().chain(self.hosts))
            .with_allowed_origins(local_origins.chain(self.origins))
            .with_json_response(true)
            .with_max_request_body_bytes(most_bytes)
            .with_cancellation_token(abort);
        let sessions = handler.clone();
        let transport =
            StreamableHttpService::new(move || Ok(sessions.session()), Arc::default(), config);
        any(answer).with_state::<()>(Arc::new(Endpoint {
            token: self.token,
            nobody: (!handler.0.settings.visible_if.is_empty()).then(no_client::request),
            transport,
        }))
    }
}

struct Endpoint {
    token: Option<String>,
    /// What each [`CALLER`] starts from, if any tool can be hidden.
    nobody: Option<RequestContext<RoleServer>>,
    transport: StreamableHttpService<Handler, LocalSessionManager>,
}

async fn answer(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    if let Some(token) = &endpoint.token {
        let sent = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let matches = |(scheme, sent): (&str, &str)| {
            scheme.eq_ignore_ascii_case("bearer")
                && bool::from(sent.trim().as_bytes().ct_eq(token.as_bytes()))
        };
        if !sent.is_some_and(matches) {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            return (
                StatusCode::UNAUTHORIZED,
                challenge,
                "Send `Authorization: Bearer <token>`.",
            )
                .into_response();
        }
    }
    let Some(mut caller) = endpoint.nobody.clone() else {
        return endpoint.transport.handle(request).await.into_response();
    };
    let (parts, body) = request.into_parts();
    caller.extensions.insert(parts.clone());
    let handled = endpoint.transport.handle(Request::from_parts(parts, body));
    CALLER
        .scope(Context::new(caller), handled)
        .await
        .into_response()
}
