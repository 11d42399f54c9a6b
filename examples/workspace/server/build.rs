// A crate that nobody names is not linked. The budget needs no state.
use notes_tools as _;

fn main() -> toolguide::Result<()> {
    toolguide::server!().pin_budget("mcp-budget.txt")
}
