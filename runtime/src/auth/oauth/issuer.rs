//! Finds the issuer's metadata (RFC 8414 or OpenID Connect Discovery) and fetches its keys.

use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::address::Address;
use super::keys::KeySet;
use crate::text;

/// For discovery and keys together. Callers wait for it.
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: u64 = 1 << 20;

pub struct Issuer {
    address: Address,
    /// Where the keys were last found. A failure forgets it, in case they have moved.
    jwks: Option<Address>,
}

/// Why there is no document, as a sentence for the server's operator.
enum Miss {
    /// The host answered with something else, so another path may have it.
    Absent(String),
    Unreachable(String),
}

impl Issuer {
    pub fn new(address: Address) -> Self {
        Self {
            address,
            jwks: None,
        }
    }

    /// The keys that it publishes now. This blocks.
    pub fn keys(&mut self) -> Result<KeySet, String> {
        let deadline = Instant::now() + TIMEOUT;
        let jwks = match self.jwks.take() {
            Some(jwks) => jwks,
            None => self.discover(deadline)?,
        };
        let document = get(&jwks.text, jwks.is_loopback(), deadline);
        let document = document.map_err(|(Miss::Absent(why) | Miss::Unreachable(why))| why)?;
        let keys = document["keys"].as_array();
        let keys = keys.ok_or_else(|| format!("{} has no `keys`", jwks.text))?;
        self.jwks = Some(jwks);
        Ok(KeySet::new(keys))
    }

    /// Tries the places that MCP's authorization spec lists, in its order.
    fn discover(&self, deadline: Instant) -> Result<Address, String> {
        let path = self.address.path().trim_end_matches('/');
        let mut places = vec![
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("/.well-known/openid-configuration{path}"),
            format!("{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let mut misses = Vec::new();
        for url in places.iter().map(|place| self.address.at(place)) {
            match get(&url, self.address.is_loopback(), deadline) {
                Ok(metadata) => match self.jwks_of(&metadata) {
                    Ok(jwks) => return Ok(jwks),
                    Err(why) => misses.push(format!("{url} {why}")),
                },
                Err(Miss::Absent(why)) => misses.push(why),
                Err(Miss::Unreachable(why)) => return Err(why),
            }
        }
        Err(misses.join("; "))
    }

    fn jwks_of(&self, metadata: &Value) -> Result<Address, String> {
        let named = metadata["issuer"].as_str().ok_or("has no `issuer`")?;
        if named != self.address.text {
            return Err(format!(
                "is for the issuer {:?}, and `OAuth::new` must be given that exact text",
                text::cut(named, 256)
            ));
        }
        let jwks = metadata["jwks_uri"].as_str().ok_or("has no `jwks_uri`")?;
        match Address::parse(jwks) {
            Ok(jwks) if jwks.is_loopback() && !self.address.is_loopback() => {
                Err("has a `jwks_uri` on this machine, where a remote issuer has no keys".into())
            }
            parsed => parsed.map_err(|why| format!("has a `jwks_uri` that {why}")),
        }
    }
}

fn get(url: &str, is_loopback: bool, deadline: Instant) -> Result<Value, Miss> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(deadline.saturating_duration_since(Instant::now())))
        .user_agent(concat!("toolguide/", env!("CARGO_PKG_VERSION")));
    // Neither a proxy nor a redirect may take plain HTTP off this machine.
    let config = match is_loopback {
        true => config.proxy(None).max_redirects(0),
        false => config.https_only(true),
    };
    let response = Agent::from(config.build()).get(url).call();
    let body = response.and_then(|response| {
        let body = response.into_body().into_with_config();
        body.limit(MAX_DOCUMENT_BYTES).read_to_vec()
    });
    match body {
        Ok(body) => {
            serde_json::from_slice(&body).map_err(|_| Miss::Absent(format!("{url} is not JSON")))
        }
        Err(ureq::Error::StatusCode(status)) => {
            Err(Miss::Absent(format!("{url} answers {status}")))
        }
        Err(error) => Err(Miss::Unreachable(format!("{url} cannot be read: {error}"))),
    }
}
