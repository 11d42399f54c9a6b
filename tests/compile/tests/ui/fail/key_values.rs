use toolguide::{State, mcp_tool};

const SMALL: usize = 2 * 1_000;
const QUESTION: &str = "Delete {task}?";
const PLAIN: &str = "No guide.";

/// Lists.
#[mcp_tool(answer_limit = 2047)]
fn small_limit() {}

/// Lists.
#[mcp_tool(answer_limit = SMALL)]
fn small_constant_limit() {}

/// No guide.
#[mcp_tool(guide_first)]
fn nothing_to_read() {}

#[mcp_tool(description = PLAIN, guide_first)]
fn nothing_to_read_in_a_constant() {}

/// Writes.
#[mcp_tool(scopes = ["tasks:read tasks:write"])]
fn two_scopes_in_one() {}

/// Deletes.
#[mcp_tool(confirm = "Delete {id}?")]
fn renamed(#[arg(rename = "task_id")] id: u32) -> u32 {
    id
}

/// Deletes.
#[mcp_tool(confirm = QUESTION)]
fn constant_question(id: u32) -> u32 {
    id
}

/// Deletes.
#[mcp_tool(confirm = "Empty {db}?")]
fn state_in_question(db: State<u32>) -> u32 {
    *db
}

/// Deletes.
#[mcp_tool(confirm = "Delete {id:?}?")]
fn format_in_question(id: u32) -> u32 {
    id
}

fn main() {}
