//! What a check found. It holds no words, since a union throws most verdicts away.

use std::rc::Rc;

use serde_json::Value;

use super::json_text::Unfit;
use super::scalar::Slip;
use crate::schema::{Record, Rule, Shape, Union};

/// The most problems that one answer lists.
pub const MOST_PROBLEMS: usize = 50;

#[derive(Clone, Default)]
pub struct Verdict<'s> {
    /// Problems that `serde` or a validator would refuse as well.
    pub wrong: usize,
    /// How many of those, and of the slips, `serde` would not notice, such as a bound.
    pub unseen: usize,
    /// How many of the unseen are strings that break a format or a pattern. A type that
    /// parses itself would notice those after all.
    pub misspelled: usize,
    /// Keys that `serde` would drop.
    pub dropped: usize,
    /// Whether `serde` would drop a key, perhaps in another variant than the one reported on.
    pub drops_keys: bool,
    pub slips: usize,
    /// How many of the value's own members the shape knows. It tells which variant was meant.
    pub known_members: usize,
    /// How many values `serde` would visit, retries of untagged variants included.
    pub work: usize,
    pub finding: Finding<'s>,
}

#[derive(Clone, Default)]
pub enum Finding<'s> {
    #[default]
    Nothing,
    Slip(Slip),
    /// A `null` that stands for a member left out.
    Unset,
    /// JSON text, what it holds, and what was found in that.
    Parsed(Rc<(Value, Finding<'s>)>),
    Problem(Problem<'s>),
    Inside(Rc<[(Step, Finding<'s>)]>),
}

#[derive(Clone, Copy)]
pub enum Problem<'s> {
    Expected(&'s Shape),
    Unknown(&'s Record),
    /// A key of a later variant, which `serde` would drop by taking this one.
    Shadowed(&'s Shape),
    /// A key of another variant than the one that the other keys belong to.
    Mixed,
    Tag(&'s Union),
    Repeated,
    Text(Unfit),
    Breaks(&'s Rule),
}

#[derive(Clone)]
pub enum Step {
    Here,
    Key(String),
    Index(usize),
}

impl<'s> Verdict<'s> {
    pub fn fits() -> Self {
        Self {
            work: 1,
            ..Self::default()
        }
    }

    pub fn wrong(problem: Problem<'s>) -> Self {
        Self {
            wrong: 1,
            finding: Finding::Problem(problem),
            ..Self::fits()
        }
    }

    /// A problem that `serde` would let pass.
    pub fn unseen(problem: Problem<'s>) -> Self {
        Self {
            unseen: 1,
            ..Self::wrong(problem)
        }
    }

    pub fn slipped(finding: Finding<'s>) -> Self {
        Self {
            slips: 1,
            finding,
            ..Self::fits()
        }
    }

    pub fn faults(&self) -> usize {
        self.wrong + self.dropped
    }

    pub fn is_exact(&self) -> bool {
        self.faults() + self.slips == 0
    }

    /// Whether `serde` would read the value as it stands, even if by dropping keys.
    pub fn is_readable(&self) -> bool {
        self.wrong + self.slips == self.unseen
    }

    /// This verdict on a union, given that `serde` would take the variant that `read` is about.
    pub fn read_as(self, read: Self) -> Self {
        // Naming the dropped keys helps more than saying that no variant fits.
        if self.faults() > 0 && read.dropped > 0 && read.known_members >= self.known_members {
            return read;
        }
        Self {
            unseen: self.wrong + self.slips,
            misspelled: read.misspelled,
            drops_keys: read.drops_keys,
            ..self
        }
    }
}

/// Adds up the verdicts on the members of one array or object.
#[derive(Default)]
pub struct Tally<'s> {
    total: Verdict<'s>,
    findings: Vec<(Step, Finding<'s>)>,
}

impl<'s> Tally<'s> {
    pub fn add(&mut self, step: impl FnOnce() -> Step, member: Verdict<'s>) {
        let total = &mut self.total;
        // `serde` stops at the first member that it refuses.
        if total.wrong <= total.unseen {
            total.work = total.work.saturating_add(member.work);
        }
        let listed = total.faults() < MOST_PROBLEMS;
        total.wrong += member.wrong;
        total.unseen += member.unseen;
        total.misspelled += member.misspelled;
        total.dropped += member.dropped;
        total.drops_keys |= member.drops_keys;
        total.slips += member.slips;
        if listed && !member.is_exact() {
            self.findings.push((step(), member.finding));
        }
    }

    pub fn finish(self, known_members: usize) -> Verdict<'s> {
        Verdict {
            known_members,
            work: self.total.work.saturating_add(1),
            finding: match self.findings.is_empty() {
                true => Finding::Nothing,
                false => Finding::Inside(self.findings.into()),
            },
            ..self.total
        }
    }
}

impl<'s> Finding<'s> {
    /// This finding on `variant`, given that a later variant knows every key.
    pub fn shadowed_by(&self, variant: &'s Shape) -> Self {
        match self {
            Self::Problem(Problem::Unknown(_) | Problem::Mixed) => {
                Self::Problem(Problem::Shadowed(variant))
            }
            _ => self.map(|_, finding| finding.shadowed_by(variant)),
        }
    }

    /// This finding on one variant of `union`, whose other variants may know its unknown keys.
    pub fn among_variants(&self, union: &Shape) -> Self {
        self.map(|step, finding| match (step, finding) {
            (Step::Key(key), Self::Problem(Problem::Unknown(_))) if union.names(key) => {
                Self::Problem(Problem::Mixed)
            }
            _ => finding.clone(),
        })
    }

    fn map(&self, change: impl Fn(&Step, &Self) -> Self) -> Self {
        let Self::Inside(findings) = self else {
            return self.clone();
        };
        let changed = findings
            .iter()
            .map(|(step, it)| (step.clone(), change(step, it)));
        Self::Inside(changed.collect())
    }

    /// Applies every slip to the value that was checked.
    pub fn mend(&self, value: &mut Value) {
        match self {
            Self::Nothing | Self::Unset | Self::Problem(_) => {}
            Self::Slip(slip) => {
                if let Some(mended) = slip.mend(value) {
                    *value = mended;
                }
            }
            Self::Parsed(parsed) => {
                *value = parsed.0.clone();
                parsed.1.mend(value);
            }
            Self::Inside(findings) => {
                for (step, finding) in findings.iter() {
                    let member = match (step, finding, &mut *value) {
                        (Step::Key(key), Self::Unset, Value::Object(members)) => {
                            members.shift_remove(key);
                            continue;
                        }
                        (Step::Here, _, value) => Some(value),
                        (Step::Key(key), _, value) => value.get_mut(key),
                        (Step::Index(at), _, value) => value.get_mut(at),
                    };
                    if let Some(member) = member {
                        finding.mend(member);
                    }
                }
            }
        }
    }
}
