//! Compares the keywords that stand alone: bounds, patterns, dependencies and conditions.

use serde_json::{Value, json};

use super::case::{Case, Cases, is_condition};
use super::context::{Parts, none_of};
use super::family::Family;
use super::normal::{holds_schemas, identity, list};
use super::pairing::Tags;
use super::proof::{self, Level, Verdict};
use super::walk::{Walk, level};
use crate::diff::change::{Change, Kind, show, was_now};

/// The kinds that a keyword's change has when it narrows and when it widens.
type Kinds = (Kind, Kind);
const BOUND: Kinds = (Kind::BoundNarrowed, Kind::BoundWidened);
const PATTERN: Kinds = (Kind::PatternNarrowed, Kind::PatternWidened);
const OTHER: Kinds = (Kind::ConstraintNarrowed, Kind::ConstraintWidened);

/// Each rule: the family it applies to, its keyword and the keywords read with it, its kinds.
const RULES: &[(Option<Family>, &[&str], Kinds)] = &[
    (Some(Family::Number), &["minimum"], BOUND),
    (Some(Family::Number), &["exclusiveMinimum"], BOUND),
    (Some(Family::Number), &["maximum"], BOUND),
    (Some(Family::Number), &["exclusiveMaximum"], BOUND),
    (Some(Family::Number), &["multipleOf"], BOUND),
    (Some(Family::String), &["minLength"], BOUND),
    (Some(Family::String), &["maxLength"], BOUND),
    (Some(Family::String), &["pattern"], PATTERN),
    (Some(Family::Array), &["minItems"], BOUND),
    (Some(Family::Array), &["maxItems"], BOUND),
    (Some(Family::Array), &["uniqueItems"], OTHER),
    (
        Some(Family::Array),
        &["contains", "minContains", "maxContains"],
        OTHER,
    ),
    (Some(Family::Object), &["minProperties"], BOUND),
    (Some(Family::Object), &["maxProperties"], BOUND),
    (Some(Family::Object), &["propertyNames"], OTHER),
    (Some(Family::Object), &["dependentRequired"], OTHER),
    (Some(Family::Object), &["dependentSchemas"], OTHER),
    (None, &["not"], OTHER),
    (None, &["if", "then", "else"], OTHER),
    (None, &["anyOf"], OTHER),
    (None, &["oneOf"], OTHER),
];

const UNEVALUATED: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];

