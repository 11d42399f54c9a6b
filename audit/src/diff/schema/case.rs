//! Splits a schema into cases: one for each branch of its unions and each kind of value.
//!
//! A nullable `anyOf`, a type array and a `$ref` to either all give the same cases, which is why
//! the comparison needs no rule for any one generator's style.

use serde_json::{Value, json};

use super::context::{Context, Parts};
use super::family::Family;
use super::negate;
use super::normal::{list, members, strings};
use super::same::rules;

/// The values of one family that take one way through a schema's unions.
#[derive(Clone)]
pub struct Case<'a> {
    pub family: Family,
    /// Every schema on that way, so references and `allOf` need no further following.
    pub parts: Parts<'a>,
}

impl<'a> Case<'a> {
    /// The value of `keyword` in each part that has it.
    pub fn each(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.each(keyword).next().is_some()
    }

    /// The tightest of the counts under `min` and `max`.
    pub fn counts(&self, min: &str, max: &str) -> (usize, usize) {
        let counts = |keyword| self.each(keyword).filter_map(Value::as_u64);
        let size = |count| usize::try_from(count).unwrap_or(usize::MAX);
        (
            counts(min).max().map_or(0, size),
            counts(max).min().map_or(usize::MAX, size),
        )
    }

    pub fn is_integer(&self) -> bool {
        let whole = |names| strings(names).all(|name| name != "number");
        self.family == Family::Number && self.each("type").any(whole)
    }

    /// A list that holds every value of the case, if there is one.
    pub fn listed(&self) -> Option<Vec<&'a Value>> {
        static SIMPLE: [Value; 3] = [Value::Bool(true), Value::Bool(false), Value::Null];
        let shortest = self.each("enum").map(list).min_by_key(|list| list.len());
        let values = match self.family {
            Family::Boolean | Family::Null => shortest.unwrap_or(&SIMPLE),
            _ => shortest?,
        };
        Some(
            values
                .iter()
                .filter(|v| Family::of(v) == self.family)
                .collect(),
        )
    }

    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.each("required").flat_map(strings)
    }

    /// The names under `properties`.
    pub fn declared(&self) -> impl Iterator<Item = &'a str> {
        self.each("properties")
            .flat_map(members)
            .map(|(name, _)| name)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.each("properties").any(|all| all.get(name).is_some())
    }

    /// The schemas that apply to the member `name`.
    pub fn property(&self, context: &Context<'a>, name: &str) -> Parts<'a> {
        let mut parts = Vec::new();
        for part in &self.parts {
            let before = parts.len();
            parts.extend(part["properties"].get(name));
            for (pattern, schema) in members(&part["patternProperties"]) {
                if context.accepts(&[context.keep(json!({"pattern": pattern}))], &name.into()) {
                    parts.push(schema);
                }
            }
            if parts.len() == before {
                parts.extend(part.get("additionalProperties"));
            }
        }
        parts
    }

    /// How many leading items have schemas of their own.
    pub fn tuple_len(&self) -> usize {
        let lengths = self.each("prefixItems").map(|items| list(items).len());
        lengths.max().unwrap_or(0)
    }

    /// The schemas that apply to the item at `index`.
    pub fn item(&self, index: usize) -> Parts<'a> {
        let item = |part: &&'a Value| part["prefixItems"].get(index).or(part.get("items"));
        self.parts.iter().filter_map(item).collect()
    }

    /// The case as schemas again, narrowed by `extra`.
    pub fn and(&self, extra: &[&'a Value]) -> Parts<'a> {
        [&self.parts, &[self.family.schema()][..], extra].concat()
    }
}

/// How far to split.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Split {
    /// At unions of different shapes, which is how a reader sees a schema.
    Shapes,
    /// At conditions, dependencies and negations too, which is what building a value needs.
    Everything,
}

/// Whether a union only says which members go together, as in "`a` or `b` is required".
pub fn is_condition(branches: &Value) -> bool {
    list(branches).iter().all(|branch| {
        let is_about_presence = |(key, _)| matches!(key, "required" | "not" | "dependentRequired");
        branch.get("$ref").is_none() && rules(branch).all(is_about_presence)
    })
}

