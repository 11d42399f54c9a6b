//! Walks two schemas side by side: their types, their listed values and their unions.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::Role;
use super::case::{Case, Cases};
use super::context::{Address, Context, Parts, addresses, none_of};
use super::family::Family;
use super::normal::identity;
use super::notes;
use super::pairing::{self, Successor, Tags};
use super::proof::{self, Level, Proof, Step, Verdict};
use super::same::rules;
use crate::diff::change::{Change, Class, Kind, join, show};

/// A definition that many fields share is reported at this many of them.
const MAX_PLACES: usize = 16;
/// How far into the arguments the walk goes.
const MAX_DEPTH: usize = 100;

type Pair = (Vec<Address>, Vec<Address>);

pub struct Walk<'c, 'a> {
    pub context: &'c Context<'a>,
    pub role: Role,
    above: Vec<(Level<'a>, Step<'a>)>,
    /// The schemas, and the object cases, that the walk is inside of.
    open: Vec<Pair>,
    open_objects: Vec<Pair>,
    visits: HashMap<Pair, usize>,
    changes: Vec<Change>,
    reported: HashSet<(Kind, String, String)>,
    /// How many breaks have been met, repeats included.
    pub breaks: usize,
}

impl<'c, 'a> Walk<'c, 'a> {
    pub fn run(
        context: &'c Context<'a>,
        old: &'a Value,
        new: &'a Value,
        role: Role,
    ) -> Vec<Change> {
        let mut walk = Self {
            context,
            role,
            above: Vec::new(),
            open: Vec::new(),
            open_objects: Vec::new(),
            visits: HashMap::new(),
            changes: Vec::new(),
            reported: HashSet::new(),
            breaks: 0,
        };
        walk.compare(&[old], &[new]);
        walk.changes
    }

    pub fn is_at_root(&self) -> bool {
        self.above.is_empty()
    }

    /// The path of the value being compared, or of its member `name`.
    pub fn field(&self, name: &str) -> String {
        let path = self
            .above
            .iter()
            .fold(String::new(), |path, (level, step)| match step {
                Step::Member(name) => join(&path, name),
                Step::Extra(_) => join(&path, "*"),
                Step::Item(index) if *index < level.old.tuple_len() => format!("{path}[{index}]"),
                Step::Item(_) => format!("{path}[]"),
            });
        join(&path, name)
    }

    pub fn report(&mut self, change: Change) {
        self.breaks += usize::from(change.class == Class::Breaking);
        let texts = change
            .text
            .iter()
            .map(|text| [&*text.old, &text.new].concat());
        let said = change.message.clone() + &texts.collect::<String>();
        if self
            .reported
            .insert((change.kind, change.field.clone(), said))
        {
            self.changes.push(change);
        }
    }

    /// Reports a change to the value being compared.
    pub fn say(&mut self, kind: Kind, message: impl Into<String>) {
        self.report(Change::new(kind, self.field(""), message));
    }

    pub fn has_just_said(&self, kind: Kind) -> bool {
        let last = self.changes.last();
        last.is_some_and(|last| last.kind == kind && last.field == self.field(""))
    }

    pub fn prove(&self, level: &Level<'a>, wanted: Value) -> Proof {
        match self.role {
            Role::Input => proof::prove(self.context, &self.above, level, wanted),
            Role::Output => Proof::Unbuilt,
        }
    }

    /// Reports that the values matching `lost` are lost here, unless a union takes them elsewhere.
    pub fn narrowed(&mut self, level: &Level<'a>, lost: Value, change: Change) {
        match self.prove(level, lost) {
            // Past the limit every question gets a no, which is no evidence.
            _ if !self.context.spend(0) => {}
            Proof::Example(example) => self.report(Change {
                example: Some(example),
                ..change
            }),
            Proof::Unbuilt => self.report(change),
            Proof::Unsettled => self.unsettled(change),
            Proof::Harmless => self.harmless(&change.field, &change.message),
        }
    }

    fn harmless(&mut self, field: &str, message: &str) {
        let message = format!("{message} Another alternative takes those values.");
        self.report(Change::new(Kind::SchemaRewritten, field, message));
    }

    pub fn unsettled(&mut self, change: Change) {
        let message = format!("{} No call was found that this breaks.", change.message);
        self.report(Change::new(Kind::Unclassified, change.field, message));
    }

