//! A server on rmcp 3 with tools in two routers, and one that cannot be converted.

use std::sync::atomic::{AtomicU32, Ordering};

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words to look for.
    #[serde(alias = "q")]
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    /// The order's number.
    id: u32,
}

#[derive(Serialize, JsonSchema)]
struct Total {
    cents: u32,
}

struct Shop {
    calls: AtomicU32,
    router: ToolRouter<Self>,
}

#[tool_router(router = reading)]
impl Shop {
    fn new(read_only: bool) -> Self {
        let mut router = Self::reading() + Self::writing();
        if read_only {
            router.remove_route("refund");
        }
        Self { calls: AtomicU32::new(0), router }
    }

    // This comment stays.
    #[tool(description = "Finds orders.", annotations(title = "Find", read_only_hint = true))]
    fn find(&self, Parameters(Search { query }): Parameters<Search>) -> String {
        format!("found {query}")
    }

    /// Adds an order up.
    #[tool(
        name = "order_total",
        annotations(
            // So does this one.
            read_only_hint = true,
            open_world_hint = false
        )
    )]
    async fn total(&self, order: Parameters<Order>) -> Result<Json<Total>, ErrorData> {
        Ok(Json(Total { cents: order.0.id * 100 }))
    }

    #[tool(description = "Asks another tool.")]
    async fn twice(&self, order: Parameters<Order>) -> Result<String, ErrorData> {
        Ok((2 * self.total(order).await?.0.cents).to_string())
    }

    #[tool(description = "Says whether the call is cancelled.")]
    async fn cancelled(&self, context: RequestContext<RoleServer>) -> String {
        context.ct.is_cancelled().to_string()
    }
}

#[tool_router(router = writing)]
impl Shop {
    #[tool(description = "Refunds an order.", annotations(destructive_hint = true))]
    async fn refund(&self, Parameters(order): Parameters<Order>) -> Result<String, String> {
        Err(format!("order {} is closed", order.id))
    }

    #[tool(name = "shop.count", description = "Counts its calls.")]
    fn count(&self) -> String {
        (self.calls.fetch_add(1, Ordering::Relaxed) + 1).to_string()
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Shop {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("the-shop", "7.0.0"))
            .with_instructions("Prices are in cents.")
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shop = Shop::new(std::env::args().len() > 1);
    let service = shop.serve(rmcp::transport::stdio()).await?;
    service.waiting().await?;
    Ok(())
}
