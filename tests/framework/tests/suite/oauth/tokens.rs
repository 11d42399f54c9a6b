//! Which tokens get in, and as whom.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use jsonwebtoken::Algorithm::*;
use jsonwebtoken::{EncodingKey, Header};
use serde_json::json;

use super::issuer::{Issuer, Key, RESOURCE, now};
use super::{METADATA, Resource};
use crate::assert_says;

#[test]
fn a_token_becomes_the_callers_identity() {
    let keys = [
        Key::new("a", ES256),
        Key::new("b", RS256),
        Key::new("c", EdDSA),
    ];
    let issuer = Issuer::with(&keys.each_ref());
    let server = Resource::of(&issuer.url);
    for key in &keys {
        let token = key.sign(&issuer.claims(json!({ "email": "ada@example.com" })));
        let expected = json!({ "subject": "ada", "scopes": ["read"], "email": "ada@example.com" });
        assert_eq!(server.caller(&token), expected);
    }
    for (changes, scopes) in [
        (json!({ "scope": " read  other" }), json!(["read", "other"])),
        (
            json!({ "scope": null, "scp": "read other" }),
            json!(["read", "other"]),
        ),
        (
            json!({ "scope": null, "scp": ["read", "other"] }),
            json!(["read", "other"]),
        ),
        (
            json!({ "scope": "admin" }),
            json!(["admin", "write", "read"]),
        ),
        (
            json!({ "aud": ["https://other.example", RESOURCE] }),
            json!(["read"]),
        ),
        (json!({ "aud": "HTTPS://MCP.example/mcp" }), json!(["read"])),
        (json!({ "aud": "api://mcp" }), json!(["read"])),
        (json!({ "nbf": now() + 5 }), json!(["read"])),
    ] {
        let token = keys[0].sign(&issuer.claims(changes));
        assert_eq!(server.caller(&token)["scopes"], scopes);
    }
    let claims = issuer.claims(json!({ "sub": "grace" }));
    let nameless = keys[1].sign_with(&claims, |header| {
        (header.kid, header.typ) = (None, Some("application/at+JWT".into()));
    });
    assert_eq!(server.caller(&nameless)["subject"], "grace");
}

