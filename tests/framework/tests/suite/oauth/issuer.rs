//! An OAuth issuer on loopback that does as the test says, and its signing keys.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, Ed25519KeyPair};
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

pub const RESOURCE: &str = "https://mcp.example/mcp";

pub struct Key {
    pub header: Header,
    pub private: EncodingKey,
}

impl Key {
    pub fn new(id: &str, algorithm: Algorithm) -> Self {
        let private = match algorithm {
            Algorithm::ES256 => {
                let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
                EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref())
            }
            Algorithm::EdDSA => {
                let pair = Ed25519KeyPair::generate().unwrap();
                EncodingKey::from_ed_der(pair.to_pkcs8v1().unwrap().as_ref())
            }
            Algorithm::HS256 => EncodingKey::from_secret(&[7; 32]).unwrap(),
            _ => {
                let pkcs8 = KeyPair::generate(KeySize::Rsa2048)
                    .unwrap()
                    .as_der()
                    .unwrap();
                // The PKCS #1 key follows a header of 26 bytes.
                EncodingKey::from_rsa_der(&pkcs8.as_ref()[26..])
            }
        };
        let mut header = Header::new(algorithm);
        header.kid = Some(id.into());
        Self { header, private }
    }

    pub fn jwk(&self) -> Value {
        let mut jwk = json!(Jwk::from_encoding_key(&self.private, self.header.alg).unwrap());
        jwk["kid"] = json!(self.header.kid);
        jwk
    }

    pub fn sign(&self, claims: &Value) -> String {
        self.sign_with(claims, |_| {})
    }

    pub fn sign_with(&self, claims: &Value, change: impl FnOnce(&mut Header)) -> String {
        let mut header = self.header.clone();
        change(&mut header);
        jsonwebtoken::encode(&header, claims, &self.private).unwrap()
    }
}

#[derive(Default)]
pub struct Site {
    pub pages: HashMap<String, Value>,
    /// The paths that were asked for.
    pub requests: Vec<String>,
    pub is_down: bool,
    pub never_answers: bool,
}

pub struct Issuer {
    pub url: String,
    site: Arc<Mutex<Site>>,
    _runtime: tokio::runtime::Runtime,
}

impl Issuer {
    pub fn with(keys: &[&Key]) -> Self {
        let issuer = Self::at("", "/.well-known/oauth-authorization-server");
        issuer.publish(keys.iter().map(|key| key.jwk()));
        issuer
    }

    /// An issuer whose URL ends in `path`, with its metadata at `metadata`.
    pub fn at(path: &str, metadata: &str) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (url, site) = (format!("{origin}{path}"), Arc::<Mutex<Site>>::default());
        let page = json!({ "issuer": url, "jwks_uri": format!("{origin}/keys") });
        site.lock().unwrap().pages.insert(metadata.into(), page);
        let router = axum::Router::new()
            .fallback(answer)
            .with_state(site.clone());
        runtime.spawn(async { axum::serve(listener, router).await });
        Self {
            url,
            site,
            _runtime: runtime,
        }
    }

    pub fn site(&self) -> MutexGuard<'_, Site> {
        self.site.lock().unwrap()
    }

    pub fn publish(&self, keys: impl IntoIterator<Item = Value>) {
        let page = json!({ "keys": Vec::from_iter(keys) });
        self.site().pages.insert("/keys".into(), page);
    }

    /// The claims of a good token, after `changes`. A null removes its claim.
    pub fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({
            "iss": self.url, "aud": RESOURCE, "sub": "ada", "exp": now() + 600, "scope": "read",
        });
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        claims
    }
}

pub fn now() -> u64 {
    jsonwebtoken::get_current_timestamp()
}

async fn answer(State(site): State<Arc<Mutex<Site>>>, uri: Uri) -> Result<String, StatusCode> {
    site.lock().unwrap().requests.push(uri.path().into());
    if site.lock().unwrap().never_answers {
        std::future::pending::<()>().await;
    }
    let site = site.lock().unwrap();
    match site.pages.get(uri.path()) {
        _ if site.is_down => Err(StatusCode::BAD_GATEWAY),
        page => page.map(Value::to_string).ok_or(StatusCode::NOT_FOUND),
    }
}
