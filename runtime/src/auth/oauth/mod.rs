//! An OAuth 2.1 resource server, as MCP's authorization spec describes it.

mod address;
mod issuer;
mod keys;
mod rotation;
mod token;

use std::sync::OnceLock;

use axum::http::header::CONTENT_TYPE;
use axum::{Router, routing};
use jsonwebtoken::crypto::{CryptoProvider, aws_lc};
use serde_json::json;
use toolguide_rules::check_scope;
use tower_http::cors::CorsLayer;

use super::Rejection;
use crate::Identity;
use address::Address;
use issuer::Issuer;
use rotation::{NoKey, PACE, Rotation};
use token::{Expected, Fault};

const METADATA: &str = "/.well-known/oauth-protected-resource";

/// Whose access tokens a server takes, for [`Server::oauth`](crate::Server::oauth).
///
/// ```
/// use toolguide::OAuth;
///
/// let oauth = OAuth::new("https://login.example.com", "https://mcp.example.com/mcp")
///     .required_scopes(["tasks:read"])
///     .scope_implies("tasks:write", ["tasks:read"]);
/// let server = toolguide::server!().oauth(oauth);
/// ```
#[derive(Clone, Debug)]
#[must_use = "give it to `Server::oauth`"]
pub struct OAuth {
    issuer: String,
    resource: String,
    audiences: Vec<String>,
    required: Vec<String>,
    implied: Vec<(String, String)>,
}

impl OAuth {
    /// Takes the JWTs that `issuer` signs for `resource`.
    ///
    /// `issuer` is the exact text of the tokens' `iss`, and `resource` is the URL that clients are
    /// given. Each is HTTPS, or on loopback.
    pub fn new(issuer: impl Into<String>, resource: impl Into<String>) -> Self {
        Self {
            issuer: issuer.into(),
            resource: resource.into(),
            audiences: Vec::new(),
            required: Vec::new(),
            implied: Vec::new(),
        }
    }

    /// The scopes that every caller needs. Clients ask for these when they first sign in.
    pub fn required_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.required.extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Whoever has `scope` has the `narrower` ones too, and whatever those imply.
    pub fn scope_implies(
        mut self,
        scope: &str,
        narrower: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let pairs = narrower
            .into_iter()
            .map(|other| (scope.into(), other.into()));
        self.implied.extend(pairs);
        self
    }

    /// Also takes tokens with this `aud`, for an issuer that does not name the server by its URL.
    ///
    /// It must stand for this server alone.
    pub fn audience(mut self, audience: impl Into<String>) -> Self {
        self.audiences.push(audience.into());
        self
    }
}

/// An [`OAuth`] that has been checked.
pub struct ResourceServer {
    expected: Expected,
    required: Vec<String>,
    /// Started by serving, so that a build script or an in-memory test asks the issuer nothing.
    rotation: OnceLock<Rotation>,
}

impl ResourceServer {
    pub fn new(oauth: OAuth) -> Result<Self, String> {
        let address = |what, text: &str| {
            Address::identifier(text).map_err(|why| format!("the OAuth {what} {why}"))
        };
        let implied = oauth.implied.iter().flat_map(|(a, b)| [a, b]);
        for scope in oauth.required.iter().chain(implied) {
            check_scope(scope).map_err(|mistake| mistake.to_string())?;
        }
        Ok(Self {
            expected: Expected {
                issuer: address("issuer", &oauth.issuer)?,
                resource: address("resource", &oauth.resource)?,
                audiences: oauth.audiences,
                implied: oauth.implied,
            },
            required: oauth.required,
            rotation: OnceLock::new(),
        })
    }

    /// The host that clients will name.
    pub fn host(&self) -> &str {
        self.expected.resource.host()
    }

    pub fn path(&self) -> &str {
        self.expected.resource.path()
    }

    /// Starts to follow the issuer's keys, if that has not begun.
    pub fn follow_keys(&self) -> &Rotation {
        self.rotation.get_or_init(|| {
            // jsonwebtoken picks no backend by itself if another crate turns on its second one.
            if CryptoProvider::try_get_default().is_none() {
                let _ = aws_lc::DEFAULT_PROVIDER.install_default();
            }
            let mut issuer = Issuer::new(self.expected.issuer.clone());
            Rotation::start(PACE, move || issuer.keys())
        })
    }

    pub async fn identify(&self, token: Option<&str>) -> Result<Identity, Rejection> {
        let token = token.ok_or("Sign in, and send `Authorization: Bearer <token>`.")?;
        let verdict =
            (self.follow_keys()).with_keys(|keys| match self.expected.verify(token, keys) {
                Ok(identity) => Some(Ok(identity)),
                Err(Fault::Other(reason)) => Some(Err(reason)),
                Err(Fault::Signature) => None,
            });
        let verdict = match verdict.await {
            Ok(verdict) => verdict,
            Err(NoKey::Unknown) => Err("The token is not signed by any of the issuer's keys."),
            Err(NoKey::Unreachable) => {
                let reason =
                    "The issuer's keys cannot be fetched, so the token cannot be checked now.";
                return Err(Rejection::unavailable(reason));
            }
        };
        let (error, rejection) = match verdict {
            Ok(who) if self.required.iter().all(|scope| who.has_scope(scope)) => return Ok(who),
            Ok(_) => {
                let reason = format!(
                    "Every caller needs the scopes `{}`.",
                    self.required.join(" ")
                );
                ("insufficient_scope", Rejection::forbidden(reason))
            }
            Err(reason) => ("invalid_token", Rejection::unauthorized(reason)),
        };
        Err(Rejection {
            error: Some(error),
            ..rejection
        })
    }

    /// Completes the parameters of a challenge.
    ///
    /// Some clients ask for exactly its `scope`, so that also names what every caller needs.
    pub fn challenge<'a>(&self, mut parameters: Vec<(&'a str, String)>) -> Vec<(&'a str, String)> {
        let mut scopes = self.required.clone();
        for (_, wanted) in parameters.extract_if(.., |(key, _)| *key == "scope") {
            let wanted = wanted.split(' ').map(str::to_owned);
            scopes.extend(wanted.filter(|scope| !self.required.contains(scope)));
        }
        parameters.extend((!scopes.is_empty()).then(|| ("scope", scopes.join(" "))));
        let metadata = self.expected.resource.at(&self.metadata_path());
        parameters.push(("resource_metadata", metadata));
        parameters
    }

    /// Where RFC 9728 puts the metadata of this resource.
    fn metadata_path(&self) -> String {
        let path = Some(self.path()).filter(|path| *path != "/");
        format!("{METADATA}{}", path.unwrap_or_default())
    }

    /// Serves the metadata at its path, and at the root, where MCP clients look next.
    pub fn metadata_routes(&self) -> Router {
        let mut metadata = json!({
            "resource": self.expected.resource.text,
            "authorization_servers": [self.expected.issuer.text],
            "bearer_methods_supported": ["header"],
        });
        if !self.required.is_empty() {
            metadata["scopes_supported"] = json!(self.required);
        }
        let route = routing::get(([(CONTENT_TYPE, "application/json")], metadata.to_string()));
        // It is public, and a page must read it before it has any token.
        let route = route.layer(CorsLayer::permissive());
        let mut paths = vec![self.metadata_path(), METADATA.into()];
        paths.dedup();
        let router = Router::new().without_v07_checks();
        (paths.iter()).fold(router, |router, path| router.route(path, route.clone()))
    }
}
