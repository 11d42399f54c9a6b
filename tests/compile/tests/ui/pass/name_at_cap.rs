#![forbid(unsafe_code)]
#![deny(warnings)]

#[toolguide::mcp_tool(description = "Text.", name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")]
fn named() {}

fn main() -> toolguide::Result<()> {
    toolguide::server!().into_handler().map(drop)
}
