//! Tells whether `serde` took the variant of an untagged enum that the value is valid for.
//!
//! It complains at least once for each variant that it passes over. So too few complaints
//! mean that it took an earlier one, and surprises to spare that it may have taken a later.

use std::collections::HashMap;

use serde_json::Value;

use super::aliases::Aliases;
use super::probe::{Probe, Prober, SPOILED};
use super::region::Region;
use crate::check::{self, Address, Fit, Problems, Survey};
use crate::schema::{Definitions, Kind, Shape, Union};

/// A value for an untagged enum.
pub struct Choice<'s, 'v> {
    pub union: &'s Union,
    /// The first variant that the value is valid for.
    pub meant: usize,
    pub value: &'v Value,
}

/// What the complaints that no choice accounts for may mean.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excess {
    /// Nothing, or that a flattened `Option` lacks a field.
    Mismatches,
    /// That a type refused a value which fits its schema.
    Surprises,
    /// That, and a later variant would take the value by dropping keys.
    FallsThrough,
}

pub struct Choices<'s, 'v> {
    definitions: &'s Definitions,
    survey: Survey<'s>,
    arguments: &'v Value,
    /// Whether each enum tries its variants in turn. One with a `Deserialize` of its own need not.
    tries_in_turn: HashMap<*const Union, bool>,
    aliases: Aliases,
}

impl<'s> Choice<'s, '_> {
    fn earlier(&self) -> &'s [Shape] {
        &self.union.variants[..self.meant]
    }

    /// Whether a surprise decides if `serde` takes a variant that the value is not valid for.
    pub fn is_doubtful(&self, survey: &mut Survey<'s>) -> bool {
        let mut variants = self.union.variants.iter();
        variants.any(|it| !matches!(survey.fit(it, self.value), Fit::Exact | Fit::Unreadable))
    }

    /// Whether `serde` may read a part of the value as something else first.
    pub fn rereads_parts(&self, survey: &mut Survey<'s>) -> bool {
        let mut earlier = self.earlier().iter();
        earlier.any(|variant| survey.knows_a_part(variant, self.value))
    }

    /// The fewest complaints on the way to the variant meant. The tagged variants of a
    /// partly untagged enum are tried as one.
    fn attempts(&self) -> usize {
        let untagged = self
            .earlier()
            .iter()
            .filter(|it| it.is_untagged_variant)
            .count();
        let passes_tagged =
            untagged < self.meant && self.union.variants[self.meant].is_untagged_variant;
        untagged + usize::from(passes_tagged)
    }
}

impl<'s, 'v> Choices<'s, 'v> {
    pub fn new(definitions: &'s Definitions, arguments: &'v Value) -> Self {
        Self {
            definitions,
            survey: Survey::new(definitions),
            arguments,
            tries_in_turn: HashMap::new(),
            aliases: Aliases::default(),
        }
    }

