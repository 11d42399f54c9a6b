mod data;
mod tools;

use toolguide::{Json, mcp_tool};

/// Returns the text.
#[mcp_tool]
async fn echo(text: String) -> String {
    text
}

/// Returns the text.
#[mcp_tool]
fn echo_plain(text: String) -> String {
    text
}

/// Counts the bytes of the text.
#[mcp_tool]
async fn length(text: String) -> String {
    text.len().to_string()
}

/// Returns this many bytes.
#[mcp_tool(read_only)]
async fn pad(bytes: usize) -> String {
    "x".repeat(bytes)
}

/// Waits.
#[mcp_tool]
async fn wait(seconds: u64) {
    tokio::time::sleep(std::time::Duration::from_secs(seconds)).await;
}

/// Places an order.
#[mcp_tool]
async fn place_order(order: data::Order) -> String {
    order.summary()
}

/// Returns rows.
#[mcp_tool]
async fn report(count: u32) -> Json<data::Report> {
    Json(data::report(count))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = toolguide::server!();
    match std::env::args().nth(1).as_deref() {
        Some("http") => tokio::runtime::Runtime::new()?.block_on(server.serve_http("127.0.0.1:0"))?,
        Some("budget") => server.pin_budget(std::env::args().nth(2).ok_or("name a file")?)?,
        Some("limited") => server.answer_limit(32 * 1024).run()?,
        _ => server.run()?,
    }
    Ok(())
}
