//! Whenever a call runs, the tool has what was sent, the schema allows it, and hooks saw it.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use jsonschema::Draft;
use serde_json::{Value, json};
use toolguide::mcp_tool;

use crate::client;
use crate::sample::{carries, near, validator};
use crate::zoo::*;

macro_rules! echoes {
    ($($strict:ident, $lenient:ident: $type:ty,)*) => {$(
        #[mcp_tool(description = "Returns its argument.")]
        async fn $strict(v: $type) -> Result<String, serde_json::Error> {
            serde_json::to_string(&v)
        }

        #[mcp_tool(description = "Returns its argument.", lenient)]
        async fn $lenient(v: $type) -> Result<String, serde_json::Error> {
            serde_json::to_string(&v)
        }
    )*};
}

echoes! {
    plain, lenient_plain: All,
    list, lenient_list: Vec<All>,
    internal, lenient_internal: Internal<All>,
    adjacent, lenient_adjacent: Adjacent<All>,
    external, lenient_external: External<All>,
    untagged, lenient_untagged: Untagged<All>,
    flattened, lenient_flattened: Flattened<All>,
    optional, lenient_optional: Optional<All>,
    nested, lenient_nested: Flattened<Internal<Vec<All>>>,
}

/// Changes one part at random, in a way that `serde` may take and the schema does not show.
fn bend(rng: &mut Rng, value: &mut Value) {
    let parts: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(part) = rng.choice(parts).filter(|_| rng.u8(..4) > 0) {
        return bend(rng, part);
    }
    match value {
        Value::Object(members) => match (rng.u8(..3), rng.choice(members.keys().cloned())) {
            (0, Some(key)) => drop(members.shift_remove(&key)),
            (1, _) => *value = members.values().cloned().collect(),
            _ => {
                let alias = rng.choice(["n", "retries", "port", "from"]).unwrap();
                members.insert(alias.into(), json!(rng.choice([2, 9])));
            }
        },
        Value::String(_) => *value = json!(rng.choice(["max", "192.0.2.1", "here"])),
        _ => *value = json!(rng.choice([Some(3), Some(7), Some(5000), None])),
    }
}

/// Keeps a few of the zoo's members, or nearly every call would have something wrong.
fn thin_out(rng: &mut Rng, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| thin_out(rng, item)),
        Value::Object(members) if members.len() > 4 => {
            let keep = 2.0 / members.len() as f32;
            members.retain(|key, _| key == "id" || rng.f32() < keep);
        }
        Value::Object(members) => members.values_mut().for_each(|it| thin_out(rng, it)),
        _ => {}
    }
}

/// An `Option` takes `null` without advertising it. `owner` and `cleared` must keep theirs.
fn without_nulls(value: &Value, kept: &[&str]) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|it| without_nulls(it, kept)).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(key, value)| !value.is_null() || kept.contains(&key.as_str()))
            .map(|(key, value)| (key.clone(), without_nulls(value, kept)))
            .collect(),
        _ => value.clone(),
    }
}

#[tokio::test]
async fn a_tool_gets_what_was_sent_and_hooks_see_it() {
    let seen = Arc::new(Mutex::new(Value::Null));
    let hook = seen.clone();
    let client = client(here!().around(move |call| {
        *hook.lock().unwrap() = json!(call.arguments());
        call.run()
    }));
    // `SEED=2 cargo test differential` tries other calls.
    let seed = std::env::var("SEED").map_or(11, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    for tool in client.tools().await.unwrap() {
        let (name, schema) = (&*tool.name, json!(tool.input_schema));
        let input = validator(&schema, Draft::Draft202012);
        let (mut ran, mut refused) = (0, 0);
        for _ in 0..500 {
            let parameter = &schema["properties"]["v"];
            let mut value = near(&mut rng, parameter, parameter, 0);
            thin_out(&mut rng, &mut value);
            if rng.bool() {
                bend(&mut rng, &mut value);
            }
            let sent = json!({ "v": value });
            let reply = client.call(name, sent.clone()).await.unwrap();
            let text = reply.text();
            if reply.is_error() {
                assert!(text.contains("did not run"), "{name}: {sent}\n{text}");
                refused += 1;
                continue;
            }
            ran += 1;
            let got = json!({ "v": text.parse::<Value>().unwrap() });
            let story = format!("{name}: {sent} became {got}");
            assert!(
                input.is_valid(&without_nulls(&got, &["cleared"])),
                "{story}"
            );
            assert!(
                name.starts_with("lenient") || carries(&sent, &got, true),
                "{story}"
            );
            let [seen, got] =
                [&*seen.lock().unwrap(), &got].map(|it| without_nulls(it, &["owner", "cleared"]));
            assert_eq!(seen, got, "{story}");

            // What the type writes itself is never refused.
            let again = client.call(name, got).await.unwrap();
            assert_eq!(again.text(), text, "{story}");
        }
        assert!(
            ran > 30 && refused > 20,
            "{name}: {ran} ran, {refused} refused"
        );
    }
}
