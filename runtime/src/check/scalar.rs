//! Numbers, strings and booleans: what fits, and what was meant by what does not.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use crate::json;
use crate::schema::{Count, End, Kind, Numeric, Shape, Text};

/// Past this, a float may already be a rounded form of the integer that was sent.
const EXACT_INTEGERS: u128 = 1 << 53;

/// A change of type that loses nothing.
#[derive(Clone, Copy)]
pub enum Slip {
    Integer,
    Number,
    Boolean,
    String,
}

impl Slip {
    /// The slip that would give a value the type of `kind`.
    pub fn towards(kind: &Kind) -> Option<Self> {
        match kind {
            Kind::Number(numeric) if numeric.integer => Some(Self::Integer),
            Kind::Number(_) => Some(Self::Number),
            Kind::Boolean => Some(Self::Boolean),
            Kind::String(_) => Some(Self::String),
            _ => None,
        }
    }

    pub fn mend(self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Self::Integer, Value::Number(number)) => integer(number),
            (Self::Integer, Value::String(text)) => integer(&number(text)?),
            (Self::Number, Value::String(text)) => {
                let exact =
                    |number: &Number| number.as_i128().is_none_or(|n| n as f64 as i128 == n);
                number(text).filter(exact).map(Value::Number)
            }
            (Self::Boolean, Value::String(text)) => text.parse().ok().map(Value::Bool),
            (Self::String, Value::Number(number)) => Some(number.as_i128()?.to_string().into()),
            _ => None,
        }
    }
}

fn integer(number: &Number) -> Option<Value> {
    let exact = |whole: &i128| !number.is_f64() || whole.unsigned_abs() < EXACT_INTEGERS;
    Number::from_i128(json::whole(number).filter(exact)?).map(Value::Number)
}

/// The number that `text` spells, unless reading it would round it.
fn number(text: &str) -> Option<Number> {
    let number: Number = text.parse().ok()?;
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
        mantissa
            .replace(['-', '.'], "")
            .trim_matches('0')
            .to_owned()
    };
    (!number.is_f64() || digits(text) == digits(&number.to_string())).then_some(number)
}

/// Whether `value` is a scalar of `shape` exactly as it stands.
pub fn fits(shape: &Shape, value: &Value) -> bool {
    match (&shape.kind, value) {
        (Kind::Null, Value::Null) | (Kind::Boolean, Value::Bool(_)) => true,
        (Kind::Number(numeric), Value::Number(number)) => {
            !(numeric.integer && number.is_f64()) && in_range(numeric, number)
        }
        (Kind::String(rules), Value::String(text)) => well_formed(rules, text),
        _ => false,
    }
}

/// Whether `serde` would read `value` although it does not [fit](fits).
pub fn is_only_out_of_bounds(shape: &Shape, value: &Value) -> bool {
    match (&shape.kind, value) {
        (Kind::Number(numeric), Value::Number(number)) => {
            !(numeric.integer && number.is_f64()) && in_capacity(numeric, number)
        }
        // A format usually stands for a type that parses itself.
        (Kind::String(rules), Value::String(_)) => rules.format.is_none(),
        _ => false,
    }
}

pub fn is_allowed(shape: &Shape, value: &Value) -> bool {
    let among = |allowed: &Vec<Value>| allowed.iter().any(|allowed| json::equal(allowed, value));
    shape.allowed.as_ref().is_none_or(among)
}

pub fn in_range(numeric: &Numeric, number: &Number) -> bool {
    numeric.min.iter().all(|min| min.admits(End::Min, number))
        && numeric.max.iter().all(|max| max.admits(End::Max, number))
        && in_capacity(numeric, number)
        && numeric.multiple_of.iter().all(|step| divides(step, number))
}

pub fn in_capacity(numeric: &Numeric, number: &Number) -> bool {
    numeric.capacity.iter().all(|(min, max)| {
        json::compare(number, min) != Ordering::Less
            && json::compare(number, max) != Ordering::Greater
    })
}

fn divides(step: &Number, number: &Number) -> bool {
    if let (Some(step), Some(number)) = (json::whole(step), json::whole(number)) {
        return number.checked_rem(step) == Some(0);
    }
    // Neither 0.3 nor 0.1 is exact in binary, and their quotient is a hair short of 3.
    let quotient = number
        .as_f64()
        .zip(step.as_f64())
        .map(|(number, step)| number / step);
    quotient.is_some_and(|q| (q - q.round()).abs() <= q.abs() * 2.0 * f64::EPSILON)
}

fn well_formed(rules: &Text, text: &str) -> bool {
    (rules.length == Count::default() || rules.length.admits(text.chars().count() as u64))
        && rules.format.is_none_or(|format| format.admits(text))
        && rules
            .patterns
            .iter()
            .all(|pattern| pattern.regex.is_match(text))
}
