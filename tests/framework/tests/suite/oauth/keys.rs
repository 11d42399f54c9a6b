//! Finding the issuer's keys, and following them.

use std::time::Instant;

use jsonwebtoken::Algorithm::ES256;
use serde_json::json;

use super::Resource;
use super::issuer::{Issuer, Key};
use crate::assert_says;

#[test]
fn the_metadata_is_found_in_each_of_its_places() {
    let key = Key::new("a", ES256);
    for (path, metadata) in [
        ("", "/.well-known/openid-configuration"),
        ("/", "/.well-known/oauth-authorization-server"),
        ("/realm", "/.well-known/oauth-authorization-server/realm"),
        ("/realm", "/.well-known/openid-configuration/realm"),
        ("/realm/", "/realm/.well-known/openid-configuration"),
    ] {
        let issuer = Issuer::at(path, metadata);
        issuer.publish([key.jwk()]);
        let token = key.sign(&issuer.claims(json!({})));
        assert_eq!(Resource::of(&issuer.url).status(&token), 200, "{metadata}");
    }
}

#[test]
fn metadata_that_cannot_be_trusted_lets_nobody_in_and_the_operator_is_told() {
    let key = Key::new("a", ES256);
    for (member, change, says) in [
        (
            "issuer",
            ("http://", "https://"),
            "must be given that exact text",
        ),
        (
            "jwks_uri",
            ("http://", "ftp://"),
            "must start with `https://`",
        ),
        ("jwks_uri", ("/keys", "/moved"), "answers 404"),
    ] {
        let issuer = Issuer::with(&[&key]);
        let mut site = issuer.site();
        let metadata = site
            .pages
            .get_mut("/.well-known/oauth-authorization-server")
            .unwrap();
        metadata[member] = metadata[member]
            .as_str()
            .unwrap()
            .replace(change.0, change.1)
            .into();
        drop(site);
        let server = Resource::of(&issuer.url);
        assert_eq!(server.status(&key.sign(&issuer.claims(json!({})))), 503);
        assert_says(&server.warning(), &[says]);
    }
}

#[test]
fn a_new_key_works_at_its_first_use_and_the_old_one_stops() {
    let (old, new) = (Key::new("old", ES256), Key::new("new", ES256));
    let issuer = Issuer::with(&[&old]);
    let (server, claims) = (Resource::of(&issuer.url), issuer.claims(json!({})));
    let token = old.sign(&claims);
    assert_eq!(server.status(&token), 200);
    issuer.publish([new.jwk()]);
    assert_eq!(server.status(&new.sign(&claims)), 200);
    assert_eq!(server.status(&token), 401);
}

#[test]
fn unknown_key_ids_do_not_flood_the_issuer() {
    let (key, started) = (Key::new("a", ES256), Instant::now());
    let issuer = Issuer::with(&[&key]);
    let (server, claims) = (Resource::of(&issuer.url), issuer.claims(json!({})));
    let client = &server;
    std::thread::scope(|scope| {
        for id in 0..60 {
            let token = key.sign_with(&claims, |header| header.kid = Some(id.to_string()));
            scope.spawn(move || assert_eq!(client.status(&token), 401));
            assert_eq!(client.status(&key.sign(&claims)), 200);
        }
    });
    let fetches = issuer.site().requests.len() as u64;
    assert!(fetches <= 2 + started.elapsed().as_secs() / 2, "{fetches}");
}

#[test]
fn an_issuer_that_is_down_lets_nobody_in_until_it_is_back() {
    let key = Key::new("a", ES256);
    let issuer = Issuer::with(&[&key]);
    issuer.site().is_down = true;
    let (server, token) = (
        Resource::of(&issuer.url),
        key.sign(&issuer.claims(json!({}))),
    );
    let answer = server.call("caller", &token);
    // A challenge would make the client throw a good token away.
    assert_eq!((answer.status, &*answer.challenge), (503, ""));
    assert_says(&server.warning(), &["answers 502"]);
    issuer.site().is_down = false;
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert_eq!(server.status(&token), 200);
}

#[test]
fn a_slow_issuer_holds_up_only_tokens_whose_key_is_unknown() {
    let (known, unknown) = (Key::new("a", ES256), Key::new("b", ES256));
    let issuer = Issuer::with(&[&known]);
    let (server, claims) = (Resource::of(&issuer.url), issuer.claims(json!({})));
    assert_eq!(server.status(&known.sign(&claims)), 200);
    issuer.site().never_answers = true;
    let client = &server;
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| client.status(&unknown.sign(&claims)));
        while !waiting.is_finished() {
            assert_eq!(client.status(&known.sign(&claims)), 200);
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        assert_eq!(waiting.join().unwrap(), 503);
    });
    assert_says(&server.warning(), &["timeout"]);
}
