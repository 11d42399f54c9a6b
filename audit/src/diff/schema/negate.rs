//! Turns "must not match" and "if" into plain choices that a value can be built from.
//!
//! The choices are hints. Whatever is built from them is put to the validator, so one that is
//! too loose costs a try and never gives a wrong example.

use serde_json::{Map, Value, json};

use super::context::Context;
use super::family::Family;
use super::normal::{list, members, strings};

/// Asks for a string that this pattern does not match.
pub const UNLIKE: &str = "x-unlike";
/// Asks for a number that is not a multiple of this one.
pub const OFF_STEP: &str = "x-off-step";
/// Asks for an array whose first item comes twice.
pub const REPEAT: &str = "x-repeat";
/// Asks for a member, undeclared if possible, whose `name` and `value` match these schemas.
pub const EXTRA: &str = "x-extra";

/// An object whose member `name` matches `schema`.
pub fn with_member(name: &str, schema: Value) -> Value {
    json!({"type": ["object"], "required": [name], "properties": {name: schema}})
}

/// An object with an undeclared member.
pub fn with_extra(name: Value, value: Value) -> Value {
    json!({"type": ["object"], EXTRA: {"name": name, "value": value}})
}

/// An array whose item at `index` matches `schema`.
pub fn with_item(index: usize, schema: Value) -> Value {
    let mut items = vec![json!({}); index];
    items.push(schema);
    json!({"type": ["array"], "minItems": index + 1, "prefixItems": items})
}

/// The names that `additionalProperties` in `schema` applies to.
pub fn other_names(schema: &Value) -> Value {
    let names: Vec<_> = members(&schema["properties"])
        .map(|(name, _)| name)
        .collect();
    let mut taken = vec![json!({"enum": names})];
    let patterns = members(&schema["patternProperties"]);
    taken.extend(patterns.map(|(pattern, _)| json!({"pattern": pattern})));
    json!({"not": {"anyOf": taken}})
}

fn not(schema: &Value) -> Value {
    json!({"not": schema})
}

fn without(name: &str) -> Value {
    json!({"properties": {name: false}})
}

/// The choices that `schema` leaves, other than among the branches of its unions.
pub fn forks(context: &Context, schema: &Value) -> Vec<Vec<Value>> {
    let mut forks = Vec::new();
    if let Some(rejected) = schema.get("not") {
        forks.push(violations(context, rejected));
    }
    if let Some(test) = schema.get("if") {
        let outcome = |key| schema.get(key).cloned().unwrap_or(json!({}));
        forks.push(vec![
            json!({"allOf": [test, outcome("then")]}),
            json!({"allOf": [not(test), outcome("else")]}),
        ]);
    }
    for (name, needs) in dependencies(schema) {
        forks.push(vec![without(name), needs]);
    }
    if let branches @ 2..=8 = list(&schema["oneOf"]).len() {
        // When the plain value of a branch matches another too, steer away from the others.
        let all = list(&schema["oneOf"]);
        let alone = |at: usize| not(&json!({"anyOf": ([&all[..at], &all[at + 1..]].concat())}));
        forks.push(
            [json!({})]
                .into_iter()
                .chain((0..branches).map(alone))
                .collect(),
        );
    }
    context.spend(forks.iter().map(Vec::len).sum::<usize>() * 4);
    forks
}

fn dependencies(schema: &Value) -> impl Iterator<Item = (&str, Value)> {
    let names = members(&schema["dependentRequired"]);
    let schemas = members(&schema["dependentSchemas"]);
    let names = names.map(|(name, needs)| (name, json!({"required": needs})));
    names.chain(schemas.map(|(name, needs)| (name, needs.clone())))
}

