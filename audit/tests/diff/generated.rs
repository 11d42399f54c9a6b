//! Generated schemas and values, with the validator as the judge.

use fastrand::Rng;
use jsonschema::Validator;
use serde_json::{Value, json};
use toolguide_audit::diff::{Class, Kind};

use crate::{diff_results, diff_schemas, lines};

const NAMES: [&str; 3] = ["a", "b", "c"];
const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "null", "array", "object",
];
const PATTERNS: [&str; 4] = ["^a", "^[a-c]+$", "b$", "^.{0,2}$"];

fn pick<T: Clone>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())].clone()
}

fn some_names(rng: &mut Rng) -> Vec<&'static str> {
    NAMES.into_iter().filter(|_| rng.u8(..5) < 2).collect()
}

fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 7 } else { 11 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => rng.i8(-1..6).into(),
        4 => (f64::from(rng.i8(-1..5)) + 0.5).into(),
        5 | 6 => pick(rng, &["", "a", "b", "ab", "zb", "abca"]).into(),
        7 | 8 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => object(rng, depth),
    }
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let names = some_names(rng).into_iter();
    names.map(|name| (name, value(rng, depth - 1))).collect()
}

/// Sets one keyword. References lead only from inside a value, so that no cycle is endless.
fn set_keyword(rng: &mut Rng, target: &mut Value, depth: u8) {
    let inner = |rng: &mut Rng| match rng.u8(..10) {
        0 => json!({"$ref": "#/$defs/shared"}),
        1 => rng.bool().into(),
        _ => schema(rng, depth - 1),
    };
    let several = |rng: &mut Rng| (0..2).map(|_| schema(rng, depth - 1)).collect();
    let counts = [
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
    ];
    let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let (key, rule): (&str, Value) = match rng.u8(..if depth == 0 { 12 } else { 26 }) {
        0 | 1 => ("type", pick(rng, &TYPES).into()),
        2 => (
            "type",
            json!([pick(rng, &TYPES[..3]), pick(rng, &TYPES[3..])]),
        ),
        3 => ("enum", (0..3).map(|_| value(rng, 1)).collect()),
        4 => ("const", value(rng, 0)),
        5 => (pick(rng, &bounds), rng.u8(..5).into()),
        6 => ("multipleOf", pick(rng, &[0.5, 2.0, 3.0]).into()),
        7 => (pick(rng, &counts), rng.u8(..4).into()),
        8 => ("pattern", pick(rng, &PATTERNS).into()),
        9 => ("uniqueItems", rng.bool().into()),
        10 => ("required", some_names(rng).into()),
        11 => (
            "dependentRequired",
            json!({pick(rng, &NAMES): some_names(rng)}),
        ),
        12..=15 => (
            "properties",
            some_names(rng)
                .into_iter()
                .map(|n| (n, inner(rng)))
                .collect(),
        ),
        16 => ("additionalProperties", inner(rng)),
        17 => (
            pick(rng, &["additionalProperties", "unevaluatedProperties"]),
            false.into(),
        ),
        18 => (pick(rng, &["items", "items", "contains"]), inner(rng)),
        19 => ("prefixItems", json!([inner(rng)])),
        20 | 21 => ("anyOf", several(rng)),
        22 => (pick(rng, &["oneOf", "allOf"]), several(rng)),
        23 => (
            "patternProperties",
            json!({pick(rng, &PATTERNS): inner(rng)}),
        ),
        24 => (pick(rng, &["not", "propertyNames"]), schema(rng, depth - 1)),
        _ => {
            target["if"] = schema(rng, depth - 1);
            (pick(rng, &["then", "else"]), schema(rng, depth - 1))
        }
    };
    target[key] = rule;
}

fn schema(rng: &mut Rng, depth: u8) -> Value {
    let mut schema = json!({});
    if rng.u8(..3) > 0 {
        schema["type"] = pick(rng, &TYPES).into();
    }
    (0..rng.u8(..3)).for_each(|_| set_keyword(rng, &mut schema, depth));
    schema
}

/// Sets or drops one keyword, somewhere in `schema`.
fn edit(rng: &mut Rng, schema: &mut Value) {
    let Some(members) = schema.as_object_mut() else {
        return *schema = json!({});
    };
    let keys: Vec<_> = members.keys().cloned().collect();
    let key = rng.choice(keys).unwrap_or_default();
    let inside: Vec<&mut Value> = match (key.as_str(), members.get_mut(&key)) {
        ("$defs" | "properties" | "patternProperties", Some(Value::Object(named))) => {
            named.values_mut().collect()
        }
        ("anyOf" | "oneOf" | "allOf" | "prefixItems", Some(Value::Array(all))) => {
            all.iter_mut().collect()
        }
        ("items" | "additionalProperties" | "not" | "if" | "then", Some(one)) => vec![one],
        _ => Vec::new(),
    };
    match rng.choice(inside) {
        Some(inner) if key == "$defs" || rng.u8(..5) > 0 => edit(rng, inner),
        _ if rng.bool() && key != "$defs" => drop(members.remove(&key)),
        _ => set_keyword(rng, schema, 1),
    }
}

