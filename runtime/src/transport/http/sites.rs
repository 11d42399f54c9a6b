//! The hosts that a request may name, and the origins that it may come from.

use axum::http::Uri;
use axum::http::uri::Authority;

use crate::{Error, Result};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct Sites {
    hosts: Vec<Site>,
    origins: Vec<Site>,
}

/// What is left out matches anything.
struct Site {
    scheme: Option<String>,
    host: String,
    port: Option<u16>,
}

impl Sites {
    pub fn new(hosts: &[String], origins: &[String]) -> Result<Self> {
        let wrong = |setting, text: &str, form| {
            Error::Setting(format!("`{setting}` has {text:?}; write it as `{form}`"))
        };
        let hosts = hosts.iter().map(|text| {
            let host = Site::host(text.trim()).or_else(|| Site::host(&format!("[{text}]")));
            host.ok_or_else(|| wrong("allowed_hosts", text, "mcp.example.com"))
        });
        let origins = origins.iter().map(|text| {
            let origin = text.trim();
            let origin = Site::origin(origin.strip_suffix(":*").unwrap_or(origin));
            origin.ok_or_else(|| wrong("allowed_origins", text, "https://app.example.com"))
        });
        let local = || LOOPBACK.into_iter().filter_map(Site::host).map(Ok);
        Ok(Self {
            hosts: local().chain(hosts).collect::<Result<_>>()?,
            origins: local().chain(origins).collect::<Result<_>>()?,
        })
    }

    pub fn allows_host(&self, sent: &str) -> bool {
        let (host, port) = match sent
            .rsplit_once(':')
            .map(|(host, port)| (host, port.parse()))
        {
            Some((host, Ok(port))) => (host, Some(port)),
            _ => (sent, None),
        };
        self.hosts.iter().any(|site| site.is_at(host, port))
    }

    pub fn allows_origin(&self, sent: &str) -> bool {
        let Some(Site { scheme, host, port }) = Site::origin(sent) else {
            return false;
        };
        let port = port.or(match scheme.as_deref() {
            Some("http") => Some(80),
            Some("https") => Some(443),
            _ => None,
        });
        let is_web = matches!(scheme.as_deref(), Some("http" | "https"));
        self.origins.iter().any(|site| {
            site.is_at(&host, port) && (site.scheme == scheme || site.scheme.is_none() && is_web)
        })
    }
}

impl Site {
    fn host(text: &str) -> Option<Self> {
        let authority = Authority::try_from(text).ok()?;
        let (host, port) = (authority.host(), authority.port_u16());
        let is_plain = !host.contains('*') && (port.is_some() || host == text);
        (is_plain && !text.contains('@')).then(|| Self {
            scheme: None,
            host: host.into(),
            port,
        })
    }

    fn origin(text: &str) -> Option<Self> {
        // Sandboxed pages and local files send this.
        if text == "null" {
            let scheme = Some(String::new());
            return Self::host(text).map(|site| Self { scheme, ..site });
        }
        let uri = Uri::try_from(text).ok().filter(|uri| uri.path() == "/")?;
        Some(Self {
            scheme: Some(uri.scheme_str()?.to_ascii_lowercase()),
            ..Self::host(uri.authority()?.as_str())?
        })
    }

    fn is_at(&self, host: &str, port: Option<u16>) -> bool {
        self.host.eq_ignore_ascii_case(host) && (self.port.is_none() || self.port == port)
    }
}
