//! Streamable HTTP: rmcp's transport, behind checks that are on by default.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any};
use axum::serve::ListenerExt;
use futures_util::future::BoxFuture;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use crate::auth::Auth;
use crate::lifecycle::Phase;
use crate::server::{HttpSettings as Access, Way, block_on, strings};
use crate::{Error, Handler, Result, Server};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// These need the `http` feature.
impl Server {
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
        Ok(access.endpoint(
            block_on(self.start(Way::Http))??,
            limit,
            CancellationToken::new(),
        ))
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
            let handler = self.start(Way::Http).await?;

            let signalled = handler.0.shutdown.on_signal()?;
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

            // Without this, a reply of two small writes waits 40 ms for an acknowledgement.
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            let serving = axum::serve(listener, router).with_graceful_shutdown(signalled);
            tokio::spawn(serving.into_future());
            handler.0.shutdown.reached(Phase::Stopped).await;
            abort.cancel();
            Ok(())
        })
    }
}

impl Access {
    /// `exposed` names what others could reach, if anything.
    fn check(&self, exposed: Option<&str>) -> Result<()> {
        if let Some(reason) = self.auth.as_ref().and_then(Auth::mistake) {
            return Err(Error::Setting(reason));
        }
        match exposed {
            Some(what) if self.auth.is_none() && !self.handled_elsewhere => {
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
            auth: self.auth,
            transport,
        }))
    }
}

struct Endpoint {
    auth: Option<Auth>,
    transport: StreamableHttpService<Handler, LocalSessionManager>,
}

async fn answer(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    if let Some(auth) = &endpoint.auth {
        match auth.identify(&parts).await {
            Ok(identity) => drop(identity.map(|identity| parts.extensions.insert(identity))),
            Err(rejection) => {
                let challenge = [(header::WWW_AUTHENTICATE, auth.challenge(&[]))];
                return (rejection.status, challenge, rejection.reason).into_response();
            }
        }
    }
    let handled = endpoint.transport.handle(Request::from_parts(parts, body));
    handled.await.into_response()
}
