//! `where`, `find`, `sort` and `fields`, and the refusals of `read_answer`.

use std::cmp::Ordering;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{LIMIT, call, limited, page, refusal, say};
use crate::{assert_says, client};

const WORDS: [&str; 6] = ["Invoice", "invoice 7", "Ünï", "a\"b", "zed", "10"];

fn record(rng: &mut Rng, id: usize) -> Value {
    let mut record = json!({
        "id": id,
        "rank": f64::from(rng.i8(-6..6)) / 2.0,
        "a/b": rng.u8(..4),
        "done": rng.bool(),
        "owner": { "name": rng.choice(WORDS) },
    });
    match rng.u8(..6) {
        0 => record["rank"] = Value::Null,
        1 => drop(record.as_object_mut().unwrap().shift_remove("owner")),
        _ => {}
    }
    record
}

fn member<'a>(record: &'a Value, field: &str) -> &'a Value {
    record.pointer(&format!("/{field}")).unwrap_or(&Value::Null)
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64().partial_cmp(&b.as_f64()),
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        _ => None,
    }
}

fn holds(value: &Value, operator: &str, wanted: &Value) -> bool {
    let order = order(value, wanted);
    match operator {
        "=" => order == Some(Ordering::Equal) || value == wanted,
        "!=" => !holds(value, "=", wanted),
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => value.as_str().is_some_and(|text| {
            text.to_lowercase()
                .contains(&wanted.as_str().unwrap().to_lowercase())
        }),
    }
}

fn condition(rng: &mut Rng) -> (&'static str, &'static str, Value) {
    const OPERATORS: [&str; 7] = ["=", "!=", "<", "<=", ">", ">=", "~"];
    let (field, operators, wanted) = match rng.u8(..5) {
        0 => ("rank", 6, json!(rng.i8(-3..3))),
        1 => ("a~1b", 6, json!(rng.u8(..4))),
        2 => ("done", 2, json!(rng.bool())),
        3 => ("rank", 2, Value::Null),
        _ => ("owner/name", 7, json!(rng.choice(WORDS))),
    };
    (field, OPERATORS[rng.usize(..operators)], wanted)
}

#[tokio::test]
async fn where_sort_and_fields_agree_with_a_plain_reference() {
    let (client, mut rng) = (client(limited()), Rng::with_seed(13));
    let records = Vec::from_iter((0..150).map(|id| record(&mut rng, id)));
    let first = say(&client, json!({ "records": records })).await;
    for _ in 0..150 {
        let conditions = Vec::from_iter((0..rng.u8(..3)).map(|_| condition(&mut rng)));
        let sort = rng
            .choice(["", "rank", "-rank", "owner/name", "-owner/name", "-done"])
            .unwrap();

        let mut expected = records.clone();
        for (field, operator, wanted) in &conditions {
            expected.retain(|record| holds(member(record, field), operator, wanted));
        }
        expected.sort_by(|a, b| {
            let [a, b] = [a, b].map(|record| member(record, sort.trim_start_matches('-')));
            let order = if sort.starts_with('-') {
                order(b, a)
            } else {
                order(a, b)
            };
            order.unwrap_or(a.is_null().cmp(&b.is_null()))
        });
        let chooses = rng.bool();
        for record in expected.iter_mut().filter(|_| chooses) {
            record
                .as_object_mut()
                .unwrap()
                .retain(|key, _| key == "id" || key == "owner");
        }

        let written = conditions.iter().map(|(field, operator, wanted)| {
            // Without its quotes, a number is compared with numbers alone.
            let word = wanted.as_str().filter(|&word| word != "10");
            format!("{field}{operator}{}", word.unwrap_or(&wanted.to_string()))
        });
        let fields = chooses.then_some(["id", "owner/name"]);
        let mut query =
            json!({ "where": Vec::from_iter(written), "sort": sort, "fields": fields, "from": 0 });
        let mut items = Vec::new();
        while !query["from"].is_null() {
            let page = page(&client, &first, query.clone()).await;
            assert_eq!(page["matched"], expected.len(), "{query}");
            items.extend_from_slice(page["items"].as_array().unwrap());
            query["from"] = page["next"].clone();
        }
        assert_eq!(items, expected, "{query}");
    }
}

