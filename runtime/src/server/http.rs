//! The settings of serving over HTTP.

use std::net::IpAddr;
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::uri::Authority;

use super::{Server, Way, strings};
use crate::auth::{Auth, Rejection};
use crate::{Error, Identity, Result};

const HTTP: &[Way] = &[Way::Http, Way::Mounted];

pub struct HttpSettings {
    pub auth: Option<Auth>,
    pub handled_elsewhere: bool,
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
    pub stateless: bool,
    pub sessions: usize,
    pub session_idle: Duration,
    pub connections: usize,
    pub client_timeout: Duration,
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            auth: None,
            handled_elsewhere: false,
            hosts: Vec::new(),
            origins: Vec::new(),
            stateless: false,
            sessions: 1_024,
            session_idle: Duration::from_secs(24 * 3_600),
            connections: 2_048,
            client_timeout: Duration::from_secs(75),
        }
    }
}

impl HttpSettings {
    /// Whether the author has said nothing of authentication.
    pub fn is_unguarded(&self) -> bool {
        self.auth.is_none() && !self.handled_elsewhere
    }

    /// `exposed` names what others could reach, if anything.
    pub fn check(&self, exposed: Option<&str>) -> Result<()> {
        if let Some(reason) = self.auth.as_ref().and_then(Auth::mistake) {
            return Err(Error::Setting(reason));
        }
        let usual = Self::default();
        if self.stateless
            && (self.sessions, self.session_idle) != (usual.sessions, usual.session_idle)
        {
            let reason = "a `stateless` server would ignore `max_sessions` and `session_timeout`; remove them";
            return Err(Error::Setting(reason.into()));
        }
        let public = self.hosts.iter().find(|host| !is_loopback(host));
        match exposed.or(public.map(String::as_str)) {
            Some(what) if self.is_unguarded() => Err(Error::Setting(format!(
                "anyone who can reach {what} could call every tool; add `.bearer_token(…)`, \
                 `.oauth(…)` or `.authenticate(…)`, or `.auth_handled_elsewhere()` if a proxy or \
                 middleware checks callers"
            ))),
            _ => Ok(()),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    let authority = Authority::try_from(host.trim());
    let name = authority
        .as_ref()
        .map_or(host, Authority::host)
        .to_ascii_lowercase();
    match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => name == "localhost" || name.ends_with(".localhost"),
    }
}

/// These need the `http` feature, and are an error on a server that does not serve HTTP.
impl Server {
    /// Refuses every HTTP request that lacks `Authorization: Bearer <token>`.
    pub fn bearer_token(self, token: impl Into<String>) -> Self {
        self.authenticate_with("bearer_token", Auth::Token(token.into()))
    }

    /// Has `check` tell who sends each HTTP request, before its body is read.
    ///
    /// Tools, hooks and `visible_if` get the answer from [`Context::identity`](crate::Context::identity).
    ///
    /// ```
    /// use toolguide::{Identity, Rejection};
    ///
    /// # async fn owner_of(key: &[u8]) -> Option<String> { None }
    /// let server = toolguide::server!().authenticate(async |request| {
    ///     let key = request.headers.get("x-api-key").ok_or("Send `X-Api-Key`.")?;
    ///     match owner_of(key.as_bytes()).await {
    ///         Some(owner) => Ok(Identity::new(owner).with_scopes(["tasks:write"])),
    ///         None => Err(Rejection::unauthorized("This key is not known.")),
    ///     }
    /// });
    /// ```
    pub fn authenticate<F>(self, check: impl Fn(Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Identity, Rejection>> + Send + 'static,
    {
        let check = Box::new(move |parts| Box::pin(check(parts)) as _);
        self.authenticate_with("authenticate", Auth::Check(check))
    }

    pub(super) fn authenticate_with(mut self, setting: &'static str, auth: Auth) -> Self {
        if self.http.auth.replace(auth).is_some() {
            self.mistake = Some(format!(
                "`{setting}` is a second way to authenticate, and one would be ignored; keep one"
            ));
        }
        self.only_for(setting, HTTP)
    }

    /// States that a proxy or middleware authenticates callers, so that no token is needed here.
    pub fn auth_handled_elsewhere(mut self) -> Self {
        self.http.handled_elsewhere = true;
        self.only_for("auth_handled_elsewhere", HTTP)
    }

    /// Accepts these `Host` headers, such as `mcp.example.com`, beside loopback's.
    pub fn allowed_hosts(mut self, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        self.http.hosts.extend(strings(hosts));
        self.only_for("allowed_hosts", HTTP)
    }

    /// Lets pages of these origins call, such as `https://app.example.com`, beside loopback's.
    ///
    /// They get CORS. An origin without a port, or with `:*`, may have any.
    pub fn allowed_origins(mut self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        self.http.origins.extend(strings(origins));
        self.only_for("allowed_origins", HTTP)
    }

    /// Serves clients older than 2026-07-28 without sessions, so that any process can answer them.
    ///
    /// A tool can then send such a client no requests, and it gets no notifications between calls.
    pub fn stateless(mut self) -> Self {
        (self.http.stateless, self.settings.is_stateless) = (true, true);
        self.only_for("stateless", HTTP)
    }

    /// How many sessions are kept. The default is 1,024.
    ///
    /// A new one then ends the longest unused one of the identity that has the most.
    pub fn max_sessions(mut self, sessions: usize) -> Self {
        self.http.sessions = sessions;
        self.limit("max_sessions", sessions, HTTP)
    }

    /// Ends a session that has been unused for this long. The default is 24 hours.
    pub fn session_timeout(mut self, limit: Duration) -> Self {
        self.http.session_idle = limit;
        self.limit("session_timeout", usize::from(!limit.is_zero()), HTTP)
    }

    /// How many connections [`serve_http`](Self::serve_http) holds. The default is 2,048.
    ///
    /// At the limit, or out of file descriptors, it closes those that are idle.
    pub fn max_connections(mut self, connections: usize) -> Self {
        self.http.connections = connections.min(1 << 28);
        self.limit("max_connections", connections, &[Way::Http])
    }

    /// How long a client may send nothing of a request, or take nothing of an answer, before its
    /// connection is closed. The default is 75 seconds, which is longer than proxies keep an idle one.
    ///
    /// It is 2 seconds while others wait for the memory that such a client holds.
    pub fn client_timeout(mut self, limit: Duration) -> Self {
        self.http.client_timeout = limit;
        self.limit("client_timeout", usize::from(!limit.is_zero()), HTTP)
    }
}
