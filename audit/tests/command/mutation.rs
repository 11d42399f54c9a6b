//! Damaged manifests never cause a panic, and what is read survives a round trip.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};
use toolguide_audit::docs::{self, Detail};
use toolguide_audit::overlap::Settings;
use toolguide_audit::{Manifest, audit, budget, no_progress};

const KEYS: &str = "name tools result jsonrpc error function type parameters inputSchema input_schema \
    description guides topics guide toolServers nextCursor instructions properties items $ref anyOf enum \
    required url server title";

fn seeds() -> Vec<Value> {
    let schema = json!({
        "type": "object",
        "properties": {"a": {"$ref": "#/$defs/n"}, "b": {"anyOf": [{"type": "array"}, true]}},
        "$defs": {"n": {"properties": {"next": {"$ref": "#"}}, "description": "é `x` #12"}},
    });
    let tool = json!({"name": "getIt", "description": "Now returns 执行。 See #42. <<GUIDE", "inputSchema": schema});
    vec![
        json!({"tools": [tool], "guides": [{"name": "getIt", "guide": "- g"}], "topics": {"t": "x"}}),
        json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool, tool], "nextCursor": "c"}}),
        json!({"one": [{"type": "function", "function": tool}], "two": {"getIt": tool}}),
    ]
}

/// Replaces, renames or removes one node of `value`.
fn reshape(value: &mut Value, rng: &mut Rng, spares: &[Value]) {
    let key = rng
        .choice(Vec::from_iter(KEYS.split(' ')))
        .unwrap()
        .to_owned();
    match value {
        Value::Array(items) if !items.is_empty() && rng.u8(..5) > 0 => {
            let at = rng.usize(..items.len());
            reshape(&mut items[at], rng, spares);
        }
        Value::Object(members) if !members.is_empty() && rng.u8(..8) > 0 => {
            let old = rng.choice(members.keys()).unwrap().clone();
            match rng.u8(..8) {
                0 => drop(members.insert(key, rng.choice(spares).unwrap().clone())),
                1 => drop(members.remove(&old).map(|moved| members.insert(key, moved))),
                _ => reshape(&mut members[&old], rng, spares),
            }
        }
        _ if rng.bool() => *value = json!({key: value}),
        _ => *value = rng.choice(spares).unwrap().clone(),
    }
}

fn damaged(rng: &mut Rng, seeds: &[Value], spares: &[Value]) -> Vec<u8> {
    let mut value = rng.choice(seeds).unwrap().clone();
    (0..rng.u8(..5)).for_each(|_| reshape(&mut value, rng, spares));
    let mut bytes = match rng.u8(..6) {
        0 => format!("data: {value}\n\n"),
        1 => format!("{value}\n{value:#}"),
        _ => value.to_string(),
    }
    .into_bytes();
    let at = rng.usize(..bytes.len());
    match rng.u8(..10) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.u8(..),
        2 => drop(bytes.splice(at..at, *b"\ndata:")),
        _ => {}
    }
    bytes
}

fn exercise(manifest: &Manifest) {
    let report = audit::run(manifest, &Settings::default(), &no_progress);
    let bytes = Vec::from_iter(
        manifest
            .tools
            .iter()
            .map(|tool| tool.canonical_json().len()),
    );
    let json = serde_json::to_value(&report).unwrap();
    assert_eq!(json["summary"]["bytes"], bytes.iter().sum::<usize>());
    let (text, markdown) = (report.to_text(400, true), report.to_markdown(true));
    for finding in &report.findings {
        let id = finding.rule.id();
        assert!(
            text.contains(id) && markdown.contains(id),
            "{id} is not shown"
        );
    }
    assert_eq!(
        docs::reference(manifest, Detail::Full).is_err(),
        manifest.partial
    );
    let servers = HashSet::<_>::from_iter(manifest.tools.iter().map(|tool| &tool.server));
    let saved = manifest.to_value();
    let total = json!({"tools": saved["tools"]}).to_string().len();
    assert_eq!(
        budget::sizes(manifest).ok().map(|sizes| sizes.total),
        (servers.len() < 2 && !manifest.partial).then_some(total)
    );
    assert_eq!(&Manifest::from_value(saved).unwrap(), manifest);
}

/// Set `MUTATIONS` for a longer run.
#[test]
fn a_damaged_manifest_is_refused_or_read_consistently() {
    let seeds = seeds();
    let scalars = json!([
        null,
        true,
        1.5,
        "",
        "function",
        "object",
        "#",
        [],
        {},
        [[]],
        [null]
    ]);
    let spares = [
        scalars.as_array().unwrap(),
        &seeds[..],
        &[seeds[0]["tools"][0].clone()],
    ]
    .concat();
    let rounds = std::env::var("MUTATIONS").map_or(1_000, |rounds| rounds.parse().unwrap());
    let mut read = 0;
    for seed in 0..rounds {
        let bytes = damaged(&mut Rng::with_seed(seed), &seeds, &spares);
        let outcome =
            std::panic::catch_unwind(|| Manifest::parse(&bytes).inspect(exercise).is_ok());
        let was_read =
            outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", String::from_utf8_lossy(&bytes)));
        read += u64::from(was_read);
    }
    assert!((rounds / 10..rounds).contains(&read), "{read} were read");
}
