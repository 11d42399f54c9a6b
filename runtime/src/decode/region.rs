//! Sorts a reading's complaints by region, and has each region judged.

use std::collections::HashMap;

use serde_json::Value;

use super::choices::{Choice, Choices, Excess};
use super::complaint::{Complaints, Trace};
use super::losses::Losses;
use super::probe::{Prober, Read};
use crate::check::{Address, Part, Problems, Survey};
use crate::schema::{Definitions, Kind, Record, Shape};

/// A part that `serde` buffered, and all inside it that has no complaints of its own.
#[derive(Default)]
pub struct Region<'s, 'v> {
    pub complaints: Complaints,
    pub choices: Vec<Choice<'s, 'v>>,
    pub objects: Vec<(&'s Record, &'v Value)>,
}

/// Adds a problem wherever a reading that succeeded did not take `arguments` as `shape` does.
///
/// Unless they `were_typed` by that shape, a value of the wrong type is as good as a surprise.
pub fn verify(
    (definitions, shape): (&Definitions, &Shape),
    arguments: &Value,
    (read, trace): (Read, &Trace),
    were_typed: bool,
    problems: &mut Problems,
) {
    if let Some(refusal) = &trace.escaped {
        // A deserializer of the author's went on without the value.
        return refusal.report(arguments, problems);
    }
    if let Some(member) = trace.skipped {
        return problems.add_at(
            arguments,
            member,
            None,
            "the tool does not read this; leave it out.",
        );
    }

    let regions = regions((definitions, shape), arguments, (read, trace));
    let mut prober = Prober::new(arguments, read);
    let mut choices = Choices::new(definitions, arguments);
    let mut losses = Losses::new(arguments, trace.total);
    for region in &regions {
        let before = problems.count();
        let mut excess = choices.judge(region, &mut prober, problems);
        // An error that ends a reading early also saves the complaints of the choices after it,
        // so a count that adds up does not prove that nothing was lost.
        let Complaints {
            total, surprises, ..
        } = region.complaints;
        if problems.count() == before && (surprises > 0 || total > 0 && !were_typed) {
            excess = excess.max(Some(Excess::Surprises));
        }
        if let Some(excess) = excess {
            losses.find(region, excess, &mut prober, problems);
        }
    }
    if losses.is_unsure() {
        prober.finish(problems);
    }
}

/// Where a part lies.
#[derive(Clone, Copy, Default)]
struct Place {
    region: Option<usize>,
    /// Whether an untagged enum around it may read it as another type first.
    is_reread: bool,
}

fn regions<'s, 'v>(
    (definitions, shape): (&'s Definitions, &'s Shape),
    arguments: &'v Value,
    (read, trace): (Read, &Trace),
) -> Vec<Region<'s, 'v>> {
    let mut regions = Vec::<Region>::new();
    let mut owners = HashMap::new();
    for complaints in &trace.complaints {
        let at = *owners.entry(complaints.at).or_insert_with(|| {
            regions.push(Region::default());
            regions.len() - 1
        });
        regions[at].complaints.add(complaints);
    }

    let (mut survey, mut prober) = (Survey::new(definitions), Prober::new(arguments, read));
    let mut sort = |part: Part<'s, 'v>, mut place: Place| {
        let (value, owned) = (part.value, owners.get(&Address::of(part.value)).copied());
        place.region = owned.or(place.region);
        match (&part.shape.kind, part.variant, place.region) {
            (Kind::Union(union), Some(meant), region) if union.is_untagged() => {
                let choice = Choice {
                    union,
                    meant,
                    value,
                };
                // A surprise elsewhere in the buffer could be taken for this choice's own.
                if let Some(outer) = region.map(|at| &mut regions[at].complaints)
                    && outer.surprises > 0
                    && owned.is_none()
                    && !place.is_reread
                    && choice.is_doubtful(&mut survey)
                    && let Some(complaints) = prober.complaints_in(value)
                    && let Some(rest) = outer.without(&complaints)
                {
                    *outer = rest;
                    place.region = Some(regions.len());
                    owners.insert(Address::of(value), regions.len());
                    regions.push(Region {
                        complaints,
                        ..Region::default()
                    });
                }
                place.is_reread = place.is_reread || choice.rereads_parts(&mut survey);
                match place.region {
                    Some(at) => regions[at].choices.push(choice),
                    // Without a complaint, `serde` took the first variant.
                    None if meant == 0 => {}
                    None => regions.push(Region {
                        choices: vec![choice],
                        ..Region::default()
                    }),
                }
            }
            (Kind::Object(record), _, Some(at)) => regions[at].objects.push((record, value)),
            _ => {}
        }
        place
    };
    Survey::new(definitions).descend(shape, arguments, Place::default(), &mut sort);
    regions
}
