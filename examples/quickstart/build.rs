#[allow(dead_code)]
#[path = "src/tools.rs"]
mod tools;

fn main() -> toolguide::Result<()> {
    toolguide::server!()
        .answer_limit(32 * 1024)
        .pin_budget("mcp-budget.txt")
}
