//! A refusal that is longer than the limit.

use serde_json::json;
use toolguide::mcp_tool;

use super::{call, notice};
use crate::{assert_says, client};

toolguide::topic! {
    const STEPS = { name: "steps", summary: "Steps.", guide: "Step 1: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 2: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 3: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 4: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 5: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 6: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 7: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 8: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 9: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 10: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 11: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 12: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 13: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 14: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 15: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 16: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 17: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 18: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 19: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 20: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 21: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 22: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 23: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 24: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 25: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 26: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 27: lock the next shard, copy its rows, compare the counts, and unlock it. \
        Step 28: lock the next shard, copy its rows, compare the counts, and unlock it." };
}

/// Migrates a table. <<GUIDE>> Back it up first.
#[mcp_tool(guide_first, newest_last, topics = [STEPS])]
fn migrate() -> &'static str {
    "migrated"
}

#[tokio::test]
async fn an_unread_guide_keeps_its_key_and_is_not_said_to_have_run() {
    for is_kept in [true, false] {
        let memory = if is_kept { 1 << 20 } else { 2_048 };
        let client = client(here!().answer_limit(2_048).max_kept_answer_bytes(memory));
        let text = call(&client, "migrate", json!({})).await.text();
        assert!(text.len() <= 2_048 && !text.contains("did run"), "{text}");
        assert_says(&text, &["`migrate` did not run"]);
        let handle = notice(&text)["answer"].take();
        assert_eq!(handle.as_str().map(|it| &it[..1]), is_kept.then_some("r"));

        let key = text.rsplit('"').nth(1).unwrap();
        let reply = call(&client, "migrate", json!({ "guide_key": key })).await;
        assert_eq!(reply.text(), "migrated");
    }
}
