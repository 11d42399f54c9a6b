//! `where`: the tests that an item must pass.

use std::cmp::Ordering;

use super::field::Field;
use super::needle::Needle;
use super::order::{self, Number};
use super::{foreign, refusal};
use crate::answer::document::{Kind, Node};
use crate::text;

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Equal,
    Unequal,
    Ranks(&'static [Ordering]),
    Contains,
    Lacks,
}

/// Each comes before any that it starts with.
const OPERATORS: [(&str, Operator); 10] = [
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<>", Operator::Unequal),
    ("!~", Operator::Lacks),
    ("<=", Operator::Ranks(&[Ordering::Less, Ordering::Equal])),
    ("<", Operator::Ranks(&[Ordering::Less])),
    (">=", Operator::Ranks(&[Ordering::Greater, Ordering::Equal])),
    (">", Operator::Ranks(&[Ordering::Greater])),
    ("~", Operator::Contains),
];

/// How many operator signs of one condition are tried as the end of its field.
const MOST_READINGS: usize = 6;

pub struct Condition {
    field: Field,
    operator: Operator,
    /// What to compare with, without its quotes.
    text: String,
    /// With its quotes, if it has them.
    written: String,
    is_quoted: bool,
    number: Option<Number>,
    /// Whether strings are ranked by code point, where they are not both numbers.
    ranks_text: bool,
    needle: Needle,
}

impl Condition {
    pub fn parse(text: &str, list: Node<'_>) -> Result<Self, String> {
        let readings = readings(text);
        let Some(&(first, ..)) = readings.first() else {
            return Err(format!(
                "The condition {} has no operator. Write a member, one of = != < <= > >= ~, and a \
                 value, such as `priority>=3`. {}",
                text::quote(text),
                refusal::known_fields(list),
            ));
        };
        // A key can hold an operator's sign, as `a~1b` does, so the longest field that exists wins.
        let mut found = readings
            .iter()
            .rev()
            .filter_map(|&(name, operator, value)| {
                let field = Field::find(name, list).map(|field| (field, value));
                let spaced = || Field::find(name.trim(), list).map(|field| (field, value.trim()));
                Some((field.or_else(spaced)?, operator))
            });
        let Some(((field, written), operator)) = found.next() else {
            return Err(refusal::no_such_field(first.trim(), list));
        };
        let unquoted = unquote(written.trim());
        let is_quoted = unquoted.is_some();
        let unquoted = unquoted.unwrap_or_else(|| written.to_owned());
        let number = Number::parse(unquoted.trim());
        let ranks_text = matches!(operator, Operator::Ranks(_))
            && match (number.is_some(), is_quoted) {
                (true, false) => false,
                (false, true) => true,
                _ => !order::is_numeric(&field, list),
            };
        let condition = Self {
            field,
            operator,
            is_quoted,
            number,
            ranks_text,
            needle: Needle::new(&unquoted),
            text: unquoted,
            written: written.to_owned(),
        };
        if let Some(advice) = condition.misreading(list) {
            return Err(format!(
                "The condition {} has the value {}, which no item has. {advice} If that value is \
                 meant, put it in double quotes.",
                text::quote(text),
                text::quote(written),
            ));
        }
        match condition.misfit(list) {
            Some(value) => Err(format!(
                "The condition {} compares values of different types. That member holds values \
                 such as {}.{}",
                text::quote(text),
                text::quote(value.raw()),
                match value.kind() {
                    Kind::String => " To compare as text, put the value in double quotes.",
                    _ => "",
                },
            )),
            None => Ok(condition),
        }
    }

    /// What to write instead, if the value looks like syntax and no item has it as it stands.
    fn misreading(&self, list: Node<'_>) -> Option<&'static str> {
        let advice = foreign::advice(&self.text).filter(|_| !self.is_quoted)?;
        let is_literal = |value: Node<'_>| match self.operator {
            Operator::Contains | Operator::Lacks => self.needle.is_within(value),
            _ => or_an_item(value, |value| self.equals(value)),
        };
        let found = self.field.first_in(list, is_literal);
        found.is_none().then_some(advice)
    }

