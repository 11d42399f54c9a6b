//! Compares what an object or an array holds.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::Role;
use super::case::Case;
use super::context::{Parts, all_of, none_of};
use super::negate::{other_names, with_member};
use super::normal::members;
use super::proof::{self, Level, Proof, Step, Verdict};
use super::same::rules;
use super::walk::Walk;
use crate::diff::change::{Change, Kind};

impl<'a> Walk<'_, 'a> {
    pub fn items(&mut self, level: &Level<'a>, new: &Case<'a>) {
        let old = &level.old;
        let most = |case: &Case| case.counts("minItems", "maxItems").1;
        let distinct = old.tuple_len().max(new.tuple_len()) + 1;
        for index in 0..distinct.min(most(old)).min(most(new)) {
            self.descend(level, Step::Item(index), old.item(index), new.item(index));
        }
    }

    /// `heirs` are the other new cases that the old one's members may have moved to.
    pub fn members(&mut self, level: &Level<'a>, new: &Case<'a>, heirs: &[&Case<'a>]) {
        let (context, old) = (self.context, &level.old);
        let [was_required, is_required] =
            [old, new].map(|case| case.required().collect::<HashSet<_>>());
        let names = old.declared().chain(old.required());
        let names = names.chain(new.declared()).chain(new.required());
        let is_map =
            !self.is_at_root() && !old.has("properties") && old.has("additionalProperties");
        let mut seen = HashSet::new();
        for name in names.filter(|&name| seen.insert(name)) {
            let (was, mut now) = (old.property(context, name), new.property(context, name));
            let existed = old.declares(name) || was_required.contains(name);
            let exists = new.declares(name) || is_required.contains(name);
            if old.declares(name) && !exists {
                let heir = heirs.iter().find(|heir| heir.declares(name));
                match heir.filter(|_| self.role == Role::Input) {
                    Some(heir) => {
                        self.moved(level, name, &now);
                        now = heir.property(context, name);
                    }
                    None if self.is_free_form(new) => {}
                    None => {
                        self.removed(level, name, &now, new);
                        continue;
                    }
                }
            }
            let field = self.field(name);
            if !existed && self.role == Role::Output && !self.had_room(old, new, name, &was) {
                let message = "New, and the old schema did not allow it.";
                self.report(Change::new(Kind::ConstraintWidened, field, message));
                continue;
            }
            let required = || context.keep(json!({"required": [name]}));
            match (was_required.contains(name), is_required.contains(name)) {
                (false, true) => {
                    let message = if existed {
                        "Now required."
                    } else {
                        "New, and required."
                    };
                    let change = Change::new(Kind::NewlyRequired, field.clone(), message);
                    self.check_plain(level, required(), change);
                }
                (true, false)
                    if proof::verdict(context, new, &[required()]) != Verdict::AllPass =>
                {
                    let message = "No longer required.";
                    self.report(Change::new(Kind::NoLongerRequired, field.clone(), message));
                }
                (false, false) if !existed => {
                    let message = "New, and optional.";
                    self.report(Change::new(Kind::ParameterAdded, field.clone(), message));
                }
                _ => {}
            }
            if existed {
                let is_optional = !is_required.contains(name);
                self.descend(level, Step::Member { name, is_optional }, was, now);
            } else if !is_closed(&was) && (is_map || !was.iter().all(|part| is_anything(part))) {
                // The old schema promised to take this name, as one of a map's.
                let test = context.keep(json!({"properties": {name: all_of(&now)}}));
                let message =
                    "Now has a schema of its own, which rejects some of the map's values.";
                self.check(
                    level,
                    &[test],
                    Change::new(Kind::ConstraintNarrowed, field, message),
                );
            }
        }
        self.undeclared(level, new);
    }

    /// Whether `old`, which held the undeclared `name` to `was`, took all that `new` has there.
    fn had_room(&self, old: &Case<'a>, new: &Case<'a>, name: &str, was: &[&Value]) -> bool {
        let fits = || {
            let test = json!({"properties": {name: all_of(was)}});
            proof::verdict(self.context, new, &[self.context.keep(test)]) == Verdict::AllPass
        };
        !old.has("unevaluatedProperties") && (was.iter().all(|part| is_anything(part)) || fits())
    }

    /// Whether members that `new` does not declare can still be sent and be understood.
    fn is_free_form(&self, new: &Case) -> bool {
        self.role == Role::Input
            && !new.has("properties")
            && !self.is_at_root()
            && (!new.has("type") || new.each("additionalProperties").any(Value::is_object))
    }

    /// Checks a member that only another alternative declares. This one holds it to `now`.
    fn moved(&mut self, level: &Level<'a>, name: &str, now: &[&Value]) {
        let message = "Now belongs to only some of the alternatives.";
        let field = self.field(name);
        let test = self
            .context
            .keep(json!({"properties": {name: all_of(now)}}));
        let change = Change::new(Kind::ConstraintNarrowed, &field, message);
        if now.iter().all(|part| is_anything(part)) || !self.check(level, &[test], change) {
            self.report(Change::new(Kind::ConstraintWidened, field, message));
        }
    }

    fn removed(&mut self, level: &Level<'a>, name: &str, now: &[&Value], new: &Case) {
        let mut change = Change::new(Kind::ParameterRemoved, self.field(name), "Removed.");
        let refused = match new.has("unevaluatedProperties") {
            true => Some(json!({})),
            false => (!now.iter().all(|part| is_anything(part))).then(|| none_of(now)),
        };
        match refused.map(|value| self.prove(level, with_member(name, value))) {
            Some(Proof::Example(example)) => change.example = Some(example),
            None if self.role == Role::Input => {
                change.message +=
                    " The schema does not forbid it, but the server may refuse or ignore it.";
            }
            _ => {}
        }
        self.report(change);
    }

    /// Compares `additionalProperties` and `patternProperties`.
    fn undeclared(&mut self, level: &Level<'a>, new: &Case<'a>) {
        let (context, old) = (self.context, &level.old);
        let names = old.declared().chain(new.declared());
        let declared: Map<_, _> = names.map(|name| (name.to_owned(), json!({}))).collect();
        let [was, now]: [Parts; 2] = [old, new].map(|c| c.each("additionalProperties").collect());
        let [old_patterns, new_patterns] = [old, new].map(patterns);
        let keys = |patterns: &[(&'a str, _)]| patterns.iter().map(|p| p.0).collect::<Vec<_>>();
        let is_simple = |case: &Case| {
            let speaks = |part: &&&Value| UNDECLARED.iter().any(|key| part.get(key).is_some());
            !case.has("patternProperties") || case.parts.iter().filter(speaks).count() == 1
        };
        // What one side says about the names that neither declares.
        let others = |case: &Case| {
            let said = case.parts.iter().map(|part| {
                let mut said = json!({"properties": declared});
                for (key, rule) in rules(part).filter(|(key, _)| UNDECLARED.contains(key)) {
                    said[key] = rule.clone();
                }
                said
            });
            let mut said: Vec<_> = said.filter(|said| members(said).count() > 1).collect();
            context.keep(if said.len() == 1 {
                said.remove(0)
            } else {
                json!({"allOf": said})
            })
        };
        let comparable = keys(&old_patterns) == keys(&new_patterns);
        if !(comparable && is_simple(old) && is_simple(new)) {
            let message = "The rules for undeclared members changed.";
            let speaks = |case: &Case| UNDECLARED.iter().any(|key| case.has(key));
            let change = Change::new(Kind::ConstraintNarrowed, self.field(""), message);
            let narrows = speaks(new) && self.check(level, &[others(new)], change);
            if (!narrows || self.seeks_widenings())
                && speaks(old)
                && proof::verdict(context, new, &[others(old)]) != Verdict::AllPass
            {
                self.say(Kind::ConstraintWidened, message);
            }
            return;
        }
        for ((pattern, was), (_, now)) in old_patterns.iter().zip(&new_patterns) {
            let name =
                json!({"pattern": pattern, "not": {"enum": Vec::from_iter(declared.keys())}});
            self.descend(level, Step::Extra(name), vec![was], vec![now]);
        }
        match (is_closed(&was), is_closed(&now)) {
            (true, true) => {}
            (false, true) => {
                let message = "Undeclared members are no longer allowed.";
                let change = Change::new(Kind::AdditionalPropertiesClosed, self.field(""), message);
                self.check_plain(level, others(new), change);
            }
            (true, false) if new.each("unevaluatedProperties").any(|rule| *rule == false) => {}
            (true, false) => {
                self.say(
                    Kind::AdditionalPropertiesOpened,
                    "Undeclared members are now allowed.",
                );
            }
            (false, false) if was.is_empty() && now.is_empty() => {}
            (false, false) => {
                let named = if now.is_empty() { old } else { new };
                self.descend(level, Step::Extra(other_names(others(named))), was, now);
            }
        }
    }
}

const UNDECLARED: [&str; 2] = ["patternProperties", "additionalProperties"];

fn patterns<'a>(case: &Case<'a>) -> Vec<(&'a str, &'a Value)> {
    let mut patterns: Vec<_> = case.each("patternProperties").flat_map(members).collect();
    patterns.sort_by_key(|(pattern, _)| *pattern);
    patterns
}

fn is_closed(parts: &[&Value]) -> bool {
    parts.iter().any(|part| **part == false)
}

fn is_anything(schema: &Value) -> bool {
    *schema != false && schema.get("$ref").is_none() && rules(schema).next().is_none()
}
