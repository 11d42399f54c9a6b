//! `echo` behind `oauth` or a `bearer` token. It is its own issuer, and prints the header to send.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use axum::routing::get;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm::RS256, EncodingKey, Header};
use serde_json::json;

const RESOURCE: &str = "https://mcp.example/mcp";

/// Returns the text.
#[toolguide::mcp_tool]
async fn echo(text: String) -> String {
    text
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let issuer = format!("http://{}", listener.local_addr()?);
    // The PKCS #1 key follows a header of 26 bytes.
    let key =
        EncodingKey::from_rsa_der(&KeyPair::generate(KeySize::Rsa2048)?.as_der()?.as_ref()[26..]);
    // One document serves as both the metadata and the keys.
    let document = json!({"issuer": issuer, "jwks_uri": issuer, "keys": [Jwk::from_encoding_key(&key, RS256)?]});
    tokio::spawn(axum::serve(listener, get(document.to_string())).into_future());

    let server = toolguide::server!();
    let (token, server) = match std::env::args().nth(1).as_deref() {
        Some("oauth") => {
            let claims = json!({
                "iss": issuer, "aud": RESOURCE, "sub": "ada", "client_id": "bench", "scope": "read write",
                "exp": jsonwebtoken::get_current_timestamp() + 3_600,
            });
            let token = jsonwebtoken::encode(&Header::new(RS256), &claims, &key)?;
            (
                token,
                server.oauth(toolguide::OAuth::new(issuer, RESOURCE).required_scopes(["read"])),
            )
        }
        _ => ("x".repeat(32), server.bearer_token("x".repeat(32))),
    };
    eprintln!("Authorization: Bearer {token}");
    Ok(server.serve_http("127.0.0.1:0").await?)
}
