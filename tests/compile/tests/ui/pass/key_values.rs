use toolguide::mcp_tool;

const WRITE: &str = "tasks:write";
const QUESTION: &str = "Delete {task_id}?";

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Task {
    task_id: u32,
}

/// Deletes. <<GUIDE>> For good.
#[mcp_tool(
    answer_limit = 2 * 1024,
    newest_last,
    guide_first,
    scopes = ["tasks:read", WRITE],
    confirm = QUESTION
)]
fn every_key(task_id: u32) -> u32 {
    task_id
}

/// Deletes.
#[mcp_tool(confirm = "Delete {{{task_id}}}?", guide_first = false)]
fn flattened(#[arg(flatten)] task: Task) -> u32 {
    task.task_id
}

fn main() {}
