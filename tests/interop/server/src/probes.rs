//! Tools for the official clients, and for telling the processes behind a proxy apart.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use toolguide::{Context, Json, mcp_tool};

toolguide::topic! {
    const WORDS = {
        name: "words",
        summary: "What counts as a word.",
        guide: "Only white space ends a word.",
    };
}

#[derive(Serialize, JsonSchema)]
struct Count {
    words: usize,
    longest: Option<String>,
}

/// Counts words. <<GUIDE>> An empty text has no longest word.
#[mcp_tool(read_only, topics = [WORDS])]
fn count_words(
    /// What to count.
    text: &str,
) -> Json<Count> {
    let Json(words) = split_words(text);
    Json(Count {
        words: words.len(),
        longest: words.into_iter().max_by_key(|word| word.chars().count()),
    })
}

/// Splits a text at white space.
#[mcp_tool(read_only)]
fn split_words(
    /// What to split.
    text: &str,
) -> Json<Vec<String>> {
    Json(text.split_whitespace().map(Into::into).collect())
}

/// Reports its process id as progress, waits, and returns it.
#[mcp_tool]
async fn process_id(
    /// How long to wait.
    #[arg(default = 0, max = 5000)]
    wait_ms: u64,
    context: Context,
) -> u32 {
    let id = std::process::id();
    context.progress(id.into(), None, None).await;
    tokio::time::sleep(Duration::from_millis(wait_ms)).await;
    id
}

#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Squares {
    #[schemars(length(min = 1000))]
    squares: Vec<Square>,
    count: u32,
}

#[derive(Serialize, JsonSchema)]
struct Square {
    root: u32,
    square: u32,
}

/// Lists more squares than fit its limit. No first part would fit the schema of its type.
#[mcp_tool(read_only, answer_limit = 4096)]
fn list_squares() -> Json<Squares> {
    let square = |root| Square {
        root,
        square: root * root,
    };
    Json(Squares {
        squares: (0..1000).map(square).collect(),
        count: 1000,
    })
}
