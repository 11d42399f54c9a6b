//! A server whose tools misbehave on request. Its arguments choose its settings.

mod claims;
mod faulty;
mod users;

use std::io::Read;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::*;
use rmcp::service::RequestContext;
use toolguide::{Context, State, mcp_tool};

/// Returns its text. <<GUIDE>> Nothing is changed.
#[mcp_tool(read_only)]
async fn echo(text: String) -> String {
    text
}

/// Tells a secret. <<GUIDE>> Only for admins.
#[mcp_tool(read_only, tags = ["admin"], input_schema = serde_json::json!({
    "type": "object",
    "properties": { "_region": { "type": "string", "x-mcp-header": "Region" } },
}))]
async fn secret(_region: Option<String>) -> &'static str {
    "swordfish"
}

/// Panics in a task.
#[mcp_tool]
async fn panic_async() {
    panic!("hunter2");
}

/// Panics on the blocking pool.
#[mcp_tool]
fn panic_blocking() {
    panic!("hunter2");
}

/// Prints, and has a child process print and read.
#[mcp_tool]
fn noisy() -> std::io::Result<bool> {
    println!("noise from the tool");
    Ok(Command::new(std::env::current_exe()?)
        .arg("child")
        .status()?
        .success())
}

/// Says on stderr when it is dropped.
struct Witness;

impl Drop for Witness {
    fn drop(&mut self) {
        eprintln!("read dropped");
    }
}

/// Never ends.
#[mcp_tool(read_only)]
async fn endless_read() {
    let _witness = Witness;
    eprintln!("read started");
    std::future::pending().await
}

/// Waits to be cancelled, and then still has work to do.
#[mcp_tool]
async fn stubborn_write(context: Context) {
    eprintln!("write started");
    context.cancelled().await;
    tokio::time::sleep(Duration::from_millis(100)).await;
    eprintln!("write finished");
}

/// Blocks its thread.
#[mcp_tool]
fn sleep(ms: u64) -> &'static str {
    eprintln!("sleep started");
    std::thread::sleep(Duration::from_millis(ms));
    "slept"
}

/// Reports its progress from a plain function.
#[mcp_tool]
fn steps(context: Context) {
    for step in 1..=3 {
        context.blocking_progress(step.into(), Some(3.0), Some("step"));
    }
}

/// Reports more than a client that is not reading has room for.
#[mcp_tool]
async fn talkative_write(context: Context) {
    let report = " ".repeat(2 << 20);
    for step in 0..8 {
        context.progress(step.into(), None, Some(&report)).await;
    }
    eprintln!("write finished");
}

/// Asks the client for something, twice.
#[mcp_tool]
async fn ask(context: Context) -> Result<&'static str, rmcp::ServiceError> {
    let ping = || {
        context
            .peer()
            .send_request(ServerRequest::PingRequest(PingRequest::default()))
    };
    let _ = ping().await;
    ping().await.map(|_| "answered")
}

/// Waits for the user's approval, and counts its calls.
#[mcp_tool(confirm = "Erase {disk}?")]
async fn erase(
    disk: String,
    _options: Option<serde_json::Value>,
    calls: State<AtomicUsize>,
) -> String {
    format!(
        "erased {disk}, call {}",
        calls.fetch_add(1, Ordering::Relaxed)
    )
}

/// Tells who is calling.
#[mcp_tool(read_only)]
async fn caller(context: Context) -> Result<String, &'static str> {
    let who = context.identity().ok_or("nobody")?;
    let (subject, scopes, email) = (who.subject(), who.scopes(), who.claims().get("email"));
    Ok(serde_json::json!({ "subject": subject, "scopes": scopes, "email": email }).to_string())
}

/// Counts its calls, and pads the answer.
#[mcp_tool]
async fn count(calls: State<AtomicUsize>, #[arg(default)] padding: usize) -> String {
    format!(
        "{}{}",
        calls.fetch_add(1, Ordering::Relaxed),
        " ".repeat(padding)
    )
}

/// Accepts subscriptions, has no tools, and counts the requests for its prompts.
#[derive(Default)]
struct Subscriptions(AtomicUsize);

