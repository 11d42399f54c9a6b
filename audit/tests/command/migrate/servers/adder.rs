//! A server as it was written for rmcp 0.1.

use rmcp::{ServerHandler, ServiceExt, tool};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Pair {
    a: i32,
    b: i32,
}

#[derive(Clone)]
struct Adder;

#[tool(tool_box)]
impl Adder {
    #[tool(description = "Adds two numbers.")]
    fn add(&self, #[tool(aggr)] Pair { a, b }: Pair) -> String {
        (a + b).to_string()
    }

    #[tool(description = "Negates a number.")]
    fn negate(
        &self,
        #[tool(param)]
        #[schemars(description = "The number.")]
        n: i32,
    ) -> String {
        (-n).to_string()
    }
}

#[tool(tool_box)]
impl ServerHandler for Adder {}

#[tokio::main]
async fn main() {
    let service = Adder.serve((tokio::io::stdin(), tokio::io::stdout())).await.unwrap();
    service.waiting().await.unwrap();
}
