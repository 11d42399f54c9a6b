//! Decides which branch of a new union succeeds which branch of the old one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::iter::repeat;

use serde_json::{Value, json};

use super::case::{Case, Cases};
use super::context::Context;
use super::family::Family;
use super::normal::identity;

/// What tells an object's branch from the others: its members that take only listed values.
pub struct Tags<'a> {
    values: HashMap<&'a str, HashSet<String>>,
    required: HashSet<&'a str>,
}

impl<'a> Tags<'a> {
    pub fn of(context: &Context<'a>, case: &Case<'a>) -> Self {
        let listed = |name| {
            let cases = Cases::all(context, &case.property(context, name))?;
            let lists: Vec<_> = cases.iter().map(Case::listed).collect::<Option<_>>()?;
            Some((name, lists.into_iter().flatten().map(identity).collect()))
        };
        let declared = case.declared().filter(|_| case.family == Family::Object);
        Self {
            values: declared.filter_map(listed).collect(),
            required: case.required().collect(),
        }
    }

    /// Whether no object can carry both.
    pub fn exclude(&self, other: &Self) -> bool {
        self.values.iter().any(|(name, values)| {
            (self.required.contains(name) || other.required.contains(name))
                && (other.values.get(name)).is_some_and(|others| values.is_disjoint(others))
        })
    }

    /// How many single values the two have in common, less how many they disagree on.
    fn agreement(&self, other: &Self) -> i64 {
        let single = self.values.iter().filter(|(_, values)| values.len() == 1);
        let both = single.filter_map(|(name, values)| Some((values, other.values.get(name)?)));
        both.map(|(a, b)| if a.is_subset(b) { 1 } else { -1 }).sum()
    }

    /// The single-valued members, such as `kind = "file"`.
    pub fn label(&self) -> Option<String> {
        let single = self.values.iter().filter(|(_, values)| values.len() == 1);
        let labels = single.flat_map(|(name, values)| values.iter().map(move |v| (name, v)));
        labels
            .min()
            .map(|(name, value)| format!("`{name}` = {value}"))
    }
}

/// The `old` cases, each with its index. One that the `new` cases divide by a tag comes in pieces.
pub fn pieces<'a>(
    context: &Context<'a>,
    old: &[&Case<'a>],
    new: &[&Case<'a>],
) -> Vec<(usize, Case<'a>)> {
    if new.len() < 2 || !context.spend(old.len() * new.len()) {
        return old.iter().copied().cloned().enumerate().collect();
    }
    let tags: Vec<_> = new.iter().map(|case| Tags::of(context, case)).collect();
    let numbered = |(at, case): (usize, &&Case<'a>)| repeat(at).zip(divided(context, case, &tags));
    old.iter().enumerate().flat_map(numbered).collect()
}

fn divided<'a>(context: &Context<'a>, old: &Case<'a>, new: &[Tags<'a>]) -> Vec<Case<'a>> {
    let tags = Tags::of(context, old);
    let related: Vec<_> = new.iter().filter(|new| !tags.exclude(new)).collect();
    let divide = |name: &'a str| {
        // The values, grouped by the new cases that take them.
        let mut groups = BTreeMap::<_, Vec<Value>>::new();
        for value in BTreeSet::from_iter(tags.values.get(name)?) {
            let takes = |new: &&Tags| Some(new.values.get(name)?.contains(value));
            let takers: Vec<_> = related.iter().map(takes).collect::<Option<_>>()?;
            let group = groups.entry(takers).or_default();
            group.extend(serde_json::from_str(value));
        }
        let is_taken = |takers: &&Vec<bool>| takers.contains(&true);
        let piece = |values| {
            let mut piece = old.clone();
            let tag = json!({"properties": {name: {"enum": values}}});
            piece.parts.insert(0, context.keep(tag));
            piece
        };
        let has_all = |at| groups.keys().filter(is_taken).all(|takers| takers[at]);
        let is_divided = related.len() > 1 && !(0..related.len()).any(has_all);
        is_divided.then(|| groups.into_values().rev().map(piece).collect())
    };
    let divided = old.required().chain(old.declared()).find_map(divide);
    divided.unwrap_or_else(|| vec![old.clone()])
}

/// Whether `other` has members of `old` that `successor` lacks, and is meant for its callers.
pub fn inherits<'a>(
    context: &Context<'a>,
    old: &Case<'a>,
    successor: &Case<'a>,
    other: &Case<'a>,
) -> bool {
    let is_known = |name| old.declares(name) || successor.declares(name);
    let has_moved = |name| other.declares(name) && !successor.declares(name);
    old.declared().any(has_moved)
        && other.required().all(is_known)
        && !Tags::of(context, old).exclude(&Tags::of(context, other))
}

/// Whether `new` has every member of `old`, and requires no other.
pub fn absorbs(new: &Case, old: &Case) -> bool {
    old.has("properties")
        && old.declared().all(|name| new.declares(name))
        && (new.required()).all(|name| old.required().any(|other| other == name))
}

/// Where an old case went.
#[derive(Clone, Copy)]
pub enum Successor {
    /// To this new case, which succeeds no other.
    Own(usize),
    /// Perhaps into this new case, which is closer to another old one.
    Shared(usize),
    Gone,
}

/// The successor of each of `old` among `new`. All are of one family.
pub fn successors<'a>(
    context: &Context<'a>,
    old: &[&Case<'a>],
    new: &[&Case<'a>],
) -> Vec<Successor> {
    if let ([_], [_]) = (old, new) {
        return vec![Successor::Own(0)];
    }
    let mut successors = vec![Successor::Gone; old.len()];
    if !context.spend(old.len() * new.len()) {
        return successors;
    }
    let tags = |cases: &[&Case<'a>]| cases.iter().map(|case| Tags::of(context, case)).collect();
    let (old_tags, new_tags): (Vec<_>, Vec<_>) = (tags(old), tags(new));
    let mut pairs = Vec::new();
    for (o, old_tags) in old_tags.iter().enumerate() {
        for (n, new_tags) in new_tags.iter().enumerate() {
            if !old_tags.exclude(new_tags) {
                let likeness = likeness(context, old[o], new[n]);
                pairs.push((likeness + 10 * old_tags.agreement(new_tags), o, n));
            }
        }
    }
    pairs.sort_by_key(|&(score, o, n)| (-score, o.abs_diff(n)));
    let mut taken = vec![false; new.len()];
    for (_, o, n) in pairs {
        successors[o] = match (successors[o], taken[n]) {
            (Successor::Gone | Successor::Shared(_), false) => {
                taken[n] = true;
                Successor::Own(n)
            }
            (Successor::Gone, true) => Successor::Shared(n),
            (kept, _) => kept,
        };
    }
    successors
}

fn likeness<'a>(context: &Context<'a>, old: &Case<'a>, new: &Case<'a>) -> i64 {
    let same = |a: Option<&&'a Value>, b: Option<&&'a Value>| {
        a.zip(b).is_some_and(|(a, b)| context.same_rules(a, b))
    };
    let shared = old.declared().filter(|name| new.declares(name)).count();
    let unshared = (old.declared().count() + new.declared().count()).abs_diff(2 * shared);
    let required = old
        .required()
        .filter(|&name| new.required().any(|other| other == name));
    let alike = 1000 * usize::from(same(old.parts.last(), new.parts.last()))
        + 4 * usize::from(same(old.item(0).first(), new.item(0).first()))
        + 2 * usize::from(old.is_integer() == new.is_integer())
        + 4 * shared
        + required.count();
    context.spend(shared);
    alike as i64 - unshared as i64
}
