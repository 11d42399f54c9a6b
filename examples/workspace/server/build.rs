// A crate that nobody names is not linked. The budget needs no state.
use notes_tools as _;

fn main() -> toolguide::Result<()> {
    toolguide::server!()
        .answer_limit(32 * 1024)
        .pin_budget("mcp-budget.txt")
}
