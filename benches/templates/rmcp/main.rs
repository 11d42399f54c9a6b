mod tools;

use rmcp::ServiceExt;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = tools::Server::new();
    server.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
