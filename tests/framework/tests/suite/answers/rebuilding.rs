//! Nothing is lost: following `cut` and `next` gives back the whole of a generated answer.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use toolguide::testing::{Client, Reply};

use super::{Mirror, call, generated, notice, read, tools};
use crate::{client, served};

/// Reads an answer as a client would, and holds each page to the limit.
struct Reader<'a> {
    client: &'a Client,
    first: &'a Reply,
    limit: usize,
}

impl Reader<'_> {
    async fn whole(&self) -> Value {
        let text = self.first.text();
        assert!(text.len() <= self.limit && !self.first.is_error());
        let mut whole = match text.split_once('\n') {
            Some((_, plain)) => plain.into(),
            None => text.parse::<Value>().unwrap(),
        };
        whole
            .as_object_mut()
            .map(|all| all.shift_remove("_partial"));

        let mut cuts = notice(&text)["cut"].as_array().unwrap().clone();
        while !cuts.is_empty() {
            let cut = cuts.remove(0);
            let path = cut["path"].as_str().unwrap();
            let part = whole.pointer_mut(path);
            // An object can show members past those in a row. They are about to be read afresh.
            let members = part
                .as_deref()
                .and_then(Value::as_object)
                .into_iter()
                .flatten();
            for (key, _) in members.skip(cut["shown"].as_u64().unwrap() as usize) {
                let member = format!("{path}/{}/", key.replace('~', "~0").replace('/', "~1"));
                cuts.retain(|cut| {
                    !format!("{}/", cut["path"].as_str().unwrap()).starts_with(&member)
                });
            }
            cuts.extend(
                self.complete(part.expect("a cut names what is shown"), &cut)
                    .await,
            );
        }
        whole
    }

    /// Adds what `cut` left out of `part`, and gives the cuts in that.
    async fn complete(&self, part: &mut Value, cut: &Value) -> Vec<Value> {
        let number = |key: &str| cut[key].as_u64().map(|number| number as usize);
        let (shown, of) = (number("shown").unwrap(), number("of").unwrap());
        let shows_end = number("from").is_some();
        let (mut from, end) = if shows_end {
            (0, of - shown)
        } else {
            (shown, of)
        };
        assert!(from < end, "{cut}");

        let (mut read_so_far, mut cuts, mut is_json) = (Vec::new(), Vec::new(), false);
        while from < end {
            let query = json!({ "path": cut["path"], "from": from, "count": end - from });
            let reply = read(self.client, self.first, query).await;
            assert!(
                reply.text().len() <= self.limit && !reply.is_error(),
                "{reply:?}"
            );
            let page = reply.json();
            assert_eq!((&page["of"], &page["from"]), (&json!(of), &json!(from)));
            let more = units(page.get("items").unwrap_or(&page["text"]));
            assert!(!more.is_empty(), "no progress in {page}");
            from += more.len();
            assert_eq!(page["next"], json!((from < of).then_some(from)));
            read_so_far.extend(more);
            cuts.extend(page["cut"].as_array().into_iter().flatten().cloned());
            is_json = page["json"] == true;
        }

        let had = units(part);
        let all = match shows_end {
            true => [&read_so_far, &had[had.len() - shown..]].concat(),
            false => [&had[..shown], &read_so_far].concat(),
        };
        let text = || String::from_iter(all.iter().map(|(char, _)| &**char));
        *part = match part {
            _ if is_json => text().parse().unwrap(),
            Value::String(_) => text().into(),
            Value::Array(_) => all.into_iter().map(|(_, item)| item).collect(),
            _ => all.into_iter().collect(),
        };
        cuts
    }
}

/// The characters, items or members of `value`.
fn units(value: &Value) -> Vec<(String, Value)> {
    match value {
        Value::String(text) => text
            .chars()
            .map(|char| (char.into(), Value::Null))
            .collect(),
        Value::Array(items) => items
            .iter()
            .map(|item| (String::new(), item.clone()))
            .collect(),
        Value::Object(members) => members.clone().into_iter().collect(),
        _ => Vec::new(),
    }
}

/// A limit, a collection that is longer, and the object that the collection is served as.
fn case(rng: &mut Rng) -> (usize, Value, Value) {
    let limit = [2_048, 2_048, 3_000, 9_000][rng.usize(..4)];
    loop {
        let bytes = rng.usize(limit..5 * limit);
        let value = generated::collection(rng, bytes);
        if value.to_string().len() > limit {
            let object = if value.is_object() {
                value.clone()
            } else {
                json!({ "result": value })
            };
            return (limit, value, object);
        }
    }
}