    /// Reports `change` if the old case has values that fail `test`. False if it has none.
    pub fn check(&mut self, level: &Level<'a>, test: &[&'a Value], change: Change) -> bool {
        match proof::verdict(self.context, &level.old, test) {
            Verdict::AllPass => return false,
            Verdict::SomeFail => self.narrowed(level, none_of(test), change),
            Verdict::Unknown => self.unsettled(change),
        }
        true
    }

    /// Compares what lies one `step` inside `level`.
    pub fn descend(&mut self, level: &Level<'a>, step: Step<'a>, old: Parts<'a>, new: Parts<'a>) {
        if !self.context.same(&old, &new) {
            self.above.push((level.clone(), step));
            self.compare(&old, &new);
            self.above.pop();
        }
    }

    fn compare(&mut self, old: &[&'a Value], new: &[&'a Value]) {
        if self.above.len() > MAX_DEPTH || !self.context.spend(10) {
            return self.context.give_up();
        }
        let pair = (self.referents(old), self.referents(new));
        let is_recurring = self.open.contains(&pair);
        if !notes::compare(self, old, new, is_recurring) || is_recurring {
            return;
        }
        let visits = self.visits.entry(pair.clone()).or_default();
        *visits += 1;
        if *visits > MAX_PLACES {
            return;
        }
        let (Some(old_cases), Some(new_cases)) = (self.cases(old), self.cases(new)) else {
            return self.context.give_up();
        };
        self.open.push(pair);
        let breaks = self.breaks;
        self.types(&old_cases, &new_cases, new);
        for family in Family::ALL {
            let [was, now] = [&old_cases, &new_cases].map(|cases| of_family(cases, family));
            if !was.is_empty() && !now.is_empty() {
                self.listed_values(&was, &now, old, new);
                self.alternatives(&was, &now, old, new);
            }
        }
        if self.breaks == breaks {
            self.whole_value_rules(&old_cases, &new_cases, old, new);
        }
        self.open.pop();
    }

    /// `parts` with bare references followed, so that two uses of a definition are seen as one.
    fn referents(&self, parts: &[&'a Value]) -> Vec<Address> {
        let referent = |&part: &&'a Value| {
            let target = self.context.target(part);
            target
                .filter(|_| rules(part).next().is_none())
                .unwrap_or(part)
        };
        addresses(&parts.iter().map(referent).collect::<Parts>())
    }

    /// The cases of `parts` that have values. Arguments are an object whatever the schema says.
    fn cases(&self, parts: &[&'a Value]) -> Option<Vec<Case<'a>>> {
        let mut cases = Cases::all(self.context, parts)?;
        let is_arguments = self.is_at_root() && self.role == Role::Input;
        cases.retain(|case| !is_arguments || case.family == Family::Object);
        cases.retain(|case| case.listed().is_none() || self.values(case).next().is_some());
        Some(cases)
    }

    /// The listed values that `case` really accepts.
    fn values(&self, case: &Case<'a>) -> impl Iterator<Item = &'a Value> {
        let listed = case.listed().unwrap_or_default().into_iter();
        listed.filter(|value| self.context.accepts(&case.parts, value))
    }

    fn types(&mut self, old: &[Case<'a>], new: &[Case<'a>], new_parts: &[&'a Value]) {
        let lacks = |cases: &[Case], case: &Case| cases.iter().all(|c| c.family != case.family);
        let message = || type_change(old, new);
        let before = self.breaks;
        for case in old.iter().filter(|case| lacks(new, case)) {
            let promised = self.role == Role::Output && case.family == Family::Object;
            let kind = match promised && case.declared().next().is_some() {
                true => Kind::OutputGuaranteeWithdrawn,
                false => Kind::TypeNarrowed,
            };
            let change = Change::new(kind, self.field(""), message());
            self.narrowed(&level(case, new_parts), json!({}), change);
            if self.breaks > before {
                return;
            }
        }
        if new.iter().any(|case| lacks(old, case)) {
            self.say(Kind::TypeWidened, message());
        }
    }

    /// Puts each listed value of one side to the other, which is exact.
    fn listed_values(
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
    fn alternatives(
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
        let successors = pairing::successors(self.context, &free_was, &free_now);
        let mut unclaimed = vec![true; free_now.len()];
        for (case, successor) in free_was.iter().zip(successors) {
            let level = level(case, new);
            let (kind, message) = match successor {
                Successor::Own(at) => {
                    unclaimed[at] = false;
                    self.successor(&level, free_now[at], &free_now);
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
                    self.successor(&level, free_now[at], &free_now);
                }
                (false, Successor::Shared(_)) => self.harmless(&field, &message),
                _ => {}
            }
        }
        for (case, _) in free_now.iter().zip(unclaimed).filter(|(_, new)| *new) {
            if proof::verdict(self.context, case, old) == Verdict::AllPass {
                continue;
            }
            match free_was.is_empty() {
                true => self.say(Kind::EnumWidened, "No longer limited to listed values."),
                false => self.say(Kind::AlternativeAdded, self.alternative(case, "new")),
            }
        }
    }

    fn successor(&mut self, level: &Level<'a>, new: &Case<'a>, siblings: &[&Case<'a>]) {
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
                self.members(level, new, siblings);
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

pub fn level<'a>(old: &Case<'a>, new: &[&'a Value]) -> Level<'a> {
    Level {
        old: old.clone(),
        new: new.to_vec(),
    }
}

fn of_family<'c, 'a>(cases: &'c [Case<'a>], family: Family) -> Vec<&'c Case<'a>> {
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