/// The ways in which a value can fail `schema`.
fn violations(context: &Context, schema: &Value) -> Vec<Value> {
    if *schema == false {
        return vec![json!({})];
    }
    let mut ways = Vec::new();
    let mut rules: Vec<_> = members(schema).collect();
    // Leaving a member out makes a smaller example than spoiling one.
    rules.sort_by_key(|(keyword, _)| *keyword != "required");
    for (keyword, rule) in rules {
        let count = rule.as_u64().unwrap_or(0);
        let typed = |name: &str, key: &str, value: Value| json!({"type": [name], key: value});
        match keyword {
            "$ref" => ways.extend(context.target(schema).map(not)),
            "type" => {
                let others = Family::ALL.into_iter();
                let others = others.filter(|family| !family.is_allowed_by(&json!({"type": rule})));
                ways.extend(others.map(|family| family.schema().clone()));
                if strings(rule).any(|name| name == "integer") {
                    ways.push(typed("number", OFF_STEP, 1.into()));
                }
            }
            "enum" => ways.push(json!({})),
            "minimum" => ways.push(typed("number", "exclusiveMaximum", rule.clone())),
            "maximum" => ways.push(typed("number", "exclusiveMinimum", rule.clone())),
            "exclusiveMinimum" => ways.push(typed("number", "maximum", rule.clone())),
            "exclusiveMaximum" => ways.push(typed("number", "minimum", rule.clone())),
            "multipleOf" => ways.push(typed("number", OFF_STEP, rule.clone())),
            "pattern" => ways.push(typed("string", UNLIKE, rule.clone())),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" => {
                let (end, counted) = keyword.split_at(3);
                let family = match counted {
                    "Length" => "string",
                    "Items" => "array",
                    _ => "object",
                };
                let (end, count) = match end {
                    "min" => ("max", count.checked_sub(1)),
                    _ => ("min", count.checked_add(1)),
                };
                ways.extend(count.map(|n| typed(family, &format!("{end}{counted}"), n.into())));
            }
            "uniqueItems" if *rule == true => {
                ways.push(json!({"type": ["array"], "minItems": 2, REPEAT: true}));
            }
            "items" => {
                // Two places, since one item may be unable to fail two branches of a union.
                let first = list(&schema["prefixItems"]).len();
                ways.extend([first, first + 1].map(|index| with_item(index, not(rule))));
            }
            "prefixItems" => {
                let items = list(rule).iter().enumerate();
                ways.extend(items.map(|(index, item)| with_item(index, not(item))));
            }
            "unevaluatedItems" => ways.extend((0..4).map(|index| with_item(index, not(rule)))),
            "contains" => {
                ways.push(typed("array", "items", not(rule)));
                ways.push(typed("array", "contains", rule.clone()));
                if let Some(most) = schema["maxContains"].as_u64() {
                    let more = most.saturating_add(1);
                    ways.push(json!({"type": ["array"], "contains": rule, "minContains": more}));
                }
            }
            "required" => ways.extend(strings(rule).map(|name| {
                typed(
                    "object",
                    "properties",
                    Map::from_iter([(name.into(), false.into())]).into(),
                )
            })),
            "properties" => {
                ways.extend(members(rule).map(|(name, member)| with_member(name, not(member))));
            }
            "patternProperties" => ways.extend(
                members(rule).map(|(name, value)| with_extra(json!({"pattern": name}), not(value))),
            ),
            "additionalProperties" | "unevaluatedProperties" => {
                ways.push(with_extra(other_names(schema), not(rule)));
            }
            "propertyNames" => ways.push(with_extra(not(rule), json!({}))),
            "allOf" => ways.extend(list(rule).iter().map(not)),
            "anyOf" | "oneOf" => {
                let branches = list(rule);
                // The ways to fail every branch multiply, and a plain value often fails them all.
                ways.push(json!({}));
                ways.push(json!({"allOf": branches.iter().map(not).collect::<Value>()}));
                for (at, branch) in branches.iter().enumerate().skip(1).take(16) {
                    if keyword == "oneOf" {
                        ways.push(json!({"allOf": [branch], "anyOf": branches[..at]}));
                    }
                }
            }
            "not" => ways.push(rule.clone()),
            "if" => {
                let failing =
                    |test: Value, key| Some(json!({"allOf": [test, not(schema.get(key)?)]}));
                ways.extend(failing(rule.clone(), "then"));
                ways.extend(failing(not(rule), "else"));
            }
            _ => {}
        }
    }
    let unmet = |(name, needs)| json!({"type": ["object"], "required": [name], "not": needs});
    ways.extend(dependencies(schema).map(unmet));
    ways
}
