//! Values made from a schema at random, and the means to judge what became of them.

use fastrand::Rng;
use jsonschema::{Draft, Validator};
use serde_json::{Value, json};

const STRINGS: &[&str] = &[
    "",
    "a",
    "abc",
    "é",
    "5",
    "-1",
    "5.5",
    "true",
    "null",
    "[1]",
    "{}",
    "A",
    "B",
    "Unit",
    "a@example.com",
    "2024-02-29",
    "2023-02-29",
    "2024-02-29T10:00:00Z",
    "2024-02-29T10:00:00",
    "2024-02-29T25:00:00Z",
    "123e4567-e89b-12d3-a456-426614174000",
    "123e4567e89b12d3a456426614174000",
    "192.0.2.1",
];

fn any(rng: &mut Rng) -> Value {
    match rng.u8(..4) {
        0 => json!(rng.choice(STRINGS)),
        1 => json!(rng.choice([-1, 0, 1, 2, 5, 300])),
        _ => rng
            .choice([
                json!(null),
                json!(true),
                json!(5.0),
                json!(1.5),
                json!([]),
                json!([5]),
                json!({}),
                json!({ "a": 1 }),
            ])
            .unwrap(),
    }
}

/// A value that mostly follows `schema`. Where that is cut short, it follows `whole` again.
pub fn near(rng: &mut Rng, schema: &Value, whole: &Value, depth: usize) -> Value {
    let pick = |rng: &mut Rng, key| rng.choice(schema[key].as_array()?).cloned();
    let mut value = match schema["type"].as_str() {
        _ if depth > 6 || rng.u8(..12) == 0 => return any(rng),
        _ if schema.get("enum").is_some() => pick(rng, "enum").unwrap(),
        Some("object")
            if *schema == json!({ "type": "object", "properties": {} }) && schema != whole =>
        {
            near(rng, whole, whole, depth + 1)
        }
        Some("object") => {
            let mut members =
                pick(rng, "anyOf").map_or(json!({}), |variant| near(rng, &variant, whole, depth));
            let Some(object) = members.as_object_mut() else {
                return members;
            };
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if schema["required"]
                    .as_array()
                    .is_some_and(|all| all.contains(&json!(name)))
                    && rng.u8(..20) > 0
                    || rng.bool()
                {
                    object.insert(name.clone(), near(rng, property, whole, depth + 1));
                }
            }
            if rng.u8(..if schema.get("additionalProperties").is_some() {
                2
            } else {
                20
            }) == 0
            {
                object.insert(
                    "extra".into(),
                    near(rng, &schema["additionalProperties"], whole, depth + 1),
                );
            }
            members
        }
        _ if schema.get("anyOf").is_some() => {
            let variant = pick(rng, "anyOf").unwrap();
            near(rng, &variant, whole, depth)
        }
        Some("array") => {
            let count = schema["minItems"]
                .as_u64()
                .filter(|_| rng.u8(..8) > 0)
                .map_or(rng.usize(..4), |n| n as usize);
            let item = |at| schema["prefixItems"].get(at).unwrap_or(&schema["items"]);
            (0..count)
                .map(|at| near(rng, item(at), whole, depth + 1))
                .collect()
        }
        Some("integer" | "number") => json!(rng.choice([0, 1, 2, 5, 5, 9])),
        Some("string") if schema.get("maxLength").is_some() => json!("a"),
        Some("string") => json!(rng.choice(STRINGS)),
        Some("boolean") => json!(rng.bool()),
        Some("null") => json!(null),
        _ => any(rng),
    };
    if rng.u8(..15) == 0 && !value.is_string() {
        value = value.to_string().into();
    }
    value
}

/// Whether `got` holds all that was `sent`: unchanged or, with `slips`, as the listed slips allow.
pub fn carries(sent: &Value, got: &Value, slips: bool) -> bool {
    match (sent, got) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        // A set comes back sorted.
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().all(|a| b.iter().any(|b| carries(a, b, slips)))
        }
        (Value::Object(a), Value::Object(b)) => a.iter().all(|(key, a)| {
            slips && a.is_null() || b.get(key).is_some_and(|b| carries(a, b, slips))
        }),
        _ if sent == got => true,
        (Value::Number(a), Value::String(b)) => slips && !a.is_f64() && a.to_string() == *b,
        (Value::String(text), _) if slips => {
            serde_json::from_str(text).is_ok_and(|parsed: Value| {
                !parsed.is_null() && !parsed.is_string() && carries(&parsed, got, slips)
            })
        }
        _ => false,
    }
}

pub fn validator(schema: &Value, draft: Draft) -> Validator {
    jsonschema::options()
        .with_draft(draft)
        .should_validate_formats(true)
        .build(schema)
        .unwrap()
}
