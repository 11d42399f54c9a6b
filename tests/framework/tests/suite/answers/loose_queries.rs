//! Queries as models write them, on values as APIs give them.

use serde_json::{Value, json};
use toolguide::testing::{Client, Reply};

use super::{LIMIT, limited, page, refusal, say};
use crate::{assert_says, client};

/// A value that is kept under `/it`.
struct Kept(Client, Reply);

impl Kept {
    async fn new(value: Value) -> Self {
        let client = client(limited());
        let first = say(&client, json!({ "it": value, "pad": "x".repeat(LIMIT) })).await;
        Self(client, first)
    }

    async fn page(&self, query: Value) -> Value {
        page(&self.0, &self.1, with_path(query)).await
    }

    async fn items(&self, query: Value) -> Value {
        self.page(query).await["items"].take()
    }

    async fn passing(&self, condition: &str) -> Value {
        self.items(json!({ "where": [condition] })).await
    }

    async fn refusal(&self, query: Value) -> String {
        refusal(&self.0, &self.1, with_path(query)).await
    }
}

fn with_path(mut query: Value) -> Value {
    query["path"] = format!("/it{}", query["path"].as_str().unwrap_or("")).into();
    query
}

fn projects() -> Value {
    json!([
        { "key": "KAFKA", "name": "a|b", "lead": { "name": "Ada" }, "tags": ["a"],
          "labels": [{ "name": "docs", "id": 1 }, { "name": "bug", "id": 2 }] },
        { "key": "SPARK", "name": "Spark", "tags": ["ab"], "labels": [] },
    ])
}

#[tokio::test]
async fn a_value_that_is_no_number_does_not_upset_those_that_are() {
    let kept = Kept::new(json!(["9", "n/a", "100", 25, "", "10.50", "n/a"])).await;
    let down = json!(["100", 25, "10.50", "9", "n/a", "", "n/a"]);
    assert_eq!(kept.items(json!({ "sort": "-" })).await, down);
    let up = json!(["9", "10.50", 25, "100", "n/a", "", "n/a"]);
    assert_eq!(kept.items(json!({ "sort": "+" })).await, up);
    for (condition, passing) in [
        (">20", json!(["100", 25])),
        (r#">"20""#, json!(["100", 25])),
        ("<10", json!(["9"])),
        ("=10.5", json!(["10.50"])),
        (r#"="10.5""#, json!([])),
        ("=1", json!([])),
    ] {
        assert_eq!(kept.passing(condition).await, passing, "{condition}");
    }

    let sizes = Kept::new(json!(["900Mi", "2Gi", "open"])).await;
    let refused = sizes.refusal(json!({ "where": [">500"] })).await;
    assert_says(&refused, &["900Mi", "as text"]);
    assert_eq!(sizes.passing(r#"<"500""#).await, json!(["2Gi"]));
}

#[tokio::test]
async fn foreign_syntax_is_understood_or_refused() {
    let kept = Kept::new(projects()).await;
    for (condition, matched) in [
        ("key<>KAFKA", 1),
        ("key==KAFKA", 1),
        ("key!~kaf", 1),
        ("name~a|b", 1),
        ("name=Rock and Roll", 0),
        (r#"key="A OR B""#, 0),
    ] {
        let page = kept.page(json!({ "where": [condition] })).await;
        assert_eq!(page["matched"], matched, "{condition}");
    }
    for (condition, says) in [
        ("key=~KAF", "The operators are"),
        ("key=>K", "The operators are"),
        ("key!==KAFKA", "The operators are"),
        ("key=KAFKA OR key=SPARK", "no `or`"),
        ("key~kafka|spark", "no `or`"),
        ("key=KAFKA,SPARK", "no `or`"),
        ("key>A and name=Spark", "item of its own"),
        ("key=SPARK && name=Spark", "item of its own"),
        ("key=KAF*", "no patterns"),
    ] {
        let refused = kept.refusal(json!({ "where": [condition] })).await;
        assert_says(&refused, &[says]);
    }
}

#[tokio::test]
async fn find_takes_json_as_the_answer_spells_it() {
    let kept = Kept::new(projects()).await;
    for find in [r#""key":"KAFKA""#, r#""key": "kafka""#, r#""lead""#] {
        let found = kept.items(json!({ "find": find })).await;
        assert_eq!(found, json!([projects()[0]]), "{find}");
    }
    let refused = kept.refusal(json!({ "find": "lead" })).await;
    assert_says(&refused, &["`lead!=null`"]);
}

#[tokio::test]
async fn members_are_reached_through_lists_and_in_one_record() {
    let kept = Kept::new(projects()).await;
    for (condition, at) in [
        ("labels/name=bug", 0),
        ("labels/name!=bug", 1),
        ("tags=a", 0),
    ] {
        assert_eq!(kept.passing(condition).await, json!([projects()[at]]));
    }
    assert_eq!(
        kept.items(json!({ "fields": ["labels/name"] })).await,
        json!([{ "labels": [{ "name": "docs" }, { "name": "bug" }] }, { "labels": [] }]),
    );
    let refused = kept.refusal(json!({ "fields": ["labels/title"] })).await;
    assert_says(&refused, &["`labels/name`"]);

    let query = json!({ "path": "/0", "fields": ["key", "name", "labels/id"] });
    assert_eq!(
        kept.items(query).await,
        json!({ "key": "KAFKA", "name": "a|b", "labels": [{ "id": 1 }, { "id": 2 }] }),
    );
    let refused = kept
        .refusal(json!({ "path": "/0", "fields": ["kye"] }))
        .await;
    assert_says(&refused, &["It has: `key`, `name`"]);

    let map = Kept::new(json!({ "id": { "id": 1, "a": 2 }, "b": { "id": 3 } })).await;
    assert_eq!(
        map.items(json!({ "fields": ["id"] })).await,
        json!({ "id": { "id": 1 }, "b": { "id": 3 } }),
    );
}

#[tokio::test]
async fn find_pages_by_lines_and_says_where_each_starts() {
    let lines = Vec::from_iter((0..900).map(|at| format!("é error {at}\n")));
    let kept = Kept::new(lines.join("fine\n").into()).await;
    let two = kept.page(json!({ "find": "error", "count": 2 })).await;
    assert_eq!(
        two,
        json!({ "path": "/it", "of": 1_799, "matched": 900, "from": 0, "next": 2,
                "starts": [0, 15], "text": lines[..2].concat() }),
    );
    let last = kept.page(json!({ "find": "error", "from": -2 })).await;
    assert_eq!(last["text"], lines[898..].concat());

    let (mut from, mut all) = (json!(0), String::new());
    while !from.is_null() {
        let mut page = kept.page(json!({ "find": "error", "from": from })).await;
        all += page["text"].as_str().unwrap();
        from = page["next"].take();
    }
    assert_eq!(all, lines.concat());

    let padding = "ßŉ".repeat(9_000);
    let kept = Kept::new(format!("a\n{padding}error{padding}").into()).await;
    let hit = kept.page(json!({ "find": "ERROR" })).await;
    assert!(hit["excerpt"] == true && hit["text"].as_str().unwrap().contains("error"));
    let around = kept.page(json!({ "from": hit["starts"][0] })).await;
    assert!((around["text"].as_str().unwrap()).starts_with(hit["text"].as_str().unwrap()));
}
