mod $part;

pub fn router() -> tower_mcp::McpRouter {
    tower_mcp::McpRouter::new()
        .server_info(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .tools($part::tools())
}

fn default_limit() -> u32 {
    20
}