impl<'a> Walk<'_, 'a> {
    pub fn rules(&mut self, level: &Level<'a>, new: &Case<'a>) {
        let (context, old) = (self.context, &level.old);
        if old.is_integer() != new.is_integer() {
            self.integers(level, new);
        }
        let applies = |family: &Option<Family>| family.is_none_or(|family| family == old.family);
        for (_, keywords, (narrows, widens)) in RULES.iter().filter(|rule| applies(&rule.0)) {
            let [was, now] = [old, new].map(|case| self.stated(case, keywords));
            let missing_from = |side: &Parts<'a>, rule: &'a Value| {
                !side.iter().any(|other| context.same_rules(other, rule))
            };
            let message = || describe(keywords[0], &was, &now);
            let mut is_reported = false;
            for &rule in now.iter().filter(|rule| missing_from(&was, rule)) {
                let change = Change::new(*narrows, self.field(""), message());
                let is_plain = match keywords[0] {
                    "pattern" => was.is_empty(),
                    keyword => !holds_schemas(keyword),
                };
                is_reported |= match is_plain {
                    true => self.check_plain(level, rule, change),
                    false => self.check(level, &[rule], change),
                };
            }
            let mut dropped = was.iter().filter(|rule| missing_from(&now, rule));
            let mattered = |&rule| proof::verdict(context, new, &[rule]) != Verdict::AllPass;
            if (!is_reported || self.seeks_widenings()) && dropped.any(mattered) {
                self.say(*widens, message());
            }
        }
    }

    /// Like [`Walk::check`], for a rule so simple that it narrows unless it is shown not to.
    pub fn check_plain(&mut self, level: &Level<'a>, rule: &'a Value, change: Change) -> bool {
        let conditions = ["not", "if", "dependentSchemas", "unevaluatedProperties"];
        if conditions.iter().any(|keyword| level.old.has(keyword)) {
            return self.check(level, &[rule], change);
        }
        let narrows = proof::verdict(self.context, &level.old, &[rule]) != Verdict::AllPass;
        if narrows {
            self.narrowed(level, none_of(&[rule]), change);
        }
        narrows
    }

    fn integers(&mut self, level: &Level<'a>, new: &Case<'a>) {
        let integer = self.context.keep(json!({"type": ["integer"]}));
        // A line on the value's other types names this one too.
        if new.is_integer() && !self.has_just_said(Kind::TypeNarrowed) {
            let message = "The type was number and is now integer.";
            let change = Change::new(Kind::TypeNarrowed, self.field(""), message);
            self.check_plain(level, integer, change);
        } else if !new.is_integer()
            && !self.has_just_said(Kind::TypeWidened)
            && proof::verdict(self.context, new, &[integer]) != Verdict::AllPass
        {
            self.say(Kind::TypeWidened, "The type was integer and is now number.");
        }
    }

    /// Each use of a rule in `case`, as a schema of its own.
    fn stated(&self, case: &Case<'a>, keywords: &[&str]) -> Parts<'a> {
        let is_union = matches!(keywords[0], "anyOf" | "oneOf");
        // Other unions have been split into cases.
        let states = |part: &&&Value| {
            (part.get(keywords[0])).is_some_and(|rule| !is_union || is_condition(rule))
        };
        let alone = |part: &&Value| {
            let used = keywords
                .iter()
                .filter_map(|&key| Some((key, part.get(key)?.clone())));
            self.context.keep(used.collect())
        };
        case.parts.iter().filter(states).map(alone).collect()
    }

    /// Checks what no single case shows: branches of a `oneOf` that overlap, and `unevaluated…`,
    /// which reads every keyword around it.
    pub fn whole_value_rules(
        &mut self,
        old_cases: &[Case<'a>],
        new_cases: &[Case<'a>],
        old: &[&'a Value],
        new: &[&'a Value],
    ) {
        let context = self.context;
        if old.len() == new.len() && old.iter().zip(new).all(|(a, b)| context.same_rules(a, b)) {
            return;
        }
        let free = |case: &&Case| case.listed().is_none();
        if let Some((message, test)) = self.whole_value_test(new_cases, old_cases, new) {
            for case in old_cases.iter().filter(free) {
                let change = Change::new(Kind::ConstraintNarrowed, self.field(""), message);
                if self.check(&level(case, new), &test, change) {
                    match self.seeks_widenings() {
                        true => break,
                        false => return,
                    }
                }
            }
        }
        if let Some((_, test)) = self.whole_value_test(old_cases, new_cases, old) {
            let gains = |case| proof::verdict(context, case, &test) == Verdict::SomeFail;
            if new_cases.iter().filter(free).any(gains) {
                let message = "Allows values that `oneOf` or an `unevaluated` keyword ruled out.";
                self.say(Kind::ConstraintWidened, message);
            }
        }
    }

    /// What `whole` asks beyond its `cases`, unless `others` plainly ask the same.
    fn whole_value_test(
        &self,
        cases: &[Case<'a>],
        others: &[Case<'a>],
        whole: &[&'a Value],
    ) -> Option<(&'static str, Parts<'a>)> {
        let context = self.context;
        if cases
            .iter()
            .any(|case| UNEVALUATED.iter().any(|key| case.has(key)))
        {
            let message = "An `unevaluated` keyword rejects values that were allowed.";
            return Some((message, whole.to_vec()));
        }
        let mut unions: Parts = cases.iter().flat_map(|case| case.each("oneOf")).collect();
        unions.sort_by_key(|&union| std::ptr::from_ref(union));
        unions.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let is_kept = |union: &'a Value| {
            let same = |other: &'a Value| {
                let mut pairs = list(union).iter().zip(list(other));
                list(union).len() == list(other).len()
                    && pairs.all(|(a, b)| context.same_rules(a, b))
            };
            others.iter().all(|case| case.each("oneOf").any(same))
        };
        let unions = unions
            .into_iter()
            .filter(|union| !is_condition(union) && !is_kept(union));
        let overlaps: Vec<_> = unions
            .flat_map(|union| self.overlaps(list(union)))
            .collect();
        let message = "A value that was allowed matches two branches of `oneOf`, and so fails it.";
        let test = json!({"not": {"anyOf": overlaps}});
        (!overlaps.is_empty()).then(|| (message, vec![context.keep(test)]))
    }

    /// For each branch, the values that it may share with an earlier one.
    fn overlaps(&self, branches: &'a [Value]) -> Vec<Value> {
        let context = self.context;
        let outline = |branch| {
            let cases = Cases::all(context, &[branch]).unwrap_or_else(|| {
                context.give_up();
                Vec::new()
            });
            let outline = |case: Case<'a>| {
                let listed = case
                    .listed()
                    .map(|all| Vec::from_iter(all.into_iter().map(identity)));
                (case.family, listed, Tags::of(context, &case))
            };
            cases.into_iter().map(outline).collect::<Vec<_>>()
        };
        let outlines: Vec<_> = branches.iter().map(outline).collect();
        let may_overlap = |a: usize, b: usize| {
            let mut pairs = outlines[a]
                .iter()
                .flat_map(|a| outlines[b].iter().map(move |b| (a, b)));
            pairs.any(|(a, b)| {
                let lists = a.1.as_ref().zip(b.1.as_ref());
                a.0 == b.0
                    && lists.is_none_or(|(a, b)| a.iter().any(|value| b.contains(value)))
                    && !a.2.exclude(&b.2)
            })
        };
        let overlap = |at: usize| {
            let earlier = (0..at).filter(|&other| may_overlap(at, other));
            let earlier: Vec<_> = earlier.map(|other| &branches[other]).collect();
            (!earlier.is_empty() && context.spend(100 * earlier.len()))
                .then(|| json!({"allOf": [branches[at]], "anyOf": earlier}))
        };
        (0..branches.len()).filter_map(overlap).collect()
    }
}

fn describe(keyword: &str, was: &[&Value], now: &[&Value]) -> String {
    if holds_schemas(keyword) {
        let verb = match (was, now) {
            ([], _) => "is new",
            (_, []) => "is gone",
            _ => "changed",
        };
        return format!("A rule under `{keyword}` {verb}.");
    }
    let [was, now] = [was, now].map(|rules| {
        let values: Vec<_> = rules.iter().map(|rule| show(&rule[keyword])).collect();
        (!values.is_empty()).then(|| values.join(" and "))
    });
    was_now(keyword, was, now)
}
