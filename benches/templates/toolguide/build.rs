#[allow(dead_code)]
#[path = "src/tools/mod.rs"]
mod tools;

fn main() -> toolguide::Result<()> {
    toolguide::server!().pin_budget("mcp-budget.txt")
}
