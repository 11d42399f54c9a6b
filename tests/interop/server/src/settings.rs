//! The command line, which chooses how the server is deployed.

use toolguide::{OAuth, Result, Server};

/// The value of `--name=value`, which is empty for a bare `--name`.
fn flag(name: &str) -> Option<String> {
    std::env::args().find_map(|argument| {
        let (key, value) = argument.split_once('=').unwrap_or((&argument, ""));
        (key == name).then(|| value.into())
    })
}

pub async fn serve(mut server: Server) -> Result<()> {
    let address = flag("--http").map(|port| format!("127.0.0.1:{port:0>1}"));
    if flag("--log").is_some() {
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
        log.with_writer(std::io::stderr).init();
    }
    if flag("--on-demand").is_some() {
        server = server.on_demand();
    }
    if let Some(origin) = flag("--origin") {
        server = server.allowed_origins([origin]);
    }
    #[cfg(feature = "redis")]
    if let Some(store) = flag("--replica") {
        server = server
            .stateless()
            .approval_key(crate::STATE_KEY)
            .answer_store(toolguide::RedisStore::new(&store)?);
    }
    server = match (flag("--oauth"), &address) {
        (Some(issuer), Some(address)) => server.oauth(
            OAuth::new(issuer, format!("http://{address}/mcp")).required_scopes(["notes:read"]),
        ),
        _ => server.without_tags(["oauth"]),
    };
    match address {
        Some(address) => server.serve_http(address).await,
        None => server.serve_stdio().await,
    }
}
