//! The sockets of `serve_http`: how many are held, for how long, and how they are let go.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderValue, Request, header};
use axum::response::Response;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, sleep, timeout};
use tower::ServiceExt;

use super::PATHS;
use super::gate::Gate;
use super::reply::HangUp;
use super::response::Standing;
use crate::lifecycle::{Busy, Phase};
use crate::server::HttpSettings;

/// The most that a connection buffers each way, and so the limit on a request's headers.
const BUFFER_BYTES: usize = 32 << 10;
/// How long a client that has just connected gets to send its request when we want it gone.
const MOMENT: Duration = Duration::from_millis(100);

/// Streams that only listen are closed after this many moments in which nothing else made room.
const SPARE_STREAMS: u32 = 10;

/// What a connection has done. Each request holds a clone until its response has been handed over.
#[derive(Default)]
struct Activity {
    has_served: AtomicBool,
    /// Whether it has been idle since it was last told to make room.
    stayed_idle: AtomicBool,
    is_standing: AtomicBool,
}

pub struct Listener {
    socket: TcpListener,
    connections: usize,
    client_timeout: Duration,
}

/// What the listener tells its connections.
#[derive(Clone, Copy)]
enum Order {
    /// Close, unless you have served a request since you were last told this. The number says how
    /// often in a row it has been said.
    MakeRoom(u32),
    /// Close, once the request at hand is answered.
    Finish,
}

struct Shared {
    gate: Arc<Gate>,
    /// Every path but the endpoint's.
    others: Router,
    http: http1::Builder,
}

impl Listener {
    pub async fn bind(
        addresses: &[SocketAddr],
        settings: &HttpSettings,
    ) -> io::Result<(Self, SocketAddr)> {
        let listener = Self {
            socket: TcpListener::bind(addresses).await?,
            connections: settings.connections,
            client_timeout: settings.client_timeout,
        };
        let address = listener.socket.local_addr()?;
        Ok((listener, address))
    }

    /// The server does not stop while `busy` lives, and each connection holds it.
    pub async fn serve(self, gate: Arc<Gate>, others: Router, busy: Busy) {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(
                self.client_timeout
                    .min(Duration::from_secs(u32::MAX.into())),
            )
            .max_buf_size(BUFFER_BYTES);
        let shared = Arc::new(Shared { gate, others, http });
        let orders = watch::Sender::new(Order::MakeRoom(0));
        let spawn = |stream, place| {
            let served = shared.clone().connection(stream, orders.subscribe());
            let held = (place, busy.clone());
            tokio::spawn(async move {
                served.await;
                drop(held);
            });
        };

        let places = Arc::new(Semaphore::new(self.connections));
        let mut waiting = None;
        let accepting = async {
            let mut rounds = 0;
            loop {
                if waiting.is_none() {
                    match self.socket.accept().await {
                        Ok((stream, _)) => waiting = Some(stream),
                        Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
                        // Most likely there are no file descriptors left.
                        Err(_) => sleep(MOMENT).await,
                    }
                }
                if waiting.is_some()
                    && let Ok(place) = timeout(MOMENT, places.clone().acquire_owned()).await
                    && let Some(stream) = waiting.take()
                {
                    spawn(stream, place.ok());
                    rounds = 0;
                } else {
                    rounds += 1;
                    orders.send_replace(Order::MakeRoom(rounds));
                }
            }
        };
        tokio::select! {
            () = accepting => {}
            () = shared.last_call() => {}
        }

        if let Some(stream) = waiting {
            spawn(stream, None);
        }
        // Closing the socket resets whoever waits in its queue, and they may have sent a request.
        if let Ok(socket) = self.socket.into_std() {
            for stream in socket
                .incoming()
                .map_while(Result::ok)
                .take(self.connections)
            {
                if let Ok(stream) = stream
                    .set_nonblocking(true)
                    .and_then(|()| TcpStream::from_std(stream))
                {
                    spawn(stream, None);
                }
            }
        }
        let _ = timeout(MOMENT, orders.closed()).await;
        orders.send_replace(Order::Finish);
    }
}

impl Activity {
    fn can_go(self: &Arc<Self>, rounds: u32) -> bool {
        match Arc::strong_count(self) > 1 {
            true => self.is_standing.load(Relaxed) && rounds > SPARE_STREAMS,
            false => self.stayed_idle.swap(true, Relaxed),
        }
    }
}

impl Shared {
    /// Waits until no more connections should be taken. While calls drain they still are, so that
    /// a load balancer sees `/health` fail, and a client can answer a call that has asked it something.
    async fn last_call(&self) {
        let dispatcher = &self.gate.endpoint.handler.0;
        dispatcher.shutdown.reached(Phase::Draining).await;
        let (start, patience) = (Instant::now(), dispatcher.shutdown.plan().patience);
        while dispatcher.shutdown.is_working() && start.elapsed() < patience / 2 {
            sleep(Duration::from_millis(5)).await;
        }
    }

    async fn connection(self: Arc<Self>, stream: TcpStream, mut orders: watch::Receiver<Order>) {
        // Without this, a response of two small writes waits 40 ms for an acknowledgement.
        let _ = stream.set_nodelay(true);
        let (hang_up, activity) = (HangUp::default(), Arc::<Activity>::default());
        let service = service_fn(|mut request: Request<Incoming>| {
            request.extensions_mut().insert(hang_up.clone());
            activity.has_served.store(true, Relaxed);
            activity.stayed_idle.store(false, Relaxed);
            activity.is_standing.store(false, Relaxed);
            let (shared, in_use) = (self.clone(), activity.clone());
            async move {
                let response = shared.answer(request.map(Body::new)).await;
                let is_standing = response.extensions().get::<Standing>().is_some();
                in_use.is_standing.store(is_standing, Relaxed);
                let hold = move |error| {
                    let _in_use = &in_use;
                    error
                };
                Ok::<_, Infallible>(response.map(|body| body.map_err(hold)))
            }
        });
        let mut connection = pin!(self.http.serve_connection(TokioIo::new(stream), service));
        let mut hung_up = pin!(hang_up.0.cancelled());
        loop {
            tokio::select! {
                biased;
                _ = &mut connection => return,
                () = &mut hung_up => return,
                Ok(()) = orders.changed() => match *orders.borrow() {
                    // hyper would wait for the rest of a first request that may never come.
                    Order::Finish if !activity.has_served.load(Relaxed) => return,
                    Order::Finish => connection.as_mut().graceful_shutdown(),
                    Order::MakeRoom(rounds) if activity.can_go(rounds) => return,
                    Order::MakeRoom(_) => {}
                },
            }
        }
    }

    async fn answer(&self, request: Request<Body>) -> Response {
        // Calls skip the router, which would cost a tenth of a small one.
        let mut response = match PATHS.contains(&request.uri().path()) {
            true => self.gate.clone().answer(request).await,
            false => {
                let Ok(response) = Box::pin(self.others.clone().oneshot(request)).await;
                response
            }
        };
        if self
            .gate
            .endpoint
            .handler
            .0
            .shutdown
            .has_reached(Phase::Draining)
        {
            let close = HeaderValue::from_static("close");
            response.headers_mut().insert(header::CONNECTION, close);
        }
        response
    }
}