/// `ANSWER_CASES` asks for more.
fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let cases = std::env::var("ANSWER_CASES").map_or(60, |cases| cases.parse().unwrap());
    (0..cases).map(|seed| (seed, Rng::with_seed(seed)))
}

#[track_caller]
fn assert_same(rebuilt: &Value, whole: &Value, seed: u64) {
    // As text, since the order of members counts too.
    let [rebuilt, whole] = [rebuilt, whole].map(Value::to_string);
    assert!(
        rebuilt == whole,
        "seed {seed}:\n{rebuilt:.600}\n{whole:.600}"
    );
}

#[tokio::test]
async fn json_in_text_is_rebuilt_from_either_end() {
    for (seed, mut rng) in seeds() {
        let (limit, value, object) = case(&mut rng);
        let client = &client(tools::unlimited().answer_limit(limit));
        let text = match rng.u8(..4) {
            0 => format!("{value:#}\n"),
            1 => value.to_string().replace('🦀', r"\ud83e\udd80"),
            _ => value.to_string(),
        };
        let first = &call(
            client,
            ["say", "append"][rng.usize(..2)],
            json!({ "text": text }),
        )
        .await;
        assert_same(
            &Reader {
                client,
                first,
                limit,
            }
            .whole()
            .await,
            &object,
            seed,
        );
    }
}

#[tokio::test]
async fn plain_text_is_rebuilt_from_either_end() {
    for (seed, mut rng) in seeds() {
        let limit = rng.usize(2_048..5_000);
        let client = &client(tools::unlimited().answer_limit(limit));
        let bytes = rng.usize(limit + 1..4 * limit);
        let text = generated::text(&mut rng, bytes);
        let first = &call(
            client,
            ["say", "append"][rng.usize(..2)],
            json!({ "text": text }),
        )
        .await;
        assert_same(
            &Reader {
                client,
                first,
                limit,
            }
            .whole()
            .await,
            &text.into(),
            seed,
        );
    }
}

#[tokio::test]
async fn structured_content_fits_the_served_schema_and_is_rebuilt() {
    for (seed, mut rng) in seeds() {
        let (limit, _, object) = case(&mut rng);
        let mut definitions = Map::new();
        let mut schema = generated::tight_schema(&mut rng, &object, &mut definitions);
        schema["$defs"] = definitions.into();
        let client = &client(
            tools::unlimited()
                .wrap(Mirror(Some(schema)))
                .answer_limit(limit),
        );
        let schema = served(client, "mirror").await["outputSchema"].take();
        let validator = jsonschema::validator_for(&schema).unwrap();

        let content = json!([{ "type": "text", "text": object.to_string() }]);
        let result = json!({ "content": content, "structuredContent": object });
        let first = &call(client, "mirror", result).await;
        assert_eq!(first.json().to_string(), first.text(), "seed {seed}");
        for value in [&object, &first.json()] {
            if let Err(error) = validator.validate(value) {
                panic!(
                    "seed {seed}: {:.600}",
                    format!("{}: {error}", error.instance_path())
                );
            }
        }
        assert_same(
            &Reader {
                client,
                first,
                limit,
            }
            .whole()
            .await,
            &object,
            seed,
        );
    }
}

#[tokio::test]
async fn nesting_too_deep_for_a_parser_is_still_read() {
    let client = &client(tools::unlimited().answer_limit(2_048));
    let deep = format!("{}7{}", "[".repeat(50_000), "]".repeat(50_000));
    let first = super::say(client, &deep).await;
    assert!(first.text().len() <= 2_048);
    // The notice is whole, though a parser may refuse what follows it.
    let handle = first
        .text()
        .split('"')
        .skip_while(|word| *word != "answer")
        .nth(2)
        .map(str::to_owned);
    let path = format!("/result{}", "/0".repeat(120));
    let query = json!({ "answer": handle, "path": path, "from": 50_000 - 121, "count": 3 });
    let page = call(client, "read_answer", query).await.json();
    assert_eq!(
        (&page["text"], &page["json"]),
        (&json!("[7]"), &json!(true))
    );
}
