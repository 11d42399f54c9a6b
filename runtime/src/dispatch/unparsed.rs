//! A `Json` result that stays text. As a tree it would take ten times its size and most of the
//! call's time, and only a hook or another's transport has any use for that.
//!
//! rmcp's result can hold only a tree, so it holds a stand-in, until the answer is cut to its
//! limit or one of our transports writes it.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

/// It differs in each process, so that no tool returns it by chance or at a caller's bidding.
pub static STAND_IN: LazyLock<Value> =
    LazyLock::new(|| json!({ "unparsed": RandomState::new().hash_one(()) }));

/// The text that is to be the structured content of `result` too, if it has the stand-in.
pub fn text_of(result: &CallToolResult) -> Option<&str> {
    match (&result.content[..], &result.structured_content) {
        ([ContentBlock::Text(block)], Some(value)) if *value == *STAND_IN => Some(&block.text),
        _ => None,
    }
}