#[tokio::test]
async fn a_question_takes_one_small_page() {
    let client = client(limited());
    let first = call(&client, "list_tasks", json!({})).await;
    assert_eq!(
        page(
            &client,
            &first,
            json!({ "where": ["done=true"], "count": 0 })
        )
        .await,
        json!({ "path": "/tasks", "of": 500, "matched": 100, "from": 0, "items": [] }),
    );
    let query = json!({ "sort": "-id", "find": "ADA", "fields": ["title"], "count": 1 });
    let top = page(&client, &first, query).await;
    assert_eq!(
        (&top["items"], &top["next"]),
        (&json!([{ "title": "Task 498" }]), &json!(1))
    );
    let last = page(&client, &first, json!({ "from": -1, "fields": ["id"] })).await;
    assert_eq!(
        (&last["items"], last.get("next")),
        (&json!([{ "id": 499 }]), None)
    );
}

#[tokio::test]
async fn find_keeps_the_lines_of_a_text() {
    let client = client(limited());
    let first = say(
        &client,
        "fine\n".repeat(LIMIT) + "Straße: ÉCHEC\nfine\néchec",
    )
    .await;
    let found = page(&client, &first, json!({ "find": "échec" })).await;
    assert_eq!(
        (&found["text"], &found["matched"]),
        (&json!("Straße: ÉCHEC\néchec"), &json!(2))
    );
}

#[tokio::test]
async fn large_ids_are_told_apart_and_a_map_is_queried_like_a_list() {
    let client = client(limited());
    let base = 1_u64 << 60;
    let map = Value::from_iter((0..500).map(|at| (format!("k{at}"), json!({ "id": base + at }))));
    let first = say(&client, map).await;
    let found = page(
        &client,
        &first,
        json!({ "where": [format!("id={}", base + 7)] }),
    )
    .await;
    assert_eq!(found["items"], json!({ "k7": { "id": base + 7 } }));
}

#[tokio::test]
async fn numbers_in_strings_are_ordered_as_numbers() {
    let client = client(limited());
    let ids = Value::from_iter((0..3_001).map(|at| (at * 7 % 3_001).to_string()));
    let first = say(&client, ids).await;
    let top = page(
        &client,
        &first,
        json!({ "where": ["<1001"], "sort": "-", "count": 2 }),
    )
    .await;
    assert_eq!(
        (&top["items"], &top["matched"]),
        (&json!(["1000", "999"]), &json!(1_001))
    );
    let second = page(
        &client,
        &first,
        json!({ "sort": "-", "from": 1, "count": 2 }),
    )
    .await;
    assert_eq!(second["items"], json!(["2999", "2998"]));
}

#[tokio::test]
async fn a_wrong_query_is_refused_with_what_exists() {
    let client = client(limited());
    let first = call(&client, "list_tasks", json!({})).await;
    let members = "`id`, `title`, `done`, `owner`, `owner/name`";
    for (query, says) in [
        (
            json!({ "path": "/task" }),
            "`tasks`, `count`, `cursor`. Did you mean `tasks`?",
        ),
        (json!({ "path": "/tasks/500" }), "from 0 to 499"),
        (json!({ "path": "/cursor/0" }), "has no members"),
        (
            json!({ "path": "/cursor", "sort": "id" }),
            "is read as text",
        ),
        (json!({ "fields": ["id", "titel"] }), members),
        (json!({ "sort": "-priority" }), members),
        (json!({ "where": ["state=open"] }), members),
        (json!({ "where": ["done"] }), "has no operator"),
        (json!({ "where": ["done=no"] }), "such as `true`"),
        (json!({ "where": ["id>many"] }), "such as `0`"),
        (json!({ "where": vec!["id>1"; 17] }), "at most 16"),
        (json!({ "fields": ["x".repeat(100_000)] }), members),
    ] {
        let refusal = refusal(&client, &first, query).await;
        assert_says(&refusal, &[says]);
        assert!(refusal.len() < 2_048);
    }
    let reply = call(&client, "read_answer", json!({ "answer": "tasks" })).await;
    assert_says(&reply.text(), &["`tasks` is not a handle", "`_partial`"]);
}
