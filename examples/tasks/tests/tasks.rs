//! The server in memory. `tests/interop` also signs in to the real program with real clients.

use tasks::Database;
use toolguide::Identity;
use toolguide::serde_json::json;
use toolguide::testing::{Choice, Client};

fn client() -> Client {
    Client::new(tasks::server(Database::open(":memory:").unwrap())).unwrap()
}

fn writer(client: &Client, name: &str) -> Client {
    let identity = Identity::new(name).with_scopes(["tasks:write"]);
    client
        .clone()
        .with_identity(identity)
        .answering(|_| Choice::Accept)
}

async fn count(client: &Client) -> u64 {
    let listed = client.call("list_tasks", json!({})).await.unwrap();
    listed.json()["count"].as_u64().unwrap()
}

#[test]
fn the_list_keeps_its_budget() {
    tasks::server(Database::open(":memory:").unwrap()).assert_budget("mcp-budget.txt");
}

#[tokio::test]
async fn a_user_reaches_only_their_own_tasks() {
    let server = client();
    let (ada, grace) = (writer(&server, "ada"), writer(&server, "grace"));
    let task = ada
        .call("add_task", json!({ "title": "Buy ink" }))
        .await
        .unwrap()
        .json();
    let uri = format!("tasks://task/{}", task["id"]);
    for (user, sees) in [(&grace, false), (&ada, true)] {
        assert_eq!(count(user).await, u64::from(sees));
        assert_eq!(user.read(&uri).await.is_ok(), sees);
        let plan = user.prompt("plan_day", json!({})).await.unwrap();
        assert_eq!(format!("{plan:?}").contains("Buy ink"), sees);
        for tool in ["mark_task", "delete_task"] {
            let reply = user.call(tool, json!({ "id": task["id"] })).await.unwrap();
            assert_eq!(reply.is_error(), !sees, "{}", reply.text());
        }
    }
    assert_eq!(count(&ada).await, 0);
    assert!(
        server
            .call("list_tasks", json!({}))
            .await
            .unwrap()
            .is_error()
    );
}

#[tokio::test]
async fn a_delete_needs_the_scope_and_an_approval() {
    let ada = writer(&client(), "ada");
    ada.call("add_task", json!({ "title": "Buy ink" }))
        .await
        .unwrap();

    let reader = ada.clone().with_identity(Identity::new("ada"));
    let denied = reader.call("delete_task", json!({ "id": 1 })).await;
    assert!(denied.unwrap_err().message.contains("tasks:write"));

    let wary = ada.clone().answering(|question| {
        assert_eq!(question, "Delete task 1 for good?");
        Choice::Decline
    });
    let declined = wary.call("delete_task", json!({ "id": 1 })).await.unwrap();
    assert!(declined.text().contains("declined"));
    assert_eq!(count(&ada).await, 1);
}

#[tokio::test]
async fn a_long_list_is_cut_and_kept_for_its_owner() {
    let server = client();
    let (ada, grace) = (writer(&server, "ada"), writer(&server, "grace"));
    for _ in 0..100 {
        ada.call("add_task", json!({ "title": "ink ".repeat(120) }))
            .await
            .unwrap();
    }
    let first = ada.call("list_tasks", json!({})).await.unwrap();
    assert!(first.text().len() <= 32 * 1024);
    let last = json!({ "answer": first.json()["_partial"]["answer"], "from": -1 });
    assert!(
        grace
            .call("read_answer", last.clone())
            .await
            .unwrap()
            .is_error()
    );
    let last = ada.call("read_answer", last).await.unwrap().json();
    assert_eq!(last["items"][0]["id"], 100);
}

#[test]
fn the_issuer_without_passwords_is_for_loopback_only() {
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_tasks"));
    let output = program
        .env_clear()
        .env("TASKS_ADDRESS", "0.0.0.0:0")
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("TASKS_ISSUER"));
}