    /// Adds a problem for a choice that went wrong. Otherwise, says if complaints are left over.
    pub fn judge(
        &mut self,
        region: &Region<'s, 'v>,
        prober: &mut Prober,
        problems: &mut Problems,
    ) -> Option<Excess> {
        let complaints = &region.complaints;
        let is_lone = region.choices.len() == 1;
        let is_crowded = !is_lone || complaints.surprises > 0;
        let (mut attempts, mut rivals) = (0, Vec::new());
        for choice in &region.choices {
            attempts += choice.attempts();
            for variant in choice.earlier() {
                match self.survey.fit(variant, choice.value) {
                    // Other complaints could make up for the one that an alias saves.
                    Fit::Unreadable if is_crowded => {
                        let shape = (self.definitions, variant);
                        if self.aliases.make_readable(shape, choice.value, prober) {
                            self.refuse_earlier(choice, variant, problems);
                            return None;
                        }
                    }
                    Fit::Unreadable => {}
                    _ => rivals.push((choice, variant)),
                }
            }
        }

        // Only a surprise gets `serde` past an earlier variant that it can read. Among several
        // choices it may be another's.
        let is_excused = is_lone && complaints.surprises >= rivals.len();
        for &(choice, variant) in &rivals {
            if !is_excused && self.is_derived(choice, prober) {
                self.refuse_earlier(choice, variant, problems);
                return None;
            }
        }
        let made = complaints.total - of_absent_options(region);
        if made < attempts {
            let derived =
                |choice: &&Choice| choice.attempts() > 0 && self.is_derived(choice, prober);
            let derived: Vec<_> = region.choices.iter().filter(derived).collect();
            attempts = derived.iter().map(|choice| choice.attempts()).sum();
            if let Some(choice) = derived.first().filter(|_| made < attempts) {
                let taken = &choice.earlier()[made.min(choice.meant - 1)];
                self.refuse_earlier(choice, taken, problems);
                return None;
            }
        }

        let excess = complaints
            .total
            .checked_sub(attempts)
            .filter(|&it| it > 0)?;
        let spare = complaints
            .surprises
            .saturating_sub(rivals.len())
            .min(excess);
        if spare == 0 {
            return Some(Excess::Mismatches);
        }
        let mut excess = Excess::Surprises;
        for choice in &region.choices {
            let later = choice.union.variants[choice.meant + 1..].iter();
            let fits = later.map(|variant| self.survey.fit(variant, choice.value));
            let fits: Vec<_> = fits.filter(|&fit| fit != Fit::Unreadable).collect();
            // Each spare surprise may have moved `serde` on by one variant that it can read.
            for (index, &fit) in fits.iter().enumerate().take(spare) {
                let is_passed = is_lone && index + 1 < fits.len().min(spare);
                match fit {
                    Fit::Exact | Fit::Unreadable => {}
                    Fit::DropsKeys => excess = Excess::FallsThrough,
                    Fit::Misspelled if is_passed => {}
                    Fit::Misspelled | Fit::Breaks => {
                        let reason = complaints.reason.as_deref().unwrap_or_default();
                        let at = Address::of(choice.value);
                        problems.add_at(self.arguments, at, None, format_args!("{reason}."));
                        return None;
                    }
                }
            }
        }
        Some(excess)
    }

    /// A derived enum offers spoiled bytes to every variant, and then gives up in its own words.
    fn is_derived(&mut self, choice: &Choice, prober: &mut Prober) -> bool {
        *self.tries_in_turn.entry(choice.union).or_insert_with(|| {
            let outcome = prober.run(&Probe::Replace(Address::of(choice.value), &SPOILED));
            outcome.is_none_or(|it| it.trace.spoiled > 1 || it.trace.derived_gave_up)
        })
    }

    fn refuse_earlier(&self, choice: &Choice, taken: &Shape, problems: &mut Problems) {
        let form = check::expected(self.definitions, taken, Some(choice.value));
        // The form of an array or an object leaves out the constraints on its parts.
        let mut faults = Problems::default();
        if choice.value.is_object()
            || choice.value.is_array() && matches!(taken.kind, Kind::Array(_))
        {
            check::conform(
                self.definitions,
                taken,
                &mut choice.value.clone(),
                &mut faults,
            );
        }
        let why = match faults.in_one_line().trim_end_matches('.') {
            "" => "which it is not".to_owned(),
            faults => format!("whose rules it breaks ({faults})"),
        };
        let text = format_args!(
            "the tool would take this for {form}, {why}; send that, or a value that cannot be \
             mistaken for it."
        );
        problems.add_at(self.arguments, Address::of(choice.value), None, text);
    }
}

/// How many of a region's complaints come from a flattened `Option` that lacks a field.
fn of_absent_options(region: &Region) -> usize {
    let is_of_option = |name: &str| {
        let is_required_in = |variant: &Shape| {
            variant.any(&|part| match &part.kind {
                Kind::Object(record) => record.field(name).is_some_and(|field| field.required),
                kind => matches!(kind, Kind::Recursion(_)),
            })
        };
        let mut earlier = region.choices.iter().flat_map(Choice::earlier);
        let mut objects = region.objects.iter();
        objects.any(|(record, value)| record.field(name).is_some() && value.get(name).is_none())
            && !earlier.any(is_required_in)
    };
    let missing = region.complaints.missing.iter();
    missing
        .filter(|(name, _)| is_of_option(name))
        .map(|(_, times)| times)
        .sum()
}
