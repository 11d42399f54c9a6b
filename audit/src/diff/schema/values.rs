//! Compares what one value may be: its types, its listed values and the branches of its unions.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Role;
use super::case::Case;
use super::context::{Parts, addresses};
use super::family::Family;
use super::normal::identity;
use super::pairing::{self, Successor, Tags};
use super::proof::{self, Level, Verdict};
use super::same::rules;
use super::walk::{Walk, level};
use crate::diff::change::{Change, Kind, show};

impl<'a> Walk<'_, 'a> {
    /// If `null` is the only type lost, reports it and takes it out of `old`.
    pub fn drop_null(
        &mut self,
        old: &mut Vec<Case<'a>>,
        new: &[Case<'a>],
        new_parts: &[&'a Value],
    ) -> bool {
        let lost: Vec<_> = old.iter().filter(|case| lacks(new, case)).collect();
        if new.is_empty() || lost.is_empty() || lost.iter().any(|case| case.family != Family::Null)
        {
            return false;
        }
        let message = "No longer allows null, but may be left out.";
        let change = Change::new(Kind::NullDropped, self.field(""), message);
        self.narrowed(&level(lost[0], new_parts), json!({}), change);
        old.retain(|case| case.family != Family::Null);
        true
    }

    pub fn types(&mut self, old: &[Case<'a>], new: &[Case<'a>], new_parts: &[&'a Value]) {
        let message = || type_change(old, new);
        let before = self.breaks;
        for case in old.iter().filter(|case| lacks(new, case)) {
            let had_members = case.family == Family::Object && case.declared().next().is_some();
            let is_emptied = new.iter().all(|case| case.family == Family::Null);
            let kind = match self.role == Role::Output && (had_members || is_emptied) {
                true => Kind::OutputGuaranteeWithdrawn,
                false => Kind::TypeNarrowed,
            };
            let change = Change::new(kind, self.field(""), message());
            self.narrowed(&level(case, new_parts), json!({}), change);
            if self.breaks > before && !self.seeks_widenings() {
                return;
            }
        }
        if new.iter().any(|case| lacks(old, case)) {
            self.say(Kind::TypeWidened, message());
        }
    }

    /// Puts each listed value of one side to the other, which is exact.
    pub fn listed_values(
        &mut self,
        was: &[&Case<'a>],
        now: &[&Case<'a>],
        old: &[&'a Value],
        new: &[&'a Value],
    ) {
        let missing = |cases: &[&Case<'a>], other: &[&'a Value]| -> Vec<&'a Value> {
            let mut seen = HashSet::new();
            let values = cases.iter().flat_map(|case| self.values(case));
            let values = values.filter(|value| !self.context.accepts(other, value));
            values
                .filter(|value| seen.insert(identity(value)))
                .collect()
        };
        let (lost, gained) = (missing(was, new), missing(now, old));
        if !lost.is_empty() {
            let whole = Case {
                family: was[0].family,
                parts: old.to_vec(),
            };
            let message = format!("No longer allows {}.", some_of(&lost));
            let change = Change::new(Kind::EnumNarrowed, self.field(""), message);
            self.narrowed(&level(&whole, new), json!({"enum": lost}), change);
        }
        if !gained.is_empty() {
            self.say(
                Kind::EnumWidened,
                format!("Now allows {}.", some_of(&gained)),
            );
        }
    }

    /// Compares the cases whose values are not listed, each with its successor.
    pub fn alternatives(
        &mut self,
        was: &[&Case<'a>],
        now: &[&Case<'a>],
        old: &[&'a Value],
        new: &[&'a Value],
    ) {
        let [free_was, free_now] = [was, now].map(|cases| -> Vec<_> {
            let free = cases.iter().filter(|case| case.listed().is_none());
            free.copied().collect()
        });
        let context = self.context;
        let pieces = pairing::pieces(context, &free_was, &free_now);
        let cases: Vec<_> = pieces.iter().map(|(_, piece)| piece).collect();
        let successors = pairing::successors(context, &cases, &free_now);
        // For each new case, the old one that it succeeds.
        let mut origins = vec![None; free_now.len()];
        for (&(origin, _), successor) in pieces.iter().zip(&successors) {
            if let Successor::Own(at) = *successor {
                origins[at] = Some(origin);
            }
        }
        for ((origin, case), successor) in pieces.iter().zip(successors) {
            let level = level(case, new);
            let compare = |walk: &mut Self, at: usize| {
                let is_heir = |&other: &usize| {
                    other != at
                        && origins[other].is_none_or(|other| other == *origin)
                        && pairing::inherits(
                            context,
                            free_was[*origin],
                            free_now[at],
                            free_now[other],
                        )
                };
                let heirs = (0..free_now.len()).filter(is_heir);
                let heirs: Vec<_> = heirs.map(|other| free_now[other]).collect();
                walk.successor(&level, free_now[at], &heirs);
            };
            let (kind, message) = match successor {
                Successor::Own(at) => {
                    compare(self, at);
                    continue;
                }
                Successor::Shared(at) if pairing::absorbs(free_now[at], case) => {
                    compare(self, at);
                    continue;
                }
                _ if free_now.is_empty() && case.family != Family::Object => {
                    let values: Vec<_> = now.iter().flat_map(|case| self.values(case)).collect();
                    (
                        Kind::EnumNarrowed,
                        format!("Now allows only {}.", some_of(&values)),
                    )
                }
                _ => (Kind::AlternativeRemoved, self.alternative(case, "gone")),
            };
            let field = self.field("");
            let is_reported = self.check(&level, new, Change::new(kind, &field, &message));
            match (is_reported, successor) {
                // Its values are still valid, but its parameters may be gone.
                (false, Successor::Shared(at)) if free_now[at].has("properties") => {
                    compare(self, at);
                }
                (false, Successor::Shared(_)) => self.harmless(&field, &message),
                _ => {}
            }
        }
        for (case, _) in free_now
            .iter()
            .zip(origins)
            .filter(|(_, origin)| origin.is_none())
        {
            if proof::verdict(self.context, case, old) == Verdict::AllPass {
                continue;
            }
            match free_was.is_empty() {
                true => self.say(Kind::EnumWidened, "No longer limited to listed values."),
                false => self.say(Kind::AlternativeAdded, self.alternative(case, "new")),
            }
        }
    }

    fn successor(&mut self, level: &Level<'a>, new: &Case<'a>, heirs: &[&Case<'a>]) {
        // An optional reference to an enclosing definition is a new union around the same case.
        let substance = |case: &Case<'a>| {
            let is_wrapper = |part: &&Value| rules(part).all(|(key, _)| key.ends_with("Of"));
            let parts = case.parts.iter().copied().filter(|part| !is_wrapper(part));
            addresses(&parts.collect::<Parts>())
        };
        let pair = (substance(&level.old), substance(new));
        match new.family {
            Family::Object if !self.open_objects.contains(&pair) => {
                self.open_objects.push(pair);
                self.members(level, new, heirs);
                self.open_objects.pop();
            }
            Family::Array => self.items(level, new),
            _ => {}
        }
        self.rules(level, new);
    }

    fn alternative(&self, case: &Case<'a>, fate: &str) -> String {
        let names: Vec<_> = case
            .declared()
            .take(5)
            .map(|name| format!("`{name}`"))
            .collect();
        let mark = Tags::of(self.context, case).label().or_else(|| {
            (case.family == Family::Object && !names.is_empty()).then(|| names.join(", "))
        });
        match mark {
            Some(mark) => format!("The alternative with {mark} is {fate}."),
            None => format!("One {} alternative is {fate}.", case.family.name()),
        }
    }
}

fn lacks(cases: &[Case], case: &Case) -> bool {
    cases.iter().all(|other| other.family != case.family)
}

pub fn of_family<'c, 'a>(cases: &'c [Case<'a>], family: Family) -> Vec<&'c Case<'a>> {
    cases.iter().filter(|case| case.family == family).collect()
}

fn type_change(old: &[Case], new: &[Case]) -> String {
    let [old, new] = [old, new].map(|cases| {
        let name = |family: Family| match of_family(cases, family) {
            cases if cases.is_empty() => None,
            cases if cases.iter().all(|case| case.is_integer()) => Some("integer"),
            _ => Some(family.name()),
        };
        match Family::ALL.into_iter().filter_map(name).collect::<Vec<_>>() {
            names if names.is_empty() => "nothing".to_owned(),
            names if names.len() == Family::ALL.len() => "anything".to_owned(),
            names => names.join(" or "),
        }
    });
    format!("The type was {old} and is now {new}.")
}

fn some_of(values: &[&Value]) -> String {
    let shown: Vec<_> = values.iter().take(8).map(|value| show(value)).collect();
    match values.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
