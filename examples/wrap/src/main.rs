//! An rmcp server that gains heads, guides and pins. Only this file names toolguide.
//!
//! With rmcp alone, `main` would be:
//!
//! ```text
//! Stockroom::default().serve(rmcp::transport::stdio()).await?.waiting().await?;
//! ```

// rustdoc takes a marker in a doc comment for an HTML tag.
#[allow(rustdoc::invalid_html_tags)]
mod stockroom;

fn server() -> toolguide::Server {
    toolguide::server!()
        .wrap(stockroom::Stockroom::default())
        .answer_limit(32 * 1024)
}

fn main() -> toolguide::Result<()> {
    server().run()
}

#[test]
fn the_list_keeps_its_budget() {
    server().assert_budget("mcp-budget.txt");
}
