//! The URLs of OAuth: the issuer's, the resource's, and the well-known ones that derive from them.

use std::net::IpAddr;

use axum::http::Uri;

/// A URL that tokens and keys can safely travel to.
#[derive(Clone)]
pub struct Address {
    /// As it was written, since issuers and resources are compared as text.
    pub text: String,
    uri: Uri,
}

impl Address {
    /// The error ends a sentence about the URL, and does not quote it, as it may hold a password.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let is_legal = |c: char| c.is_ascii_graphic() && !r#""<>\^`{|}"#.contains(c);
        let uri = text.parse::<Uri>().ok();
        let uri = uri.filter(|uri| uri.scheme().is_some() && text.chars().all(is_legal));
        let address = Self {
            uri: uri.ok_or("is not a URL; write it whole, from `https://` on, without spaces")?,
            text: text.into(),
        };
        if text.contains('#') || address.authority().contains('@') {
            return Err("has a user or a fragment; remove it");
        }
        match address.uri.scheme_str() {
            Some("https") => Ok(address),
            Some("http") if address.is_loopback() => Ok(address),
            _ => Err("must start with `https://`, unless it is on loopback"),
        }
    }

    /// [`parse`](Self::parse), for a URL that names an issuer or a resource.
    pub fn identifier(text: &str) -> Result<Self, &'static str> {
        let address = Self::parse(text)?;
        match address.uri.query() {
            Some(_) => Err("has a query; remove it"),
            None => Ok(address),
        }
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    pub fn host(&self) -> &str {
        self.uri.host().unwrap_or_default()
    }

    fn authority(&self) -> &str {
        self.uri
            .authority()
            .map_or("", |authority| authority.as_str())
    }

    /// The URL of `path` on the same host.
    pub fn at(&self, path: &str) -> String {
        let scheme = self.uri.scheme_str().unwrap_or_default();
        format!("{scheme}://{}{path}", self.authority())
    }

    pub fn path(&self) -> &str {
        self.uri.path()
    }

    /// Whether `other` is this URL. Clients differ in the case of scheme and host, and in whether
    /// they end a bare host with a slash.
    pub fn is(&self, other: &str) -> bool {
        !other.contains('#') && other.parse().is_ok_and(|other: Uri| other == self.uri)
    }
}
