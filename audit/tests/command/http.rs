//! Servers reached over Streamable HTTP.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use crate::mock::{Mock, Request, response};
use crate::sdk;
use crate::support::{Folder, Run, column, run};

fn serve_sdk(stateless_only: bool, config: StreamableHttpServerConfig) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    thread::spawn(move || {
        runtime.block_on(async {
            let server = move || Ok(sdk::Server { stateless_only });
            let service =
                StreamableHttpService::new(server, Arc::<LocalSessionManager>::default(), config);
            axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await
        })
    });
    url
}

fn one_tool(request: &Request) -> String {
    let result = json!({"protocolVersion": "2025-06-18", "tools": [{"name": "only"}]});
    let message = json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result});
    response(
        200,
        &["content-type: application/json", "mcp-session-id: s1"],
        message,
    )
}

#[test]
fn the_sdk_is_listed_and_called_in_either_era_as_events_or_json() {
    let sessions = StreamableHttpServerConfig::default();
    let plain = sessions
        .clone()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    for (stateless_only, config) in [
        (false, &sessions),
        (false, &plain),
        (true, &sessions),
        (true, &plain),
    ] {
        let url = serve_sdk(stateless_only, config.clone());
        let manifest = run(&format!("list {url}")).exits(0).json();
        assert_eq!(column(&manifest["tools"], "name"), ["first", "echo"]);
        assert_eq!(manifest["instructions"], "Be brief.");
        let called = run(&format!(r#"call echo {{"region":"Zürich"}} {url}"#)).exits(0);
        assert_eq!(called.json(), json!({"region": "Zürich"}));
        assert_eq!(run(&format!("call echo {url}")).exits(0).json(), json!({}));
    }
}

#[test]
fn headers_go_with_every_request_and_the_session_is_ended() {
    let mock = Mock::start(one_tool);
    run(&format!("list {} --header X-Key:k1", mock.url)).exits(0);
    let requests = mock.requests();
    assert!(
        requests
            .iter()
            .all(|request| request.head.contains("x-key: k1"))
    );
    for request in &requests[2..] {
        assert!(
            request.head.contains("mcp-session-id: s1")
                && request.head.contains("version: 2025-06-18")
        );
    }
    assert!(requests.last().unwrap().head.starts_with("delete"));
}

#[test]
fn no_token_is_shown_in_an_error() {
    let mock = Mock::start(|request| response(401, &[], &request.head));
    let url = mock.url.replace("//", "//me:secret@");
    run(&format!(
        "list {url}/mcp?key=secret -H Authorization:secret"
    ))
    .exits(2)
    .says("HTTP 401")
    .says("--header")
    .never_says("secret");
    run(&format!("list {} -H secret", mock.url))
        .exits(2)
        .says("Name: value")
        .never_says("secret\n");
}

#[test]
fn a_refusal_gives_the_servers_reason_and_its_challenge() {
    let list = |reply: String| {
        let url = Mock::start(move |_| reply.clone()).url;
        let folder = Folder::new();
        let mut command = folder.command(&format!("list {url}"));
        command.args(["-H", "Authorization: Bearer sk-live-Zq81xPw"]);
        Run::of(&mut command, b"").exits(2)
    };
    list(response(403, &[], "Forbidden: Host header is not allowed"))
        .says("It says: Forbidden: Host header is not allowed")
        .never_says("token");
    let challenge = r#"www-authenticate: Bearer error="insufficient_scope", scope="tools""#;
    list(response(403, &[challenge], "<html>"))
        .says(r#"WWW-Authenticate: Bearer error="insufficient_scope", scope="tools""#)
        .never_says("html");
    let quoting =
        json!({"jsonrpc": "2.0", "error": {"message": "the key sk-live***xPw has expired"}});
    for status in [400, 401] {
        list(response(status, &[], &quoting)).says("the key [hidden] has expired");
    }
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    let elsewhere = Mock::start(one_tool);
    let away = format!("location: {}", elsewhere.url);
    let mock = Mock::start(move |request| match request.head.split(' ').nth(1) {
        Some("/mcp") => response(307, &["location: /mcp/"], ""),
        Some("/away") => response(307, &[&away], ""),
        _ => one_tool(request),
    });
    run(&format!("list {}/mcp", mock.url)).exits(0).says("only");
    run(&format!("list {}/away -H X-Key:k1", mock.url))
        .exits(2)
        .says("redirects to");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_server_that_misbehaves_gets_its_cause() {
    let events = "content-type: text/event-stream";
    let cases = [
        (response(404, &[], "no"), "not a Streamable HTTP endpoint"),
        (
            response(200, &["content-type: text/html"], "<p>"),
            "not a Streamable HTTP endpoint",
        ),
        (response(502, &[], ""), "HTTP 502"),
        (
            response(200, &[events], ": ping\n\n"),
            "closed its event stream",
        ),
        (
            response(200, &[], json!({"jsonrpc": "2.0", "id": 1})),
            "neither a result nor an error",
        ),
    ];
    for (reply, cause) in cases {
        run(&format!("list {}", Mock::start(move |_| reply.clone()).url))
            .exits(2)
            .says(cause);
    }
    let slow = Mock::start(|request| {
        thread::sleep(Duration::from_secs(20));
        one_tool(request)
    });
    run(&format!("list {} --timeout 0.2", slow.url))
        .exits(2)
        .says("did not answer initialize");
}

#[test]
fn a_proxy_is_not_used_for_this_machine() {
    let (proxy, mock) = (Mock::start(one_tool), Mock::start(one_tool));
    let folder = Folder::new();
    let mut command = folder.command(&format!("list {}", mock.url));
    command
        .env("ALL_PROXY", &proxy.url)
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    Run::of(&mut command, b"").exits(0);
    assert!(proxy.requests().is_empty());
}

// Other systems take their roots from the system alone.
#[cfg(target_os = "linux")]
#[test]
fn https_needs_a_trusted_certificate() {
    let issue = || rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (ours, another) = (issue(), issue());
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(ours.signing_key.serialize_der().into());
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    )
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_no_client_auth();
    let config = Arc::new(
        config
            .with_single_cert(vec![ours.cert.der().clone()], key)
            .unwrap(),
    );
    let tls = move |tcp| {
        rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), tcp)
    };
    let mock = Mock::start_over("https", tls, one_tool);

    let folder = Folder::new()
        .with("ours", ours.cert.pem())
        .with("another", another.cert.pem());
    let list = |roots| {
        Run::of(
            folder
                .command(&format!("list {}", mock.url))
                .env("SSL_CERT_FILE", roots),
            b"",
        )
    };
    list("another").exits(2).says("certificate");
    list("ours").exits(0).says("only");
}
