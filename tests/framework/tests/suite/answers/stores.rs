//! How long answers are kept, and stores that are shared, slow or broken.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;
use toolguide::{AnswerStore, Identity, StoreError};

use super::{LIMIT, call, limited, notice, page, refusal, say};
use crate::{assert_says, client};

#[tokio::test]
async fn an_answer_expires_and_a_write_is_not_to_be_repeated() {
    let lifetime = Duration::from_millis(5);
    let client = client(limited().keep_answers_for(lifetime));
    let read = call(&client, "list_tasks", json!({})).await;
    let write = call(&client, "append", json!({ "text": "x".repeat(9_000) })).await;
    sleep(lifetime).await;
    assert_says(
        &refusal(&client, &write, json!({})).await,
        &["expired", "do not repeat"],
    );
    assert_says(
        &refusal(&client, &read, json!({})).await,
        &["expired", "Call the tool again"],
    );
}

#[tokio::test]
async fn the_answer_read_longest_ago_makes_room_and_a_giant_is_not_kept() {
    let client = client(limited().max_kept_answer_bytes(250_000));
    let keep = async |bytes| say(&client, "x".repeat(bytes)).await;
    let (read_again, left) = (keep(100_000).await, keep(100_000).await);
    page(&client, &read_again, json!({})).await;
    let newest = keep(100_000).await;

    let giant = keep(300_000).await.text();
    assert!(giant.len() <= LIMIT && giant.ends_with("xxx"));
    assert_eq!(notice(&giant).get("answer"), None);
    assert_says(&giant, &["could not be kept"]);

    refusal(&client, &left, json!({})).await;
    for kept in [read_again, newest] {
        assert_eq!(page(&client, &kept, json!({})).await["of"], 100_000);
    }
}

/// Each answer, and all the time that it has been granted.
type Row = (Vec<u8>, Duration);

#[derive(Clone, Default)]
struct Table(Arc<Mutex<HashMap<String, Row>>>);

impl AnswerStore for Table {
    async fn put(&self, key: &str, answer: Vec<u8>, keep: Duration) -> Result<(), StoreError> {
        self.0.lock().unwrap().insert(key.into(), (answer, keep));
        Ok(())
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0.lock().unwrap().get(key).map(|row| row.0.clone()))
    }

    async fn renew(&self, key: &str, keep: Duration) -> Result<(), StoreError> {
        self.0.lock().unwrap().get_mut(key).unwrap().1 += keep;
        Ok(())
    }
}

#[tokio::test]
async fn servers_that_share_a_store_read_and_renew_each_others_answers() {
    let table = Table::default();
    let server =
        |name| client(limited().answer_store(table.clone())).with_identity(Identity::new(name));
    let answering = server("ada");
    let first = call(&answering, "list_tasks", json!({})).await;
    let expected = page(&answering, &first, json!({ "from": 300 })).await;
    assert_eq!(
        page(&server("ada"), &first, json!({ "from": 300 })).await,
        expected
    );
    refusal(&server("grace"), &first, json!({})).await;

    // A page does not wait for its renewal.
    sleep(Duration::from_millis(1)).await;
    for (bytes, granted) in table.0.lock().unwrap().values_mut() {
        assert_eq!(*granted, 3 * Duration::from_secs(15 * 60));
        bytes.drain(..100);
    }
    // A row that is damaged counts as gone.
    assert_says(
        &refusal(&server("ada"), &first, json!({})).await,
        &["No answer"],
    );
}

#[derive(Clone, Copy)]
enum Broken {
    Fails,
    Hangs,
    Panics,
}

impl Broken {
    async fn reply<T>(self) -> Result<T, StoreError> {
        match self {
            Self::Fails => Err("hunter2".into()),
            Self::Hangs => std::future::pending().await,
            Self::Panics => panic!("hunter2"),
        }
    }
}

impl AnswerStore for Broken {
    async fn put(&self, _: &str, _: Vec<u8>, _: Duration) -> Result<(), StoreError> {
        self.reply().await
    }

    async fn get(&self, _: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.reply().await
    }

    async fn renew(&self, _: &str, _: Duration) -> Result<(), StoreError> {
        self.reply().await
    }
}

#[tokio::test]
async fn a_broken_store_neither_fails_nor_stalls_a_call() {
    for store in [Broken::Fails, Broken::Hangs, Broken::Panics] {
        let first = call(
            &client(limited().answer_store(store)),
            "list_tasks",
            json!({}),
        )
        .await;
        assert!(!first.is_error() && first.json()["count"] == 500);
        assert_eq!(notice(&first.text()).get("answer"), None);
    }
    let kept_elsewhere = call(&client(limited()), "list_tasks", json!({})).await;
    let client = client(limited().answer_store(Broken::Fails));
    let refusal = refusal(&client, &kept_elsewhere, json!({})).await;
    assert!(refusal.contains("cannot be reached") && !refusal.contains("hunter2"));
}
