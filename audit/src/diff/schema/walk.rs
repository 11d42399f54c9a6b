//! Walks two schemas side by side, and keeps the changes that are found on the way.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Role;
use super::case::{Case, Cases};
use super::context::{Address, Context, Parts, addresses, none_of};
use super::family::Family;
use super::notes;
use super::proof::{self, Level, Proof, Step, Verdict};
use super::same::rules;
use super::values::of_family;
use crate::diff::change::{Change, Class, Kind, join};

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
    pub open_objects: Vec<Pair>,
    visits: HashMap<Pair, usize>,
    /// The schemas whose loss of `null` has only been met where they are optional.
    null_dropped: HashSet<Pair>,
    changes: Vec<Change>,
    reported: HashSet<(Kind, String, String)>,
    /// How many breaks have been met, repeats included. A dropped `null` is not counted: it may
    /// be allowed, so it must not stand in for another break.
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
            null_dropped: HashSet::new(),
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

    /// Whether to look on past a narrowing. In a result, it is the widenings that matter.
    pub fn seeks_widenings(&self) -> bool {
        self.role == Role::Output
    }

    /// The path of the value being compared, or of its member `name`.
    pub fn field(&self, name: &str) -> String {
        let path = self
            .above
            .iter()
            .fold(String::new(), |path, (level, step)| match step {
                Step::Member { name, .. } => join(&path, name),
                Step::Extra(_) => join(&path, "*"),
                Step::Item(index) if *index < level.old.tuple_len() => format!("{path}[{index}]"),
                Step::Item(_) => format!("{path}[]"),
            });
        join(&path, name)
    }

    pub fn report(&mut self, change: Change) {
        self.breaks +=
            usize::from(change.class == Class::Breaking && change.kind != Kind::NullDropped);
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

    pub fn harmless(&mut self, field: &str, message: &str) {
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
        let is_optional = self.role == Role::Input
            && matches!(
                self.above.last(),
                Some((
                    _,
                    Step::Member {
                        is_optional: true,
                        ..
                    }
                ))
            );
        // Where it cannot be left out, the same loss is a break of another kind.
        let is_worse = !is_optional && self.null_dropped.remove(&pair);
        let is_recurring = !is_worse && self.open.contains(&pair);
        if !notes::compare(self, old, new, is_recurring) || is_recurring {
            return;
        }
        let visits = self.visits.entry(pair.clone()).or_default();
        *visits += 1;
        if *visits > MAX_PLACES && !is_worse {
            return;
        }
        let (Some(mut old_cases), Some(new_cases)) = (self.cases(old), self.cases(new)) else {
            return self.context.give_up();
        };
        if is_optional && self.drop_null(&mut old_cases, &new_cases, new) {
            self.null_dropped.insert(pair.clone());
        }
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
        if self.breaks == breaks || self.seeks_widenings() {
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
    pub fn values(&self, case: &Case<'a>) -> impl Iterator<Item = &'a Value> {
        let listed = case.listed().unwrap_or_default().into_iter();
        listed.filter(|value| self.context.accepts(&case.parts, value))
    }
}

pub fn level<'a>(old: &Case<'a>, new: &[&'a Value]) -> Level<'a> {
    Level {
        old: old.clone(),
        new: new.to_vec(),
    }
}
