//! The resource server, as a real process in front of an issuer that the tests control.

mod issuer;
mod keys;
mod tokens;

use std::sync::Mutex;

use serde_json::{Value, json};
use toolguide::OAuth;

use crate::process::*;
use crate::{assert_says, refusal};
use issuer::{Issuer, Key, RESOURCE};
use jsonwebtoken::Algorithm::ES256;

const METADATA: &str = "https://mcp.example/.well-known/oauth-protected-resource/mcp";

struct Resource {
    /// Behind a lock, so that threads can share the server.
    process: Mutex<Process>,
    origin: String,
    /// What it wrote before it served.
    log: Vec<String>,
}

#[derive(Debug)]
struct Answer {
    status: u16,
    challenge: String,
    body: String,
}

impl Resource {
    fn of(issuer: &str) -> Self {
        Self::served(issuer, "http=127.0.0.1:0")
    }

    fn served(issuer: &str, way: &str) -> Self {
        let process = Process::start(&["users", &format!("oauth={issuer}"), way]);
        let mut log = Vec::<String>::new();
        while log.last().is_none_or(|line| !line.contains("serving http")) {
            log.push(process.logs(""));
        }
        let line = log.pop().unwrap();
        let origin = line
            .rsplit(' ')
            .next()
            .unwrap()
            .trim_end_matches("/mcp")
            .into();
        Self {
            process: process.into(),
            origin,
            log,
        }
    }

    /// What the operator is told about the issuer.
    fn warning(&self) -> String {
        let early = self
            .log
            .iter()
            .find(|line| line.contains("cannot be fetched"));
        early
            .cloned()
            .unwrap_or_else(|| self.process.lock().unwrap().logs("cannot be fetched"))
    }

    /// Sends `body` as a POST, or else a GET, to the host that the resource's URL names.
    fn send(&self, path: &str, headers: &[(&str, &str)], body: Option<Value>) -> Answer {
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        let mut request = ureq::http::Request::builder()
            .method(if body.is_some() { "POST" } else { "GET" })
            .uri(format!("{}{path}", self.origin))
            .header("host", "mcp.example");
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(body.map(|body| body.to_string()).unwrap_or_default());
        let mut response = config
            .proxy(None)
            .build()
            .new_agent()
            .run(request.unwrap())
            .unwrap();
        let challenge = response.headers().get("www-authenticate");
        Answer {
            status: response.status().as_u16(),
            challenge: challenge.map_or("", |value| value.to_str().unwrap()).into(),
            body: response.body_mut().read_to_string().unwrap(),
        }
    }

    fn call(&self, tool: &str, token: &str) -> Answer {
        let headers = [
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", tool),
            ("authorization", &format!("Bearer {token}")),
        ];
        self.send("/mcp", &headers, Some(stateless(call(1, tool, json!({})))))
    }

    fn status(&self, token: &str) -> u16 {
        self.call("caller", token).status
    }

    /// The identity that a tool sees.
    #[track_caller]
    fn caller(&self, token: &str) -> Value {
        let answer = self.call("caller", token);
        assert_eq!(answer.status, 200, "{answer:?}");
        serde_json::from_str(text(&serde_json::from_str(&answer.body).unwrap())).unwrap()
    }
}

#[test]
fn a_bare_request_is_led_to_the_issuer() {
    let key = Key::new("a", ES256);
    let issuer = Issuer::with(&[&key]);
    for way in ["http=127.0.0.1:0", "router"] {
        let server = Resource::served(&issuer.url, way);
        let in_query = format!("/mcp?access_token={}", key.sign(&issuer.claims(json!({}))));
        for path in ["/mcp", &in_query] {
            let bare = server.send(path, &[], Some(initialize("2025-11-25")));
            let challenge = format!(r#"Bearer scope="read", resource_metadata="{METADATA}""#);
            assert_eq!((bare.status, bare.challenge), (401, challenge));
        }
        let path = METADATA.trim_start_matches("https://mcp.example");
        for path in [path, path.trim_end_matches("/mcp")] {
            let metadata: Value = serde_json::from_str(&server.send(path, &[], None).body).unwrap();
            let expected = json!({
                "resource": RESOURCE,
                "authorization_servers": [issuer.url],
                "bearer_methods_supported": ["header"],
                "scopes_supported": ["read"],
            });
            assert_eq!(metadata, expected);
        }
    }
}

#[test]
fn a_url_that_would_expose_tokens_or_keys_stops_the_server() {
    let running = Issuer::with(&[]);
    let good = &*running.url;
    for (issuer, resource, says) in [
        (
            "http://login.example",
            RESOURCE,
            "issuer must start with `https://`",
        ),
        (
            "http://localhost.example",
            RESOURCE,
            "issuer must start with `https://`",
        ),
        ("login.example", RESOURCE, "issuer is not a URL"),
        ("https://login.example\n", RESOURCE, "issuer is not a URL"),
        (
            "https://ada:hunter2@login.example",
            RESOURCE,
            "issuer has a user",
        ),
        (
            good,
            "http://mcp.example/mcp",
            "resource must start with `https://`",
        ),
        (
            good,
            "https://mcp.example/mcp#hunter2",
            "resource has a user or a fragment",
        ),
        (
            good,
            "https://mcp.example/mcp?key=hunter2",
            "resource has a query",
        ),
        (
            good,
            "https://mcp.example/{tenant}",
            "resource is not a URL",
        ),
    ] {
        let server = here!().oauth(OAuth::new(issuer, resource));
        let refusal = toolguide::testing::Client::new(server)
            .unwrap_err()
            .to_string();
        assert_says(&refusal, &[says]);
        assert!(!refusal.contains("hunter2"));
    }
    let oauth = || OAuth::new(good, RESOURCE);
    assert_says(&refusal(here!().oauth(oauth())), &["would ignore `oauth`"]);
    let alone = here!().oauth(oauth()).http_service().unwrap_err();
    assert_says(&alone.to_string(), &["use `http_router`"]);
    let spaced = here!().oauth(oauth().required_scopes(["read write"]));
    assert_says(
        &spaced.http_router().unwrap_err().to_string(),
        &["not one OAuth scope"],
    );
}