/// The cases of a schema, found one at a time since there may be too many to list.
pub struct Cases<'c, 'a> {
    context: &'c Context<'a>,
    split: Split,
    ways: Vec<Way<'a>>,
    ready: Vec<Case<'a>>,
    /// How many more ways to try.
    patience: usize,
}

/// A way through the unions, part travelled.
#[derive(Clone)]
struct Way<'a> {
    families: Vec<Family>,
    parts: Parts<'a>,
    pending: Parts<'a>,
    forks: Vec<Parts<'a>>,
}

impl<'c, 'a> Cases<'c, 'a> {
    pub fn new(context: &'c Context<'a>, parts: &[&'a Value], split: Split) -> Self {
        let start = Way {
            families: Family::ALL.into(),
            parts: Vec::new(),
            pending: parts.iter().rev().copied().collect(),
            forks: Vec::new(),
        };
        Self {
            context,
            split,
            ways: vec![start],
            ready: Vec::new(),
            patience: 4096,
        }
    }

    /// Every case, unless there are too many.
    pub fn all(context: &'c Context<'a>, parts: &[&'a Value]) -> Option<Vec<Case<'a>>> {
        let mut cases = Self::new(context, parts, Split::Shapes);
        let all = cases.by_ref().collect();
        cases.ways.is_empty().then_some(all)
    }

    /// Takes in all that applies without a choice. `None` if no value comes this way.
    fn advance(&self, mut way: Way<'a>) -> Option<Way<'a>> {
        while let Some(schema) = way.pending.pop() {
            if way.parts.iter().any(|&part| std::ptr::eq(part, schema)) {
                continue;
            }
            way.families.retain(|family| family.is_allowed_by(schema));
            let clashes = |part: &&Value| forbids(part, schema) || forbids(schema, part);
            if way.families == [Family::Object] && way.parts.iter().any(clashes) {
                return None;
            }
            if way.families.is_empty() {
                return None;
            }
            self.context.spend(1);
            way.parts.push(schema);
            way.pending.extend(list(&schema["allOf"]).iter().rev());
            way.pending.extend(self.context.target(schema));
            for union in ["anyOf", "oneOf"].iter().filter_map(|key| schema.get(key)) {
                // A case that is split again has chosen its branch already.
                let is_chosen =
                    |branch: &Value| way.pending.iter().any(|&part| std::ptr::eq(part, branch));
                let is_open = !list(union).iter().any(is_chosen);
                if is_open && (self.split == Split::Everything || !is_condition(union)) {
                    way.forks.push(list(union).iter().collect());
                }
            }
            if self.split == Split::Everything {
                for fork in negate::forks(self.context, schema) {
                    let keep = |branch| self.context.keep(branch);
                    way.forks.push(fork.into_iter().map(keep).collect());
                }
            }
        }
        Some(way)
    }
}

/// Whether `a` rules out a member that `b` requires.
fn forbids(a: &Value, b: &Value) -> bool {
    strings(&b["required"]).any(|name| a["properties"][name] == false)
}

impl<'a> Iterator for Cases<'_, 'a> {
    type Item = Case<'a>;

    fn next(&mut self) -> Option<Case<'a>> {
        while self.ready.is_empty() {
            self.patience = self.patience.checked_sub(1)?;
            self.context.spend(1).then_some(())?;
            let way = self.ways.pop()?;
            let Some(mut way) = self.advance(way) else {
                continue;
            };
            // The narrowest fork first, so that a dead end shows before the ways multiply.
            let narrowest = (0..way.forks.len()).min_by_key(|&at| way.forks[at].len());
            match narrowest.map(|at| way.forks.remove(at)) {
                Some(branches) => self
                    .ways
                    .extend(branches.into_iter().rev().map(|branch| Way {
                        pending: vec![branch],
                        ..way.clone()
                    })),
                None => self
                    .ready
                    .extend(way.families.iter().rev().map(|&family| Case {
                        family,
                        parts: way.parts.clone(),
                    })),
            }
        }
        self.ready.pop()
    }
}
