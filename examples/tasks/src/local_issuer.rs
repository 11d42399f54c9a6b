//! An OAuth issuer for trying the server on one machine. It asks for no password, so anyone on that
//! machine can be any user. Delete this file once you have a real issuer.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::signature::Ed25519KeyPair;
use axum::extract::{Form, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;
use url::form_urlencoded::{Serializer, parse};

const USERS: [&str; 2] = ["ada", "grace"];
const SECONDS: u64 = 8 * 3_600;

struct Issuer {
    url: String,
    resource: String,
    key: EncodingKey,
    /// The sign-ins whose codes have not been redeemed.
    codes: Mutex<HashMap<String, SignIn>>,
}

#[derive(Deserialize)]
struct SignIn {
    redirect_uri: String,
    code_challenge: String,
    state: Option<String>,
    #[serde(default)]
    scope: String,
    /// Our page adds this.
    #[serde(default)]
    user: String,
}

#[derive(Deserialize)]
struct Redemption {
    code: String,
    code_verifier: String,
}

/// Starts it on a free port, prints a token for each user, and returns its URL.
pub async fn start(resource: &str) -> Result<String, Box<dyn Error>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let key = EncodingKey::from_ed_der(Ed25519KeyPair::generate()?.to_pkcs8v1()?.as_ref());
    let keys = json!({ "keys": [Jwk::from_encoding_key(&key, Algorithm::EdDSA)?] });
    let metadata = json!({
        "issuer": url,
        "authorization_endpoint": format!("{url}/authorize"),
        "token_endpoint": format!("{url}/token"),
        "registration_endpoint": format!("{url}/register"),
        "jwks_uri": format!("{url}/keys"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
    });
    let issuer = Issuer {
        url: url.clone(),
        resource: resource.into(),
        key,
        codes: Mutex::default(),
    };
    for user in USERS {
        println!(
            "{}={}",
            user.to_uppercase(),
            issuer.token(user, "tasks:write")
        );
    }
    let router = Router::new()
        .route(
            "/.well-known/oauth-authorization-server",
            get(Json(metadata)),
        )
        .route("/keys", get(Json(keys)))
        .route("/register", post(register))
        .route("/authorize", get(authorize))
        .route("/token", post(redeem))
        .with_state(Arc::new(issuer));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(url)
}

impl Issuer {
    fn token(&self, user: &str, scope: &str) -> String {
        let expires = jsonwebtoken::get_current_timestamp() + SECONDS;
        let claims = json!({
            "iss": self.url, "aud": self.resource, "sub": user, "scope": scope, "exp": expires,
        });
        jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), &claims, &self.key)
            .expect("the key is ours")
    }
}

async fn register(Json(mut client): Json<serde_json::Map<String, Value>>) -> impl IntoResponse {
    client.insert("client_id".into(), "local".into());
    client.insert("token_endpoint_auth_method".into(), "none".into());
    (StatusCode::CREATED, Json(client))
}

async fn authorize(
    State(issuer): State<Arc<Issuer>>,
    RawQuery(query): RawQuery,
    Form(sign_in): Form<SignIn>,
) -> Response {
    // Otherwise any web page could have a code sent to itself.
    let is_local = |url: &Url| matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
    let Some(mut callback) = Url::parse(&sign_in.redirect_uri).ok().filter(is_local) else {
        return (
            StatusCode::BAD_REQUEST,
            "`redirect_uri` must be on loopback.",
        )
            .into_response();
    };
    if !USERS.contains(&&*sign_in.user) {
        // Encoding it afresh leaves nothing that HTML would read as markup.
        let query = query.unwrap_or_default();
        let query = Serializer::new(String::new())
            .extend_pairs(parse(query.as_bytes()))
            .finish();
        let links = USERS.map(|user| format!(r#"<a href="?{query}&user={user}">{user}</a>"#));
        return Html(format!(
            "<title>Tasks</title><p>Sign in as {}.",
            links.join(" or ")
        ))
        .into_response();
    }
    let mut code = [0; 16];
    aws_lc_rs::rand::fill(&mut code).expect("the system gives random bytes");
    let code = BASE64.encode(code);
    let state = sign_in.state.iter().map(|state| ("state", state));
    callback
        .query_pairs_mut()
        .append_pair("code", &code)
        .extend_pairs(state);
    issuer.codes.lock().unwrap().insert(code, sign_in);
    Redirect::to(callback.as_str()).into_response()
}

async fn redeem(State(issuer): State<Arc<Issuer>>, Form(sent): Form<Redemption>) -> Response {
    let challenge = BASE64.encode(digest(&SHA256, sent.code_verifier.as_bytes()));
    match issuer.codes.lock().unwrap().remove(&sent.code) {
        Some(SignIn {
            user,
            scope,
            code_challenge,
            ..
        }) if code_challenge == challenge => Json(json!({
            "access_token": issuer.token(&user, &scope),
            "token_type": "Bearer",
            "expires_in": SECONDS,
            "scope": scope,
        }))
        .into_response(),
        _ => (
            StatusCode::BAD_REQUEST,
            Json(json!({ "error": "invalid_grant" })),
        )
            .into_response(),
    }
}
