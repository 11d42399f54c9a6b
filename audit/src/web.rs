//! The HTTP client that reaches servers and model endpoints.

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

/// Parses an `http` or `https` URL. The error does not quote it.
pub(crate) fn parse(url: &str) -> Result<Url, String> {
    match Url::parse(url) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            Err("the URL must start with http:// or https://".into())
        }
        Err(error) => Err(format!("the URL is not valid: {error}")),
    }
}

/// A client for `url` that trusts the system's certificates and follows no redirect by itself.
pub(crate) fn agent(url: &Url) -> Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("toolguide/", env!("CARGO_PKG_VERSION")));
    // What is meant for this machine must not leave it by way of a proxy.
    if is_loopback(url) {
        config.proxy(None)
    } else {
        config
    }
    .build()
    .into()
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// Why a request did not get through.
pub(crate) fn reason(error: ureq::Error) -> String {
    match error {
        ureq::Error::Io(error) => error.to_string(),
        ureq::Error::BadUri(_) => "the URL is not valid".into(),
        error => error.to_string(),
    }
}

/// `url` without its user, password and query, where tokens are put.
pub(crate) fn without_secrets(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) => format!("{}{}", url.origin().ascii_serialization(), url.path()),
        Err(_) => "the URL".into(),
    }
}
