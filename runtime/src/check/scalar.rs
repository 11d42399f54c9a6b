//! Numbers, strings and booleans: what fits, and what was meant by what does not.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use crate::json;
use crate::schema::{Bound, Count, Definitions, End, Float, Kind, Numeric, Shape, Text};

/// Past this, a float may already be a rounded form of the integer that was sent.
const EXACT_INTEGERS: u128 = 1 << 53;

/// A change of type that loses nothing.
#[derive(Clone, Copy)]
pub enum Slip {
    Integer,
    Number,
    /// A number for an `f32`.
    Single,
    Boolean,
    String,
}

impl Slip {
    /// The slip that would give a value the type of `kind`.
    pub fn towards(kind: &Kind) -> Option<Self> {
        match kind {
            Kind::Number(numeric) if numeric.integer => Some(Self::Integer),
            Kind::Number(numeric) if numeric.float == Some(Float::Single) => Some(Self::Single),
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
            (Self::Single, Value::String(text)) => {
                number(text).filter(survives_as_single).map(Value::Number)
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

/// `number` as an `f32` prints it.
pub fn as_single(number: &Number) -> Option<Number> {
    (number.as_f64()? as f32).to_string().parse().ok()
}

/// Whether an `f32` holds `number` exactly. Unless it is an integer, the same digits will do.
fn survives_as_single(number: &Number) -> bool {
    let wide = number.as_f64().unwrap_or_default();
    match number.as_i128() {
        Some(whole) => whole as f32 as i128 == whole,
        None => {
            f64::from(wide as f32) == wide
                || as_single(number).is_some_and(|single| single.as_f64() == Some(wide))
        }
    }
}

/// Whether a float keeps what was meant by `number`. A fraction may be rounded, as it would
/// be by any reader, but not to zero or past a bound. An integer is not rounded at all.
pub fn is_held(numeric: &Numeric, number: &Number) -> bool {
    let wide = number.as_f64().unwrap_or_default();
    match numeric.float {
        None => true,
        Some(Float::Double) => number.as_i128().is_none_or(|whole| wide as i128 == whole),
        Some(Float::Single) if wide.fract() == 0.0 && wide.abs() <= u64::MAX as f64 => {
            survives_as_single(number)
        }
        Some(Float::Single) => {
            let is_bounded = numeric.min.is_some() || numeric.max.is_some();
            wide as f32 != 0.0
                && (!is_bounded || as_single(number).is_some_and(|it| in_bounds(numeric, &it)))
        }
    }
}

/// Whether `value` is a scalar of `shape` exactly as it stands.
pub fn fits(shape: &Shape, value: &Value) -> bool {
    match (&shape.kind, value) {
        (Kind::Null, Value::Null) | (Kind::Boolean, Value::Bool(_)) => true,
        (Kind::Number(numeric), Value::Number(number)) => {
            !(numeric.integer && number.is_f64())
                && in_range(numeric, number)
                && is_held(numeric, number)
        }
        (Kind::String(rules), Value::String(text)) => well_formed(rules, text),
        _ => false,
    }
}

/// Whether `serde` would read `value` although it does not [fit](fits).
pub fn is_readable(shape: &Shape, value: &Value) -> bool {
    match (&shape.kind, value) {
        (Kind::Number(numeric), Value::Number(number)) => {
            numeric.float.is_some()
                || !(numeric.integer && number.is_f64()) && in_capacity(numeric, number)
        }
        // A `char` counts for itself.
        (Kind::String(rules), Value::String(_)) => {
            rules.length
                != Count {
                    min: 1,
                    max: Some(1),
                }
        }
        _ => false,
    }
}

pub fn is_misspelled(shape: &Shape, value: &Value) -> bool {
    match (&shape.kind, value) {
        (Kind::String(rules), Value::String(text)) => !is_spelled_right(rules, text),
        _ => false,
    }
}

/// Whether `shape` takes some values of the JSON type that `value` has.
pub fn has_type(definitions: &Definitions, shape: &Shape, value: &Value) -> bool {
    match (&definitions.resolve(shape).kind, value) {
        (Kind::Union(union), _) => {
            let mut variants = union.variants.iter();
            variants.any(|variant| has_type(definitions, variant, value))
        }
        (Kind::Any, _)
        | (Kind::Null, Value::Null)
        | (Kind::Boolean, Value::Bool(_))
        | (Kind::Number(_), Value::Number(_))
        | (Kind::String(_), Value::String(_))
        | (Kind::Array(_), Value::Array(_))
        | (Kind::Object(_), Value::Object(_)) => true,
        _ => false,
    }
}

/// Whether `shape` itself states something that `value`, which is of another type, could
/// get around if `serde` read it: a constraint, or the names of a struct's fields.
pub fn is_at_stake(shape: &Shape, value: &Value) -> bool {
    let narrows = |numeric: &Numeric| {
        let (least, most) = numeric.capacity.clone().unzip();
        let differs =
            |bound: &Option<Bound>, own| bound.as_ref().is_some_and(|it| Some(&it.value) != own);
        differs(&numeric.min, least.as_ref())
            || differs(&numeric.max, most.as_ref())
            || !numeric.multiple_of.is_empty()
    };
    shape.allowed.is_some()
        || !shape.rules.is_empty()
        || match &shape.kind {
            Kind::Number(numeric) => narrows(numeric),
            Kind::String(text) => *text != Text::default(),
            Kind::Array(list) => list.count != Count::default(),
            Kind::Object(record) => record.count != Count::default() || value.is_array(),
            Kind::Never | Kind::Recursion(_) => true,
            Kind::Any | Kind::Null | Kind::Boolean | Kind::Union(_) => false,
        }
}

pub fn is_allowed(shape: &Shape, value: &Value) -> bool {
    let among = |allowed: &Vec<Value>| allowed.iter().any(|allowed| json::equal(allowed, value));
    shape.allowed.as_ref().is_none_or(among)
}

pub fn in_range(numeric: &Numeric, number: &Number) -> bool {
    in_bounds(numeric, number)
        && in_capacity(numeric, number)
        && numeric.multiple_of.iter().all(|step| divides(step, number))
}

fn in_bounds(numeric: &Numeric, number: &Number) -> bool {
    numeric.min.iter().all(|min| min.admits(End::Min, number))
        && numeric.max.iter().all(|max| max.admits(End::Max, number))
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

pub fn well_formed(rules: &Text, text: &str) -> bool {
    (rules.length == Count::default() || rules.length.admits(text.chars().count() as u64))
        && is_spelled_right(rules, text)
        && rules
            .decimal
            .as_ref()
            .is_none_or(|bounds| is_decimal_in(bounds, text))
}

fn is_spelled_right(rules: &Text, text: &str) -> bool {
    let mut patterns = rules.patterns.iter();
    rules.format.is_none_or(|format| format.admits(text))
        && patterns.all(|pattern| pattern.regex.is_match(text))
}

/// A decimal with more digits than a float is inside only if the floats on both sides are.
fn is_decimal_in(bounds: &Numeric, text: &str) -> bool {
    let inside = |near: f64| Number::from_f64(near).is_some_and(|it| in_bounds(bounds, &it));
    match number(text) {
        Some(exact) => in_bounds(bounds, &exact),
        None => {
            (text.parse()).is_ok_and(|near: f64| inside(near.next_down()) && inside(near.next_up()))
        }
    }
}