#[test]
fn no_bad_token_gets_in_or_is_repeated() {
    let (key, rsa, secret) = (
        Key::new("a", ES256),
        Key::new("b", RS256),
        Key::new("c", HS256),
    );
    let sealing = Key::new("d", ES256);
    let issuer = Issuer::with(&[]);
    let mut for_encryption = sealing.jwk();
    for_encryption["use"] = "enc".into();
    let unknown_kind = json!({ "kty": "new", "kid": 7 });
    issuer.publish([
        unknown_kind,
        key.jwk(),
        rsa.jwk(),
        secret.jwk(),
        for_encryption,
    ]);
    let server = Resource::of(&issuer.url);

    let good = issuer.claims(json!({}));
    let token = key.sign(&good);
    assert_eq!(server.status(&token), 200);
    let with = |changes| key.sign(&issuer.claims(changes));
    let part = |value: serde_json::Value| BASE64.encode(value.to_string());
    let parts = Vec::from_iter(token.split('.'));
    let public_as_secret = Key {
        header: Header {
            alg: HS256,
            ..rsa.header.clone()
        },
        private: EncodingKey::from_secret(rsa.jwk().to_string().as_bytes()).unwrap(),
    };
    let (unsigned, foreign) = (
        "not a JWT that is signed",
        "not signed by any of the issuer's keys",
    );
    let bad = [
        (with(json!({ "exp": now() - 1 })), "expired"),
        (with(json!({ "exp": now() - 3_600 })), "expired"),
        (with(json!({ "exp": null })), "lacks"),
        (with(json!({ "exp": "never" })), "lacks"),
        (with(json!({ "nbf": now() + 300 })), "not valid yet"),
        (
            with(json!({ "iss": "https://other.example" })),
            "another issuer",
        ),
        (with(json!({ "iss": null })), "lacks"),
        (
            with(json!({ "aud": "https://other.example/mcp" })),
            "another audience",
        ),
        (
            with(json!({ "aud": "https://mcp.example" })),
            "another audience",
        ),
        (
            with(json!({ "aud": "https://mcp.example/MCP" })),
            "another audience",
        ),
        (
            with(json!({ "aud": "https://mcp.example/mcp#other" })),
            "another audience",
        ),
        (with(json!({ "aud": [] })), "another audience"),
        (with(json!({ "aud": null })), "another audience"),
        (with(json!({ "sub": "" })), "no `sub`"),
        (with(json!({ "cnf": { "jkt": "x" } })), "DPoP"),
        (
            with(json!({ "padding": "x".repeat(13_000) })),
            "longer than",
        ),
        (
            key.sign_with(&good, |header| header.typ = Some("logout+jwt".into())),
            "not an access",
        ),
        (
            key.sign_with(&good, |header| header.crit = Some(vec!["new".into()])),
            "malformed",
        ),
        (
            format!("{}.{}.", part(json!({ "alg": "none" })), parts[1]),
            unsigned,
        ),
        (secret.sign(&good), unsigned),
        (public_as_secret.sign(&good), unsigned),
        ("opaque-token".into(), unsigned),
        (format!("{}.{}.", parts[0], parts[1]), foreign),
        (
            [
                parts[0],
                &part(issuer.claims(json!({ "sub": "root" }))),
                parts[2],
            ]
            .join("."),
            foreign,
        ),
        (Key::new("a", ES256).sign(&good), foreign),
        (rsa.sign_with(&good, |header| header.alg = PS256), foreign),
        (sealing.sign(&good), foreign),
    ];
    // Together, since those with a foreign signature wait for the next keys.
    let answers = std::thread::scope(|scope| {
        let server = &server;
        let calls = bad
            .each_ref()
            .map(|(token, _)| scope.spawn(move || server.call("caller", token)));
        calls.map(|call| call.join().unwrap())
    });
    for ((token, says), answer) in bad.iter().zip(answers) {
        assert_eq!(answer.status, 401, "{says}: {answer:?}");
        assert_says(&answer.body, &[says]);
        assert_says(&answer.challenge, &[r#"error="invalid_token""#, METADATA]);
        let mut long_parts = token.split('.').filter(|part| part.len() > 8);
        assert!(!long_parts.any(|part| format!("{answer:?}").contains(part)));
    }
}

#[test]
fn a_token_that_got_in_still_expires() {
    let key = Key::new("a", ES256);
    let issuer = Issuer::with(&[&key]);
    let server = Resource::of(&issuer.url);
    // On a slow machine a token can expire before its first use.
    let (token, expires) = std::iter::repeat_with(|| now() + 2)
        .take(10)
        .map(|expires| (key.sign(&issuer.claims(json!({ "exp": expires }))), expires))
        .find(|(token, _)| server.status(token) == 200)
        .unwrap();
    while now() < expires {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    assert_says(&server.call("caller", &token).body, &["expired"]);
}

#[test]
fn a_challenge_names_every_scope_that_the_call_needs() {
    let key = Key::new("a", ES256);
    let issuer = Issuer::with(&[&key]);
    let server = Resource::of(&issuer.url);
    let call =
        |tool, scope| server.call(tool, &key.sign(&issuer.claims(json!({ "scope": scope }))));
    for (tool, held, needed) in [
        ("caller", "other", "read"),
        ("scoped", "read tasks:read", "read tasks:read tasks:write"),
    ] {
        let answer = call(tool, held);
        let challenge = format!(
            r#"Bearer error="insufficient_scope", scope="{needed}", resource_metadata="{METADATA}""#
        );
        assert_eq!((answer.status, answer.challenge), (403, challenge));
    }
    assert_eq!(call("scoped", "read tasks:read tasks:write").status, 200);
}
