//! Who may read a kept answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use toolguide::Identity;

use super::{call, limited, notice, page, refusal};
use crate::{assert_says, client};

#[tokio::test]
async fn only_the_caller_reads_its_answer() {
    let nobody = client(limited());
    let [ada, grace] =
        ["ada", "grace"].map(|name| nobody.clone().with_identity(Identity::new(name)));
    let callers = [&ada, &grace, &nobody];
    for (owner, caller) in callers.iter().enumerate() {
        let first = call(caller, "list_tasks", json!({})).await;
        // Another's handle is answered exactly as one that never was.
        let handle = notice(&first.text())["answer"].as_str().unwrap().to_owned();
        let unknown = json!({ "answer": format!("{}{}", &handle[..1], "0".repeat(22)) });
        let unknown = call(caller, "read_answer", unknown).await.text();
        for (_, other) in callers.iter().enumerate().filter(|(at, _)| *at != owner) {
            assert_eq!(
                refusal(other, &first, json!({ "path": "/x" })).await,
                unknown
            );
        }
        assert_eq!(page(caller, &first, json!({})).await["of"], 500);
    }
}

#[tokio::test]
async fn an_answer_is_hidden_while_its_tool_is() {
    let is_hidden = Arc::new(AtomicBool::new(false));
    let hides = is_hidden.clone();
    let client = client(
        limited()
            .visible_if(move |tool, _| !(tool.has_tag("tasks") && hides.load(Ordering::Relaxed))),
    );
    let first = call(&client, "list_tasks", json!({})).await;
    is_hidden.store(true, Ordering::Relaxed);
    assert_says(
        &refusal(&client, &first, json!({})).await,
        &["No answer has this handle"],
    );
    is_hidden.store(false, Ordering::Relaxed);
    assert_eq!(page(&client, &first, json!({})).await["of"], 500);
}

#[tokio::test]
async fn a_reader_needs_the_scopes_of_the_tool() {
    let ada = Identity::new("ada");
    let without = client(limited()).with_identity(ada.clone());
    let with = without.clone().with_identity(ada.with_scopes(["log"]));
    let first = call(&with, "append", json!({ "text": "x".repeat(9_000) })).await;
    assert_eq!(page(&with, &first, json!({})).await["of"], 9_000);
    let query = json!({ "answer": notice(&first.text())["answer"] });
    assert_says(
        &without
            .call("read_answer", query)
            .await
            .unwrap_err()
            .message,
        &["scopes `log`"],
    );
}
