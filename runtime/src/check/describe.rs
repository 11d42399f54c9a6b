//! Says in words what a shape expects.

use serde_json::{Number, Value};

use super::scalar;
use crate::schema::{Bound, Count, Definitions, End, Float, Kind, Numeric, Record, Shape};
use crate::{json, text};

/// What to send in place of `got`.
pub fn expected(definitions: &Definitions, shape: &Shape, got: Option<&Value>) -> String {
    let shape = definitions.resolve(shape);
    if let Some(allowed) = &shape.allowed {
        return one_of(allowed.iter().map(|value| json::excerpt(value, 64)));
    }
    match &shape.kind {
        Kind::Any | Kind::Recursion(_) => "any value".into(),
        Kind::Never => "no value".into(),
        Kind::Null => "null".into(),
        Kind::Boolean => "true or false".into(),
        Kind::Number(numeric) => number(numeric, got),
        Kind::String(text) => {
            let mut words = format!("a string{}", count(text.length, "character"));
            if let Some(format) = text.format {
                words += &format!(
                    " in {} format, like \"{}\"",
                    format.name(),
                    format.example()
                );
            }
            for pattern in &text.patterns {
                words += &format!(
                    " that matches {}",
                    text::shorten(pattern.source.as_str(), 120)
                );
            }
            if let Some(bounds) = &text.decimal {
                words += &format!(" and spells {}", number(bounds, None));
            }
            words
        }
        Kind::Array(list) => format!("an array{}", count(list.count, "item")),
        Kind::Object(record) if record.fields.is_empty() => {
            format!("an object{}", count(record.count, "key"))
        }
        Kind::Object(record) => format!(
            "an object{} with {}",
            count(record.count, "key"),
            names(record)
        ),
        Kind::Union(union) => match &union.tag {
            Some((tag, values)) => format!("an object whose `{tag}` is {}", tags(values)),
            None => {
                let variants = union
                    .variants
                    .iter()
                    .map(|variant| expected(definitions, variant, got));
                text::shorten(&variants.collect::<Vec<_>>().join(", or "), 600)
            }
        },
    }
}

pub fn tags(values: &[String]) -> String {
    one_of(values.iter().map(|value| json::excerpt(value, 64)))
}

/// The keys that an object takes.
pub fn names(record: &Record) -> String {
    let fields = record.fields.iter().map(|field| text::quote(&field.name));
    let patterns = record
        .patterns
        .iter()
        .map(|(pattern, _)| format!("keys that match {}", pattern.source));
    text::list(fields.chain(patterns))
}

fn one_of(values: impl ExactSizeIterator<Item = String>) -> String {
    let start = if values.len() > 1 { "one of " } else { "" };
    format!("{start}{}", text::list(values))
}

fn count(Count { min, max }: Count, noun: &str) -> String {
    let plural = if max.unwrap_or(min) == 1 { "" } else { "s" };
    match (min, max) {
        (0, None) => String::new(),
        (_, None) => format!(" of at least {min} {noun}{plural}"),
        (0, Some(max)) => format!(" of at most {max} {noun}{plural}"),
        (_, Some(max)) if min == max => format!(" of {max} {noun}{plural}"),
        (_, Some(max)) => format!(" of {min} to {max} {noun}{plural}"),
    }
}

fn number(numeric: &Numeric, sent: Option<&Value>) -> String {
    let mut numeric = numeric.clone();
    // The type's own range is worth stating only to a caller who has passed it.
    let got = sent.and_then(|got| {
        got.as_number()
            .cloned()
            .or_else(|| got.as_str()?.parse().ok())
    });
    let is_rounded = |got: &Number| {
        let sent_as_text = matches!(sent, Some(Value::String(_)));
        scalar::in_range(&numeric, got) && (sent_as_text || !scalar::is_held(&numeric, got))
    };
    let bits = numeric
        .float
        .filter(|_| got.as_ref().is_some_and(is_rounded));
    let below_min = |got: &Number| numeric.min.iter().any(|min| !min.admits(End::Min, got));
    // An integer just below the least `i64` arrives as a float that equals it.
    let is_past = |got: &Number| {
        !scalar::in_capacity(&numeric, got) || got.is_f64() && got.as_f64() == Some(i64::MIN as f64)
    };
    if got.is_some_and(|got| is_past(&got) && !below_min(&got))
        && let Some((min, max)) = numeric.capacity.take()
    {
        numeric.limit(End::Min, &min, false);
        numeric.limit(End::Max, &max, false);
    }

    let mut words = String::from(if numeric.integer {
        "an integer"
    } else {
        "a number"
    });
    let end = |bound: &Bound, [inclusive, exclusive]: [&str; 2]| {
        format!(
            " {} {}",
            if bound.exclusive {
                exclusive
            } else {
                inclusive
            },
            bound.value
        )
    };
    words += &match (&numeric.min, &numeric.max) {
        (None, None) => String::new(),
        (Some(min), None) => end(min, ["of at least", "above"]),
        (None, Some(max)) => end(max, ["of at most", "below"]),
        (Some(min), Some(max)) => end(min, ["from", "above"]) + &end(max, ["to", "and below"]),
    };
    for step in &numeric.multiple_of {
        words += &format!(", a multiple of {step}");
    }
    words += match bits {
        Some(Float::Single) => " that a 32-bit float holds without rounding",
        Some(Float::Double) => " that a 64-bit float holds without rounding",
        None => "",
    };
    words
}
