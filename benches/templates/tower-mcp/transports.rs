mod data;
mod inputs;
mod listen;
mod tools;

use inputs::{Count, PlaceOrder, Text};
use tower_mcp::{CallToolResult, HttpTransport, StdioPipes, StdioTransport, ToolBuilder};

#[tokio::main]
async fn main() -> Result<(), tower_mcp::BoxError> {
    let router = tools::router().tools([
        ToolBuilder::new("echo")
            .description("Returns the text.")
            .handler(|input: Text| async move { Ok(CallToolResult::text(input.text)) })
            .build(),
        ToolBuilder::new("length")
            .description("Counts the bytes of the text.")
            .handler(|input: Text| async move { Ok(CallToolResult::text(input.text.len().to_string())) })
            .build(),
        ToolBuilder::new("place_order")
            .description("Places an order.")
            .handler(|input: PlaceOrder| async move { Ok(CallToolResult::text(input.order.summary())) })
            .build(),
        ToolBuilder::new("report")
            .description("Returns rows.")
            .output_schema_for::<data::Report>()
            .handler(|input: Count| async move { CallToolResult::from_serialize(&data::report(input.count)) })
            .build(),
    ]);
    let pipes = match std::env::args().nth(1).as_deref() {
        Some("http") => return Ok(listen::serve(HttpTransport::new(router).into_router_at("/mcp")).await?),
        Some("opt-in") => StdioPipes::Shared,
        _ => StdioPipes::Auto,
    };
    // The default of 4 MiB would refuse the largest argument.
    Ok(StdioTransport::new(router).pipes(pipes).max_frame_len(16 << 20).run().await?)
}
