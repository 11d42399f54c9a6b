//! Streamable HTTP.
//!
//! A request goes through the [`gate`] to the [`endpoint`], which reads its [`upload`] and checks
//! its [`headers`]. It runs in a [`session`] or [`alone`], and is answered through a [`reply`].
//!
//! rmcp's own HTTP service is not used: its bodies, sessions and unread answers cannot be bounded
//! from outside, and it has a shutdown of its own.

mod alone;
mod endpoint;
mod gate;
mod headers;
mod link;
mod listener;
mod patience;
mod refusal;
mod reply;
mod response;
mod session;
mod sessions;
mod sites;
mod unread;
mod upload;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, any, get};
use futures_util::future::BoxFuture;

use crate::auth::Auth;
use crate::lifecycle::{Phase, warn};
use crate::server::{Way, block_on};
use crate::{Error, Result, Server};
use gate::Gate;
use listener::Listener;

const PATHS: [&str; 2] = ["/mcp", "/mcp/"];

/// These need the `http` feature.
impl Server {
    /// Serves `http://<address>/mcp` until SIGTERM or Ctrl-C, and prints that URL to stderr.
    ///
    /// `GET /health` needs no token. It answers 200, and 503 once the server is stopping.
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared, the address cannot be bound, or others could
    /// reach the server and no way to authenticate them was chosen.
    pub fn serve_http(
        self,
        address: impl ToSocketAddrs,
    ) -> impl Future<Output = Result<()>> + Send {
        self.serve_at(address.to_socket_addrs().map(Iterator::collect))
    }

    /// A router to merge with your own. It serves `/mcp`, and with OAuth also the resource's own
    /// path and its metadata.
    ///
    /// ```no_run
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let server = toolguide::server!().bearer_token(std::env::var("MCP_TOKEN")?);
    /// let shutdown = server.shutdown();
    /// let app = axum::Router::new().merge(server.http_router()?);
    ///
    /// let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
    /// shutdown.serve(axum::serve(listener, app).with_graceful_shutdown(shutdown.on_signal()?)).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared, or no way to authenticate callers was chosen.
    pub fn http_router(self) -> Result<Router> {
        Ok(routes(&self.mount()?))
    }

    /// The endpoint alone, to mount at a path of your choice:
    /// `Router::new().nest_service("/v1/mcp", service)`.
    ///
    /// # Errors
    ///
    /// As [`http_router`](Self::http_router), and with OAuth, which needs more than one path.
    pub fn http_service(self) -> Result<MethodRouter> {
        if self
            .http
            .auth
            .as_ref()
            .and_then(Auth::endpoint_path)
            .is_some()
        {
            let reason = "`http_service` cannot serve the metadata that leads clients to the OAuth \
                          issuer; use `http_router`";
            return Err(Error::Setting(reason.into()));
        }
        Ok(service(self.mount()?))
    }

    fn mount(self) -> Result<Arc<Gate>> {
        self.http.check(Some("a mounted service"))?;
        block_on(self.gate(Way::Mounted))?
    }

    async fn gate(mut self, way: Way) -> Result<Arc<Gate>> {
        let settings = std::mem::take(&mut self.http);
        Gate::new(self.start(way).await?, settings)
    }

    fn serve_at(
        mut self,
        addresses: io::Result<Vec<SocketAddr>>,
    ) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let addresses = addresses.map_err(Error::io("read the address to listen on"))?;
            let exposed = addresses.iter().find(|address| !address.ip().is_loopback());
            self.http
                .check(exposed.map(ToString::to_string).as_deref())?;
            let (listener, address) = Listener::bind(&addresses, &self.http)
                .await
                .map_err(Error::io(format!("listen on {addresses:?}")))?;
            if !address.ip().is_unspecified() {
                self.http.hosts.push(address.to_string());
            }
            let shutdown = self.shutdown();
            let gate = self.gate(Way::Http).await?;

            let stopping = shutdown.clone();
            let health = async move || match stopping.is_stopping() {
                true => (StatusCode::SERVICE_UNAVAILABLE, "stopping\n"),
                false => (StatusCode::OK, "ok\n"),
            };
            let others = routes(&gate).route("/health", get(health));
            tokio::spawn(listener.serve(gate, others, shutdown.busy()));
            drop(shutdown.on_signal()?);
            warn(format_args!("serving http://{address}/mcp"));
            shutdown.reached(Phase::Stopped).await;
            Ok(())
        })
    }
}

fn routes(gate: &Arc<Gate>) -> Router {
    let endpoint = service(gate.clone());
    let router = gate.auth.as_ref().map(Auth::start);
    let named = gate.auth.as_ref().and_then(Auth::endpoint_path);
    let paths = PATHS
        .into_iter()
        .chain(named.filter(|path| !PATHS.contains(path)));
    paths.fold(router.unwrap_or_default(), |router, path| {
        router.route(path, endpoint.clone())
    })
}

fn service(gate: Arc<Gate>) -> MethodRouter {
    any(move |request| gate.answer(request))
}
