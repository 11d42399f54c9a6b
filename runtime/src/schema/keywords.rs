//! Reads the keywords that hold no schema of their own.

use serde_json::{Number, Value};
use toolguide_rules::keyword::{Keyword, Purpose};

use super::clauses::{Clause, Clauses};
use super::{End, Float, Numeric};
use crate::json;

/// `f32::MAX` as it is written, which is a hair above its exact value and reads back as that.
const LARGEST_F32: f64 = 3.402_823_5e38;

/// The keywords that become a [`Rule`](super::Rule), which needs no type to stand on.
const RULES: [&str; 7] = [
    "contains",
    "minContains",
    "maxContains",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
];

/// The values that every `enum` and `const` allows.
pub fn allowed(clauses: &Clauses) -> Option<Vec<Value>> {
    let lists = clauses.get("enum").filter_map(Value::as_array).cloned();
    let lists = lists.chain(clauses.get("const").map(|value| vec![value.clone()]));
    lists.reduce(|mut kept, other| {
        kept.retain(|value| other.iter().any(|other| json::equal(value, other)));
        kept
    })
}

pub fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number" || name == "integer" && json::whole(number).is_some()
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

/// The types that a value may have, or `"any"`.
pub fn types(clauses: &Clauses, allowed: Option<&[Value]>) -> Vec<&'static str> {
    let constrains = |clause: &Clause| {
        let purpose = Keyword::named(clause.key).map(|keyword| keyword.purpose);
        let is_of_one_type = matches!(purpose, Some(Purpose::OneType(_)));
        clause.key == "type" || is_of_one_type && !RULES.contains(&clause.key)
    };
    if allowed.is_none() && !clauses.list.iter().any(constrains) {
        return vec!["any"];
    }
    let mut types = vec![
        "string", "number", "integer", "boolean", "array", "object", "null",
    ];
    for named in clauses.get("type") {
        let names = |name: &str| {
            named == name
                || named
                    .as_array()
                    .is_some_and(|all| all.contains(&name.into()))
        };
        types.retain(|&name| names(name) || name == "integer" && names("number"));
    }
    if let Some(allowed) = allowed {
        types.retain(|name| allowed.iter().any(|value| has_type(value, name)));
    }
    if types.contains(&"number") {
        types.retain(|&name| name != "integer");
    }
    types
}

pub fn numeric(clauses: &Clauses, integer: bool) -> Numeric {
    let numbers = |key| clauses.get(key).filter_map(Value::as_number);
    let mut numeric = Numeric {
        integer,
        multiple_of: numbers("multipleOf").cloned().collect(),
        capacity: clauses
            .get("format")
            .find_map(|format| capacity(format.as_str()?)),
        float: clauses
            .get("format")
            .find_map(|format| match format.as_str()? {
                "float" => Some(Float::Single),
                "double" => Some(Float::Double),
                _ => None,
            }),
        ..Numeric::default()
    };
    for (key, end, exclusive) in [
        ("minimum", End::Min, false),
        ("maximum", End::Max, false),
        ("exclusiveMinimum", End::Min, true),
        ("exclusiveMaximum", End::Max, true),
    ] {
        numbers(key).for_each(|value| numeric.limit(end, value, exclusive));
    }
    numeric
}

/// The range of the Rust type that `schemars` gives this format.
fn capacity(format: &str) -> Option<(Number, Number)> {
    Some(match format {
        "int8" => (i8::MIN.into(), i8::MAX.into()),
        "uint8" => (0.into(), u8::MAX.into()),
        "int16" => (i16::MIN.into(), i16::MAX.into()),
        "uint16" => (0.into(), u16::MAX.into()),
        "int32" => (i32::MIN.into(), i32::MAX.into()),
        "uint32" => (0.into(), u32::MAX.into()),
        "int64" => (i64::MIN.into(), i64::MAX.into()),
        // `serde_json` holds no more than 64 bits.
        "int128" => (i64::MIN.into(), u64::MAX.into()),
        "uint64" | "uint128" => (0.into(), u64::MAX.into()),
        "int" => (isize::MIN.into(), isize::MAX.into()),
        "uint" => (0.into(), usize::MAX.into()),
        // `serde` would turn anything larger into infinity.
        "float" => (
            Number::from_f64(-LARGEST_F32)?,
            Number::from_f64(LARGEST_F32)?,
        ),
        _ => return None,
    })
}