fn holds_name(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(all) => all.contains_key(name) || all.values().any(|v| holds_name(v, name)),
        Value::Array(all) => all.iter().any(|item| holds_name(item, name)),
        _ => false,
    }
}

fn seeds() -> u64 {
    std::env::var("DIFF_SEEDS").map_or(600, |seeds| seeds.parse().unwrap())
}

/// Two versions of a schema, their validators, and values to try.
struct Pair {
    old: Value,
    new: Value,
    was: Validator,
    now: Validator,
    values: Vec<Value>,
}

impl Pair {
    fn of(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut old = json!({
            "properties": {"a": schema(rng, 2), "b": schema(rng, 2)},
            "$defs": {"shared": schema(rng, 2)},
        });
        (0..rng.u8(..3)).for_each(|_| edit(rng, &mut old));
        let values: Vec<_> = (0..400).map(|_| object(rng, 3)).collect();
        let was = jsonschema::validator_for(&old).unwrap();
        // Most edits change nothing, so odd seeds go on until one does.
        let mut new = old.clone();
        let mut now = was.clone();
        for _ in 0..if seed.is_multiple_of(2) { 2 } else { 8 } {
            edit(rng, &mut new);
            now = jsonschema::validator_for(&new).unwrap();
            if values
                .iter()
                .any(|value| was.is_valid(value) != now.is_valid(value))
            {
                break;
            }
        }
        Self {
            old,
            new,
            was,
            now,
            values,
        }
    }
}

#[test]
fn a_result_that_the_old_schema_rejects_is_never_without_a_warning() {
    let (mut widened, mut quiet) = (0, 0);
    for seed in 0..seeds() {
        let Pair {
            old,
            new,
            was,
            now,
            values,
        } = Pair::of(seed);
        let diff = diff_results(&old, &new);
        let surprise = values
            .iter()
            .find(|value| now.is_valid(value) && !was.is_valid(value));
        assert!(!diff.fails());
        assert!(
            surprise.is_none() || diff.summary.warnings > 0,
            "seed {seed}: {surprise:?}\n{old}\n{new}\n{:?}",
            lines(&diff)
        );
        widened += u64::from(surprise.is_some());
        quiet += u64::from(diff.summary.warnings == 0);
    }
    assert!(
        widened * 10 > seeds() && quiet * 3 > seeds(),
        "{widened}, {quiet}"
    );
}

#[test]
fn the_diff_agrees_with_the_validator() {
    let seeds = seeds();
    let (mut narrowings, mut proven, mut unranked, mut safe) = (0, 0, 0, 0);
    for seed in 0..seeds {
        let Pair {
            old,
            new,
            was,
            now,
            values,
        } = Pair::of(seed);
        assert_eq!(diff_schemas(&old, &old).changes, []);

        let diff = diff_schemas(&old, &new);
        let case = format!("seed {seed}\n{old}\n{new}\n{:?}", lines(&diff));
        for change in &diff.changes {
            if change.class == Class::Breaking && change.kind != Kind::ParameterRemoved {
                narrowings += 1;
                proven += usize::from(change.example.is_some());
            }
            if let Some(example) = &change.example {
                assert!(
                    was.is_valid(example) && !now.is_valid(example),
                    "{example}: {case}"
                );
            }
        }
        let is_unranked = diff.changes.iter().any(|c| c.kind == Kind::Unclassified);
        let is_safe = !diff.fails() && !is_unranked;
        unranked += usize::from(is_unranked);
        safe += usize::from(is_safe);

        // Giving a schema to a name that had none is the one narrowing that counts as compatible.
        let added = diff
            .changes
            .iter()
            .filter(|c| c.kind == Kind::ParameterAdded);
        let added: Vec<_> = added.filter_map(|c| c.field.rsplit('.').next()).collect();
        let is_unchanged = diff.changes.iter().all(|c| c.kind == Kind::SchemaRewritten);
        for value in values {
            let (before, after) = (was.is_valid(&value), now.is_valid(&value));
            let is_exempt = added.iter().any(|name| holds_name(&value, name));
            assert!(
                !(is_safe && before && !after) || is_exempt,
                "lost {value}: {case}"
            );
            assert!(
                !is_unchanged || before == after,
                "silent about {value}: {case}"
            );
        }
    }
    let counts = format!("{proven} of {narrowings} proven, {unranked} unranked, {safe} safe");
    println!("{counts}");
    assert!(
        safe * 3 > seeds as usize && narrowings * 6 > seeds as usize,
        "{counts}"
    );
    assert!(
        proven * 100 >= narrowings * 98 && unranked * 50 <= seeds as usize,
        "{counts}"
    );
}
