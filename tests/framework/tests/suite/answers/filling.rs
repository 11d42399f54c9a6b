//! A first part fills its limit, also where something short comes before something long.

use serde_json::{Value, json};
use toolguide::testing::Reply;

use super::{LIMIT, Mirror, call, limited, notice, page, say, tasks};
use crate::client;

#[track_caller]
fn assert_full(first: &Reply) {
    let size = first.text().len();
    assert!((LIMIT * 8 / 10..=LIMIT).contains(&size), "{}", first.text());
}

#[tokio::test]
async fn a_long_line_is_cut_into() {
    let client = client(limited().wrap(Mirror(None)));
    let long = json!(tasks(500)).to_string();
    for tool in ["say", "append"] {
        let text = format!("Result:\n{long}\nDone.\n");
        assert_full(&call(&client, tool, json!({ "text": text })).await);
    }
    let content = ["Header", &long, &long].map(|text| json!({ "type": "text", "text": text }));
    assert_full(&call(&client, "mirror", json!({ "content": content })).await);
}

#[tokio::test]
async fn a_long_item_or_member_is_cut_into() {
    let client = client(limited());
    let row = |at| json!({ "log": "x".repeat(if at == 1 || at == 498 { 40_000 } else { 1 }) });
    let rows = Value::from_iter((0..500).map(row)).to_string();
    for (tool, long) in [("say", "/result/1/log"), ("append", "/result/498/log")] {
        let first = call(&client, tool, json!({ "text": rows })).await;
        assert_full(&first);
        let cuts = notice(&first.text())["cut"].take();
        assert!(cuts[0]["shown"] == 2 && cuts[1]["path"] == long, "{cuts}");
        assert_eq!(page(&client, &first, json!({})).await["path"], "/result");
    }
    let map = Value::from_iter((0..500).map(|at| (format!("row {at}"), row(at))));
    assert_full(&say(&client, map).await);
}

#[tokio::test]
async fn json_after_a_byte_order_mark_is_cut_as_json() {
    let first = say(&client(limited()), format!("\u{feff}{}", json!(tasks(500)))).await;
    assert_eq!(notice(&first.text())["cut"][0]["path"], "/tasks");
}
