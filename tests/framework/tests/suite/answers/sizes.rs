//! `assert_answers_fit`.

use super::{LIMIT, limited, tools};
use crate::client;

#[tokio::test]
async fn sizes_are_reported_and_the_tools_not_tried_are_named() {
    for server in [limited(), limited().on_demand()] {
        let sizes = client(server).assert_answers_fit(LIMIT).await;
        let expected = format!(
            "{:>10}  list_tasks (cut)\n not tried  append: it is not read-only\n \
             not tried  say: it needs arguments\n",
            sizes.answers[0].bytes,
        );
        assert_eq!(sizes.to_string(), expected);
    }
}

#[tokio::test]
#[should_panic = "more than 4096 bytes came from `list_tasks`"]
async fn a_large_answer_fails() {
    client(tools::unlimited()).assert_answers_fit(LIMIT).await;
}

#[tokio::test]
#[should_panic = "no tool could be tried"]
async fn a_check_of_nothing_fails() {
    client(limited().without_tags(["tasks"]))
        .assert_answers_fit(LIMIT)
        .await;
}
