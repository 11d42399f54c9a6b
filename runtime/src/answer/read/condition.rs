//! `where` and `find`: the tests that an item must pass.

use std::cmp::Ordering;

use super::field::Field;
use super::order::Number;
use super::refusal;
use crate::answer::document::{Kind, Node};
use crate::text;

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Equal,
    Unequal,
    Ranks(&'static [Ordering]),
    Contains,
}

/// Each comes before any that it starts with.
const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("!=", Operator::Unequal),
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
    number: Option<Number>,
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
        let unquoted = unquote(written.trim()).unwrap_or_else(|| written.to_owned());
        let condition = Self {
            field,
            operator,
            number: Number::parse(unquoted.trim()),
            needle: Needle::new(&unquoted),
            text: unquoted,
            written: written.to_owned(),
        };
        match condition.misfit(list) {
            Some(value) => Err(format!(
                "The condition {} compares values of different types. That member holds values \
                 such as {}.",
                text::quote(text),
                text::quote(value.raw()),
            )),
            None => Ok(condition),
        }
    }

    /// One of the field's values, if they are all of types that could never pass.
    fn misfit<'a>(&self, list: Node<'a>) -> Option<Node<'a>> {
        let is_equality = matches!(self.operator, Operator::Equal | Operator::Unequal);
        let literal = self.text.trim();
        if self.operator == Operator::Contains || is_equality && literal == "null" {
            return None;
        }
        let fits = |value: Node<'_>| match (value.kind(), value.raw()) {
            (Kind::String, _) => true,
            (Kind::Scalar, "true" | "false") => is_equality && matches!(literal, "true" | "false"),
            (Kind::Scalar, _) => self.number.is_some(),
            _ => is_equality && literal.starts_with(['[', '{']),
        };
        let values = || {
            self.field
                .values(list)
                .filter(|value| value.raw() != "null")
        };
        values().next().filter(|_| !values().any(fits))
    }

    pub fn holds(&self, item: Node<'_>) -> bool {
        let value = self.field.of(item);
        match self.operator {
            Operator::Equal => self.equals(value),
            Operator::Unequal => !self.equals(value),
            Operator::Contains => value.is_some_and(|value| self.needle.is_within(value)),
            Operator::Ranks(passing) => {
                let rank = value.and_then(|value| self.rank(value));
                rank.is_some_and(|rank| passing.contains(&rank))
            }
        }
    }

    /// A member that is missing counts as `null`.
    fn equals(&self, value: Option<Node<'_>>) -> bool {
        match value {
            Some(value) if value.kind() == Kind::String => {
                let text = value.decoded();
                text == self.text || text == self.written
            }
            Some(value) if self.rank(value) == Some(Ordering::Equal) => true,
            _ => value.map_or("null", Node::raw) == self.text.trim(),
        }
    }

    fn rank(&self, value: Node<'_>) -> Option<Ordering> {
        match value.kind() {
            Kind::String => {
                let text = value.decoded();
                let as_numbers = self
                    .number
                    .and_then(|own| Some(Number::parse(&text)?.cmp(&own)));
                Some(as_numbers.unwrap_or_else(|| (*text).cmp(&self.text)))
            }
            Kind::Scalar => Some(Number::parse(value.raw())?.cmp(&self.number?)),
            _ => None,
        }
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

/// Text to look for in any letter case.
pub struct Needle(String);

impl Needle {
    pub fn new(text: &str) -> Self {
        Self(fold_case(text))
    }

    pub fn is_in(&self, text: &str) -> bool {
        fold_case(text).contains(&self.0)
    }

    /// Whether a string or a scalar anywhere in `value` has it. Keys do not count, since every item
    /// has the same ones.
    pub fn is_within(&self, value: Node<'_>) -> bool {
        value.leaves().any(|leaf| self.is_in(&leaf.decoded()))
    }
}

fn fold_case(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        // By way of upper case, so that `ß` meets `SS` and a final sigma any other.
        false => (text.chars().flat_map(char::to_uppercase))
            .flat_map(char::to_lowercase)
            .collect(),
    }
}
