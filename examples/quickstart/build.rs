#[allow(dead_code)]
#[path = "src/tools.rs"]
mod tools;

fn main() -> toolguide::Result<()> {
    toolguide::server!().pin_budget("mcp-budget.txt")
}
