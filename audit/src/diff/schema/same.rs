//! Whether two schemas say the same thing in the same way, apart from order and references.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jsonschema::json::cmp::equal;
use serde_json::Value;

use super::context::{Address, Context};
use super::normal::{NOTES, holds_schemas, identity, list, members, subschemas};

/// How many references in a row are inlined, since one may lead back to itself.
const MAX_HOPS: usize = 64;

/// A schema's members, with those of the schema it refers to merged in where that is exact.
#[derive(Default)]
struct Inlined<'a> {
    rules: BTreeMap<&'a str, &'a Value>,
    notes: BTreeMap<&'a str, &'a Value>,
    target: Option<&'a Value>,
    rejects_all: bool,
}

impl<'a> Inlined<'a> {
    fn new(context: &Context<'a>, schema: &'a Value) -> Self {
        let mut inlined = Self::default();
        inlined.merge(context, schema);
        inlined
    }

    fn merge(&mut self, context: &Context<'a>, schema: &'a Value) {
        self.rejects_all |= *schema == false;
        self.rules.extend(rules(schema));
        for (key, note) in members(&schema[NOTES]) {
            self.notes.entry(key).or_insert(note);
        }
        self.target = context.target(schema);
    }

    /// Merges the target in, unless keywords on the two sides would then read each other.
    fn inline(&mut self, context: &Context<'a>) -> bool {
        let stands_alone = |key: &str| !holds_schemas(key) && !key.ends_with("Contains");
        let Some(target) = self.target else {
            return false;
        };
        let fits = self.rules.keys().all(|key| stands_alone(key))
            && rules(target).all(|(key, rule)| self.rules.get(key).is_none_or(|own| *own == rule));
        if fits {
            self.merge(context, target);
        }
        fits && context.spend(1)
    }
}

/// The keywords of `schema` other than its reference and its notes.
pub fn rules(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    members(schema).filter(|(key, _)| !matches!(*key, "$ref" | NOTES))
}

impl<'a> Context<'a> {
    /// Whether nothing differs, descriptions and other notes included.
    pub fn same(&self, a: &[&'a Value], b: &[&'a Value]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.alike(a, b, true))
    }

    /// Whether no rule differs.
    pub fn same_rules(&self, a: &'a Value, b: &'a Value) -> bool {
        self.alike(a, b, false)
    }

    /// A pair met again is taken to be alike, which is what makes cycles end.
    fn alike(&self, a: &'a Value, b: &'a Value, with_notes: bool) -> bool {
        let key = |a: Address, b: Address| (a, b, with_notes);
        let mut compared = self.compared.borrow_mut();
        let mut met = HashSet::new();
        let mut pending = vec![(a, b)];
        while let Some((x, y)) = pending.pop() {
            let alike = match compared.get(&key(x, y)) {
                Some(&known) => known,
                None => !met.insert(key(x, y)) || self.step(x, y, with_notes, &mut pending),
            };
            if !alike {
                compared.insert(key(a, b), false);
                return false;
            }
        }
        compared.extend(met.into_iter().map(|pair| (pair, true)));
        true
    }

    /// Compares one level, and leaves the pairs below it in `pending`.
    fn step(
        &self,
        a: &'a Value,
        b: &'a Value,
        with_notes: bool,
        pending: &mut Vec<(&'a Value, &'a Value)>,
    ) -> bool {
        let (mut a, mut b) = (Inlined::new(self, a), Inlined::new(self, b));
        let mut hops = 0..MAX_HOPS;
        while a.target.is_some() != b.target.is_some() {
            if hops.next().is_none() || (!a.inline(self) && !b.inline(self)) {
                return false;
            }
        }
        pending.extend(a.target.zip(b.target));
        let same_notes = || {
            a.notes.keys().eq(b.notes.keys())
                && a.notes.iter().all(|(key, note)| equal(note, b.notes[key]))
        };
        self.spend(4)
            && a.rejects_all == b.rejects_all
            && (!with_notes || same_notes())
            && a.rules.keys().eq(b.rules.keys())
            && (a.rules.iter()).all(|(key, rule)| same_rule(key, rule, b.rules[key], pending))
    }
}

fn same_rule<'a>(
    keyword: &str,
    a: &'a Value,
    b: &'a Value,
    pending: &mut Vec<(&'a Value, &'a Value)>,
) -> bool {
    let set = |values| list(values).iter().map(identity).collect::<BTreeSet<_>>();
    match keyword {
        "enum" | "required" => a == b || set(a) == set(b),
        "dependentRequired" => {
            let sets = |rule| members(rule).map(|(name, needs)| (name, set(needs)));
            sets(a).collect::<BTreeMap<_, _>>() == sets(b).collect()
        }
        _ if holds_schemas(keyword) => {
            let [a, b] = [a, b].map(|rule| {
                let mut inside = subschemas(keyword, rule);
                inside.sort_by_key(|(name, _)| *name);
                inside
            });
            pending.extend(a.iter().zip(&b).map(|(a, b)| (a.1, b.1)));
            a.iter().map(|a| a.0).eq(b.iter().map(|b| b.0))
        }
        _ => equal(a, b),
    }
}
