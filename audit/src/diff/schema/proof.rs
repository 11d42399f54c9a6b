//! Settles whether a rule loses values, and builds the whole arguments that show it.

use serde_json::{Value, json};

use super::case::Case;
use super::context::{Context, Parts, none_of};
use super::negate::{with_extra, with_item, with_member};
use super::normal::{holds_schemas, members};
use super::same::rules;
use super::{sample, scalars};

/// Whether some values of a case fail a schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    AllPass,
    SomeFail,
    Unknown,
}

/// Puts the values of `case` to the schemas in `test`.
pub fn verdict<'a>(context: &Context<'a>, case: &Case<'a>, test: &[&'a Value]) -> Verdict {
    let failing = case.and(&[context.keep(none_of(test))]);
    if sample::find(context, &failing, &|_| true).is_some() {
        return Verdict::SomeFail;
    }
    let always_matches = |part: &&Value| {
        let pattern = part["pattern"]
            .as_str()
            .filter(|_| members(part).count() == 1);
        pattern.is_some_and(|pattern| scalars::always_matches(case, pattern))
    };
    if test.iter().all(always_matches) {
        return Verdict::AllPass;
    }
    // Leaving rules out of the case can only add values, and one odd member cannot then get in
    // the way of a simple question.
    let plain = |part: &&Value| {
        let plain = rules(part).filter(|(keyword, _)| !holds_schemas(keyword));
        context.keep(
            plain
                .map(|(keyword, rule)| (keyword, rule.clone()))
                .collect(),
        )
    };
    let outline: Parts = case.and(&[]).iter().map(plain).collect();
    let is_plain = |part: &&Value| members(part).all(|(k, _)| !holds_schemas(k) && k != "$ref");
    if test.iter().all(is_plain) && context.covers(test, &outline) == Some(true) {
        return Verdict::AllPass;
    }
    match context.covers(test, &case.and(&[])) {
        Some(true) => Verdict::AllPass,
        Some(false) => Verdict::SomeFail,
        None => Verdict::Unknown,
    }
}

/// How a value sits in the one that holds it.
#[derive(Clone)]
pub enum Step<'a> {
    Member {
        name: &'a str,
        /// Whether the new schema lets it be left out.
        is_optional: bool,
    },
    /// An undeclared member, whose name matches this schema.
    Extra(Value),
    Item(usize),
}

impl Step<'_> {
    /// The schema of the values that hold, at this step, one that matches `inner`.
    pub fn holding(&self, inner: Value) -> Value {
        match self {
            Self::Member { name, .. } => with_member(name, inner),
            Self::Extra(name) => with_extra(name.clone(), inner),
            Self::Item(index) => with_item(*index, inner),
        }
    }
}

/// One level of the arguments: the old case that the walk is in, and all that is accepted there now.
#[derive(Clone)]
pub struct Level<'a> {
    pub old: Case<'a>,
    pub new: Parts<'a>,
}

/// What became of a value that one rule rejects, on the way up to whole arguments.
pub enum Proof {
    /// The old schema accepts these arguments and the new one does not.
    Example(Value),
    /// Nothing is lost: another branch of a union takes whatever this one no longer does.
    Harmless,
    /// Another branch took each value that was tried, but may not take all.
    Unsettled,
    /// No arguments could be built.
    Unbuilt,
}

/// Builds arguments around a value at `here` that matches `wanted`, under the levels `above`.
pub fn prove<'a>(
    context: &Context<'a>,
    above: &[(Level<'a>, Step<'a>)],
    here: &Level<'a>,
    wanted: Value,
) -> Proof {
    let mut proof = lost_value(context, here, wanted);
    for (level, step) in above.iter().rev() {
        proof = match proof {
            Proof::Example(value) => {
                lost_value(context, level, step.holding(json!({"enum": [value]})))
            }
            other => return other,
        };
    }
    proof
}

fn lost_value<'a>(context: &Context<'a>, level: &Level<'a>, wanted: Value) -> Proof {
    let old = level.old.and(&[context.keep(wanted)]);
    let is_lost = |value: &Value| !context.accepts(&level.new, value);
    let first = sample::find(context, &old, &|_| true);
    let is_built = first.is_some();
    let steered = || {
        let parts = [&old[..], &[context.keep(none_of(&level.new))]].concat();
        is_built.then(|| sample::find(context, &parts, &is_lost))?
    };
    let is_covered = || context.covers(&level.new, &level.old.and(&[])) == Some(true);
    match first.filter(is_lost).or_else(steered) {
        Some(value) => Proof::Example(value),
        None if is_covered() => Proof::Harmless,
        None if is_built => Proof::Unsettled,
        None => Proof::Unbuilt,
    }
}
