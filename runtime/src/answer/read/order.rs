//! `sort`, and the order of numbers that `where` shares with it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;

use super::field::Field;
use crate::answer::document::{Entry, Kind, Node};

/// How many different values of a field decide whether it holds numbers.
const SAMPLED: usize = 256;

pub struct Order {
    field: Field,
    descends: bool,
    is_numeric: bool,
}

type Keyed<'a> = (Option<Key<'a>>, Entry<'a>);

/// Values of different types sort in the order of these variants.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Bool(bool),
    Number(Number),
    String(Cow<'a, str>),
    Other,
}

impl Order {
    pub fn parse(text: &str, list: Node<'_>) -> Result<Self, String> {
        let field = Field::new(text.strip_prefix(['-', '+']).unwrap_or(text), list)?;
        Ok(Self {
            is_numeric: is_numeric(&field, list),
            descends: text.starts_with('-'),
            field,
        })
    }

    /// The first `count` of `entries` in this order. No more than about twice as many are held.
    pub fn first<'a, E: Iterator<Item = Entry<'a>>>(
        &self,
        count: usize,
        entries: E,
    ) -> impl Iterator<Item = Entry<'a>> + use<'a, E> {
        let mut best = Vec::new();
        for entry in entries {
            best.push((self.key(entry), entry));
            if best.len() > 2 * count + 1024 {
                best.select_nth_unstable_by(count, |a, b| self.compare(a, b));
                best.truncate(count);
            }
        }
        best.sort_unstable_by(|a, b| self.compare(a, b));
        best.into_iter().take(count).map(|(_, entry)| entry)
    }

    fn key<'a>(&self, entry: Entry<'a>) -> Option<Key<'a>> {
        let value = self.field.of(entry.value)?;
        match self.is_numeric {
            true => Number::of(value).map(Key::Number),
            false => Key::of(value),
        }
    }

    /// Equal items keep their order. Those with no value come last, in either direction.
    fn compare(&self, (a, first): &Keyed<'_>, (b, second): &Keyed<'_>) -> Ordering {
        let by_value = if self.descends { b.cmp(a) } else { a.cmp(b) };
        let by_presence = a.is_none().cmp(&b.is_none());
        by_presence
            .then(by_value)
            .then(first.ordinal.cmp(&second.ordinal))
    }
}

/// Whether at least half of the different values of `field` are numbers or spell them, as the ids
/// and prices of many APIs do. The rest then stand for none, as `n/a` does, however often they come.
pub fn is_numeric(field: &Field, list: Node<'_>) -> bool {
    let mut seen = HashSet::new();
    let values = list.entries(0).filter_map(|item| field.of(item.value));
    let different =
        values.filter(|value| !matches!(value.raw(), "null" | r#""""#) && seen.insert(value.raw()));
    let (numbers, others): (Vec<_>, Vec<_>) =
        (different.take(SAMPLED)).partition(|&value| Number::of(value).is_some());
    !numbers.is_empty() && numbers.len() >= others.len()
}

impl<'a> Key<'a> {
    fn of(value: Node<'a>) -> Option<Self> {
        match (value.kind(), value.raw()) {
            (Kind::String, _) => {
                Some(Number::of(value).map_or_else(|| Self::String(value.decoded()), Self::Number))
            }
            (Kind::Scalar, raw @ ("true" | "false")) => Some(Self::Bool(raw == "true")),
            (Kind::Scalar, raw) => Number::parse(raw).map(Self::Number),
            _ => Some(Self::Other),
        }
    }
}

/// A number that compares exactly if it is whole, where `f64` would take two large ids for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    nearest: f64,
    remainder: i128,
}

impl Number {
    /// The number that `value` is, or that it spells.
    pub fn of(value: Node<'_>) -> Option<Self> {
        Self::parse(value.decoded().trim())
    }

    pub fn parse(text: &str) -> Option<Self> {
        // Rust also reads `inf` and `NaN`, which are words here.
        let has_digits = text.contains(|char: char| char.is_ascii_digit());
        let nearest = text.parse::<f64>().ok().filter(|_| has_digits)?;
        let whole = text.parse::<i128>();
        Some(Self {
            // Adding zero turns -0 into 0.
            nearest: nearest + 0.0,
            remainder: whole.map_or(0, |whole| whole - nearest as i128),
        })
    }
}

impl Eq for Number {}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let nearest = self.nearest.total_cmp(&other.nearest);
        nearest.then(self.remainder.cmp(&other.remainder))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
