mod tools;

#[tokio::main]
async fn main() -> Result<(), tower_mcp::BoxError> {
    tower_mcp::StdioTransport::new(tools::router()).run().await?;
    Ok(())
}