    /// One of the field's values, if they are all of types that could never pass.
    fn misfit<'a>(&self, list: Node<'a>) -> Option<Node<'a>> {
        let literal = self.text.trim();
        let fits = |value: Node<'_>| match (self.operator, value.kind(), value.raw()) {
            (Operator::Contains | Operator::Lacks, ..) => true,
            (Operator::Ranks(_), ..) => self.rank(value).is_some(),
            _ if literal == "null" => true,
            (.., "null") => false,
            (.., "true" | "false") => matches!(literal, "true" | "false"),
            (_, Kind::String, _) => true,
            (_, Kind::Scalar, _) => self.number.is_some(),
            _ => literal.starts_with(['[', '{']),
        };
        let fitting = self.field.first_in(list, |value| or_an_item(value, fits));
        let is_telling = |value: Node<'_>| !matches!(value.raw(), "null" | "[]");
        match fitting {
            Some(_) => None,
            None => self.field.first_in(list, is_telling),
        }
    }

    pub fn holds(&self, item: Node<'_>) -> bool {
        let any = |test: &dyn Fn(Node<'_>) -> bool| {
            let found = self.field.first(item, |value| or_an_item(value, test));
            found.is_some()
        };
        // A member that is missing counts as `null`.
        let is_equal = || {
            any(&|value| self.equals(value))
                || self.text.trim() == "null" && self.field.of(item).is_none()
        };
        let contains = || any(&|value| self.needle.is_within(value));
        match self.operator {
            Operator::Equal => is_equal(),
            Operator::Unequal => !is_equal(),
            Operator::Contains => contains(),
            Operator::Lacks => !contains(),
            Operator::Ranks(passing) => {
                any(&|value| self.rank(value).is_some_and(|rank| passing.contains(&rank)))
            }
        }
    }

    fn equals(&self, value: Node<'_>) -> bool {
        if value.kind() != Kind::String {
            return self.rank(value) == Some(Ordering::Equal) || value.raw() == self.text.trim();
        }
        let text = value.decoded();
        // By their digits, since a string may have more of them than a number can hold.
        let is_same_number = || unpadded(&text) == unpadded(self.text.trim());
        text == self.text
            || text == self.written
            || !self.is_quoted && self.number.is_some() && is_same_number()
    }

    fn rank(&self, value: Node<'_>) -> Option<Ordering> {
        let as_numbers = || {
            self.number
                .and_then(|own| Some(Number::of(value)?.cmp(&own)))
        };
        match value.kind() {
            Kind::String if self.ranks_text => {
                as_numbers().or_else(|| Some((*value.decoded()).cmp(&self.text)))
            }
            _ => as_numbers(),
        }
    }
}

/// Whether `value` passes, or is a list with an item that does.
fn or_an_item(value: Node<'_>, passes: impl Fn(Node<'_>) -> bool) -> bool {
    passes(value) || value.kind() == Kind::Array && value.entries(0).any(|item| passes(item.value))
}

/// A decimal number without the zeros that end its fraction.
fn unpadded(number: &str) -> &str {
    match number.split_once('.') {
        Some((_, fraction)) if fraction.bytes().all(|byte| byte.is_ascii_digit()) => {
            number.trim_end_matches('0').trim_end_matches('.')
        }
        _ => number,
    }
}

/// The ways to read `text` as a field, an operator and a value, from the shortest field on.
fn readings(text: &str) -> Vec<(&str, Operator, &str)> {
    let (mut readings, mut taken) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['=', '!', '<', '>', '~']) {
        let mut signs = OPERATORS.iter();
        if let Some((sign, operator)) = signs.find(|(sign, _)| text[at..].starts_with(sign))
            && at >= taken
            && readings.len() < MOST_READINGS
        {
            taken = at + sign.len();
            readings.push((&text[..at], *operator, &text[taken..]));
        }
    }
    readings
}

fn unquote(text: &str) -> Option<String> {
    let single = || Some(text.strip_prefix('\'')?.strip_suffix('\'')?.to_owned());
    serde_json::from_str(text).ok().or_else(single)
}
