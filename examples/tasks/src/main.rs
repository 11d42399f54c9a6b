//! Serves the tasks over HTTP. The README lists the variables that it reads.

mod local_issuer;

use std::env::var;
use std::error::Error;
use std::net::SocketAddr;

use toolguide::OAuth;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .init();
    let address = var("TASKS_ADDRESS").unwrap_or("127.0.0.1:8080".into());
    let address: SocketAddr = (address.parse())
        .map_err(|_| format!("TASKS_ADDRESS is {address:?}; write it as 127.0.0.1:8080"))?;
    let oauth = match (var("TASKS_ISSUER"), var("TASKS_URL")) {
        (Ok(issuer), Ok(url)) => OAuth::new(issuer, url),
        (Err(_), Err(_)) if address.ip().is_loopback() => {
            let url = format!("http://{address}/mcp");
            OAuth::new(local_issuer::start(&url).await?, url)
        }
        _ => {
            return Err(
                "set both TASKS_ISSUER and TASKS_URL, or neither to serve on loopback".into(),
            );
        }
    };
    let oauth = oauth
        .required_scopes(["tasks:read"])
        .scope_implies("tasks:write", ["tasks:read"]);

    let database = tasks::Database::open(var("TASKS_DATABASE").unwrap_or("tasks.db".into()))?;
    let mut server = tasks::server(database).oauth(oauth);
    if let Ok(key) = var("TASKS_APPROVAL_KEY") {
        server = server.approval_key(key);
    }
    Ok(server.serve_http(address).await?)
}
