//! Reads the arguments again with one change, within a bound on the work.

use std::collections::HashSet;

use serde_json::Value;

use super::complaint::{self, Complaints, Refusal, Trace};
use super::node::Node;
use crate::check::{Address, Problems};

/// Stands for bytes that no JSON type takes. It is known by its address.
pub static SPOILED: Value = Value::Bool(false);

/// The probes of one step may read this many values, or the whole call [`FEWEST_PROBES`] times.
const MOST_VALUES: usize = 2_000_000;
const FEWEST_PROBES: usize = 32;

/// Decodes every parameter from the arguments, and returns the first refusal.
pub type Read<'a> = &'a dyn Fn(Node) -> Option<Refusal>;

pub enum Probe<'a> {
    Nothing,
    /// Changes nothing, and has the names of each enum compared.
    Names,
    /// Leaves these members out.
    Hide(&'a HashSet<Address>),
    Replace(Address, &'a Value),
    /// Sends these members twice. A struct then names the field that each belongs to.
    Repeat(&'a HashSet<Address>),
    /// Sends this member again, spoiled. Whatever reads its key then complains.
    RepeatSpoiled(Address),
    /// Puts spoiled bytes right after this part, under its key if it has one. The part itself
    /// is replaced too, if there is a value for that.
    Follow(Address, Option<&'a Value>),
}

impl Probe<'_> {
    pub fn hides(&self, member: &Value) -> bool {
        matches!(self, Self::Hide(hidden) if hidden.contains(&Address::of(member)))
    }

    pub fn follows(&self, part: &Value) -> bool {
        matches!(self, Self::Follow(address, _) if *address == Address::of(part))
    }

    pub fn repeats_any(&self) -> bool {
        matches!(self, Self::Repeat(_) | Self::RepeatSpoiled(_))
    }

    /// What to send under the key of `member` a second time, if anything.
    pub fn repetition<'v>(&self, member: &'v Value) -> Option<&'v Value> {
        match self {
            Self::Repeat(members) => members.contains(&Address::of(member)).then_some(member),
            Self::RepeatSpoiled(address) => (*address == Address::of(member)).then_some(&SPOILED),
            _ => None,
        }
    }
}

/// Runs `read` on `arguments` as they are, unless `serde` stalls on them.
pub fn observe<T>(arguments: &Value, read: impl FnOnce(Node) -> T) -> Option<(T, Trace)> {
    let most = most_complaints(count_values(arguments));
    complaint::trace(most, || read(Node::new(arguments, &Probe::Nothing)))
}

pub struct Prober<'a> {
    arguments: &'a Value,
    read: Read<'a>,
    values: usize,
    left: usize,
    /// Whether a probe was not run, or did not end.
    gave_up: bool,
}

/// What came of one probe.
pub struct Outcome {
    pub refusal: Option<Refusal>,
    pub trace: Trace,
}

impl<'a> Prober<'a> {
    pub fn new(arguments: &'a Value, read: Read<'a>) -> Self {
        let values = count_values(arguments);
        Self {
            arguments,
            read,
            values,
            left: MOST_VALUES.max(FEWEST_PROBES * values),
            gave_up: false,
        }
    }

    pub fn run(&mut self, probe: &Probe) -> Option<Outcome> {
        let read = || (self.read)(Node::new(self.arguments, probe));
        let most = most_complaints(self.values);
        let outcome = (self.left >= self.values).then(|| complaint::trace(most, read));
        let Some((refusal, trace)) = outcome.flatten() else {
            (self.left, self.gave_up) = (0, true);
            return None;
        };
        // A complaint costs as much as reading many values.
        self.left = self.left.saturating_sub(self.values + 4 * trace.total + 16);
        Some(Outcome { refusal, trace })
    }

    /// The complaints that were made in one part of a buffer, if its two ends can be found.
    pub(super) fn complaints_in(&mut self, part: &Value) -> Option<Complaints> {
        let mut mark = |other| {
            self.run(&Probe::Follow(Address::of(part), other))?
                .trace
                .mark
        };
        // Unless spoiled bytes come first, `serde` saw the follower before it read the part.
        let start = mark(Some(&SPOILED)).filter(|start| start.is_spoiled)?;
        mark(None)?.before.without(&start.before)
    }

    /// Refuses the call if a question about it is still open.
    pub fn finish(&self, problems: &mut Problems) {
        if self.gave_up && problems.is_empty() {
            let advice = "too many values here could be read in more than one way to check them \
                          all; send fewer in one call.";
            problems.add("", advice);
        }
    }
}

fn most_complaints(values: usize) -> usize {
    200_000 + 64 * values
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(count_values).sum::<usize>(),
        Value::Object(members) => 1 + members.values().map(count_values).sum::<usize>(),
        _ => 1,
    }
}