impl rmcp::ServerHandler for Subscriptions {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tool_list_changed()
                .build(),
        )
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let name = format!("request-{}", self.0.fetch_add(1, Ordering::Relaxed));
        Ok(ListPromptsResult::with_all_items(vec![Prompt::new(
            name,
            None::<String>,
            None,
        )]))
    }

    fn accepted_subscription_filter(
        &self,
        wanted: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(wanted.clone())
    }
}

/// What middleware attaches to each request to the mounted service.
#[derive(Clone)]
struct Attached;

fn main() -> toolguide::Result<()> {
    let mut server = toolguide::server!().state(AtomicUsize::new(0));
    for tag in ["claims", "users"] {
        if !std::env::args().any(|setting| setting == tag) {
            server = server.without_tags([tag]);
        }
    }
    let runtime = || tokio::runtime::Runtime::new().unwrap();
    for setting in std::env::args().skip(1) {
        let (key, value) = setting.split_once('=').unwrap_or((&setting, ""));
        let millis = || Duration::from_millis(value.parse().unwrap());
        let number = || value.parse::<usize>().unwrap();
        server = match key {
            "values" => server.max_message_values(number()),
            "requests" => server.max_concurrent_requests(number()),
            "buffered" => server.max_buffered_bytes(number()),
            "sessions" => server.max_sessions(number()),
            "connections" => server.max_connections(number()),
            "session_timeout" => server.session_timeout(millis()),
            "client_timeout" => server.client_timeout(millis()),
            "rate" => server.rate_limit(value.parse().unwrap(), Duration::from_secs(600)),
            "stateless" => server.stateless(),
            "claims" => server,
            "on_demand" => server.on_demand(),
            "users" => users::with_accounts(server),
            "authenticate" => users::authenticated(server),
            "wrap_late" => server.wrap(faulty::Late),
            "tenant_hook" => server.around(faulty::with_tenant),
            "panicking_predicate" => server.visible_if(faulty::panics_for_count),
            "middleware_only" => {
                server.visible_if(|_, caller| caller.extensions().get::<Attached>().is_some())
            }
            "log" => {
                tracing_subscriber::fmt()
                    .with_writer(std::io::stderr)
                    .init();
                server
            }
            "timeout" => server.timeout(millis()),
            "drain" => server.drain_timeout(millis()),
            "limit" => server.max_message_bytes(value.parse().unwrap()),
            "approval_key" => server.approval_key(value),
            "oauth" => server.oauth(
                toolguide::OAuth::new(value, "https://mcp.example/mcp")
                    .audience("api://mcp")
                    .required_scopes(["read"])
                    .scope_implies("write", ["read"])
                    .scope_implies("admin", ["write"]),
            ),
            "token" => server.bearer_token(value),
            "elsewhere" => server.auth_handled_elsewhere(),
            "host" => server.allowed_hosts([value]),
            "origin" => server.allowed_origins([value]),
            #[cfg(feature = "redis")]
            "redis" => server
                .answer_limit(4_096)
                .answer_store(toolguide::RedisStore::new(value)?),
            "wrap" => server.wrap(Subscriptions::default()),
            "wrap_per_session" => server.wrap_per_session(Subscriptions::default),
            "roles" => server.visible_if(|tool, caller| {
                !tool.has_tag("admin") || caller.header("x-role") == Some("admin")
            }),
            "panicking_hook" => server.around(async |call| {
                assert!(call.tool().name() != "count");
                call.run().await
            }),
            "stdio" => return runtime().block_on(server.serve_stdio()),
            "http" => return runtime().block_on(server.serve_http(value)),
            "mounted" | "router" => {
                let shutdown = server.shutdown();
                let (router, path) = match key {
                    "router" => (server.http_router()?, "/mcp"),
                    _ => (
                        axum::Router::new().nest_service("/v1/mcp", server.http_service()?),
                        "/v1/mcp",
                    ),
                };
                let router = router.layer(axum::Extension(Attached));
                let signalled = shutdown.on_signal()?;
                runtime().block_on(async {
                    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
                    eprintln!("serving http://{}{path}", listener.local_addr().unwrap());
                    let serving = axum::serve(listener, router).with_graceful_shutdown(signalled);
                    shutdown.serve(serving).await.unwrap();
                });
                return Ok(());
            }
            "child" => {
                println!(
                    "the child read {:?}",
                    std::io::stdin().read_to_end(&mut Vec::new()).ok()
                );
                return Ok(());
            }
            _ => panic!("unknown setting {setting}"),
        };
    }
    server.run()
}
