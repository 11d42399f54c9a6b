//! Finds the members that `serde` let go when it discarded an error.
//!
//! A member reached the tool if spoiling it makes `serde` complain more than it did.

use std::collections::HashSet;

use serde_json::Value;

use super::choices::Excess;
use super::probe::{Probe, Prober, SPOILED};
use super::region::Region;
use crate::check::{Address, Problems};
use crate::schema::Record;
use crate::text;

pub struct Losses<'v> {
    arguments: &'v Value,
    /// How many complaints the real reading made.
    baseline: usize,
    /// Fields whose errors stop the whole reading, so that they cannot be lost. `None`
    /// stands for the entries of a map.
    never_lost: HashSet<(*const Record, Option<&'v str>)>,
    /// Sets of keys that were found whole. Without a surprise, only the keys matter.
    whole: HashSet<(*const Record, Vec<&'v str>)>,
    is_unsure: bool,
}

#[derive(PartialEq)]
enum Fate {
    NeverLost,
    Kept,
    Lost,
}

impl<'v> Losses<'v> {
    pub fn new(arguments: &'v Value, baseline: usize) -> Self {
        Self {
            arguments,
            baseline,
            never_lost: HashSet::new(),
            whole: HashSet::new(),
            is_unsure: false,
        }
    }

    /// Whether the probes ran out while there was cause to think that something was lost.
    pub fn is_unsure(&self) -> bool {
        self.is_unsure
    }

    pub fn find(
        &mut self,
        region: &Region<'_, 'v>,
        excess: Excess,
        prober: &mut Prober,
        problems: &mut Problems,
    ) {
        for &(record, object) in &region.objects {
            let mut missed = region.complaints.missing.iter().map(|(name, _)| *name);
            let missed =
                missed.find(|name| record.field(name).is_some() && object.get(name).is_none());
            let members = || object.as_object().into_iter().flatten();
            let named = members().filter(|(key, _)| record.field(key).is_some());
            // A map is kept or lost whole, so one entry speaks for all.
            let entry = members().find(|(key, _)| record.field(key).is_none());
            // A `null` says that a member is not given, so nothing is lost with it.
            let suspects: Vec<_> = named.filter(|(_, it)| !it.is_null()).chain(entry).collect();

            let keys = suspects.iter().map(|(key, _)| key.as_str()).collect();
            if !self.whole.insert((record, keys)) && excess == Excess::Mismatches {
                continue;
            }
            let mut lost = Vec::new();
            for (key, member) in suspects {
                let field = (record as *const _, record.field(key).map(|_| key.as_str()));
                // Whether a later variant takes over depends on the other values too.
                if excess < Excess::FallsThrough && self.never_lost.contains(&field) {
                    continue;
                }
                match self.fate((record, key, member), excess, prober) {
                    Some(Fate::NeverLost) => drop(self.never_lost.insert(field)),
                    Some(Fate::Kept) => {}
                    Some(Fate::Lost) => lost.push(text::quote(key)),
                    None => self.is_unsure |= missed.is_some() || excess > Excess::Mismatches,
                }
            }
            if !lost.is_empty() {
                let reason = region.complaints.reason.as_deref();
                let reason = reason.filter(|_| excess > Excess::Mismatches);
                self.refuse(
                    object,
                    text::list(lost.into_iter()),
                    (missed, reason),
                    problems,
                );
            }
        }
    }

    /// Repeating the member leaves all before it as it was. But a flattened enum reads only
    /// the first of two equal keys, so the member itself is spoiled as well.
    fn fate(
        &self,
        (record, key, member): (&Record, &str, &Value),
        excess: Excess,
        prober: &mut Prober,
    ) -> Option<Fate> {
        let address = Address::of(member);
        let repeated = prober.run(&Probe::RepeatSpoiled(address))?;
        // What a failed `Option` leaves unread goes to a map beside it, which then complains.
        let is_left_over = record.is_open()
            && record.field(key).is_some()
            && !repeated.trace.duplicates.contains(&key);
        let is_noticed = repeated.refusal.is_some() || repeated.trace.total != self.baseline;
        if is_noticed && repeated.refusal.is_none() && !is_left_over {
            return Some(Fate::Kept);
        }
        let spoiled = prober.run(&Probe::Replace(address, &SPOILED))?;
        Some(match spoiled.refusal {
            Some(_) if is_left_over => Fate::Kept,
            Some(_) => Fate::NeverLost,
            // Its key is read. Its value is not, if spoiling it only swaps one discarded error for another.
            None if is_noticed => {
                let is_swapped = spoiled.trace.total == self.baseline && spoiled.trace.spoiled > 0;
                match is_swapped && excess > Excess::Mismatches {
                    true => Fate::Lost,
                    false => Fate::Kept,
                }
            }
            None if spoiled.trace.total > self.baseline => Fate::Kept,
            None => Fate::Lost,
        })
    }

    fn refuse(
        &self,
        object: &Value,
        lost: String,
        why: (Option<&str>, Option<&str>),
        problems: &mut Problems,
    ) {
        let (key, text) = match why {
            (_, Some(reason)) => (None, format!("{reason}, so the tool would not get {lost}.")),
            (Some(missed), _) => (
                Some(missed),
                format!("missing; it must be sent with {lost}."),
            ),
            _ => (None, format!("the tool cannot read {lost} as sent.")),
        };
        problems.add_at(self.arguments, Address::of(object), key, text);
    }
}
