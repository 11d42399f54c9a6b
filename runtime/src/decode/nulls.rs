//! A `null` for an `Option` is passed on, since its deserializer may tell it from absence.
//! For one whose deserializer does not take it, it still means "not given".

use std::collections::HashSet;
use std::ptr;

use serde_json::Value;

use super::complaint::Trace;
use super::probe::{Probe, Prober, Read};
use crate::check::{self, Address, Survey};
use crate::schema::{Definitions, Field, Kind, Shape};

/// Removes the `null`s that made the reading in `trace` complain. Returns whether there were any.
pub fn remove_refused_nulls(
    (definitions, shape): (&Definitions, &Shape),
    arguments: &mut Value,
    (read, trace): (Read, &Trace),
) -> bool {
    if !trace.refused_null {
        return false;
    }
    let mut fields = Vec::<(&Field, HashSet<Address>)>::new();
    Survey::new(definitions).each(shape, arguments, |part| {
        let Kind::Object(record) = &part.shape.kind else {
            return;
        };
        for field in record.fields.iter().filter(|field| field.is_option) {
            let Some(null @ Value::Null) = part.value.get(&*field.name) else {
                continue;
            };
            match fields.iter_mut().find(|(known, _)| ptr::eq(*known, field)) {
                Some((_, nulls)) => drop(nulls.insert(Address::of(null))),
                None => fields.push((field, [Address::of(null)].into())),
            }
        }
    });
    if fields.is_empty() {
        return false;
    }

    // One refused `null` hides the next, so each field's are tried with no others.
    let all: HashSet<_> = fields
        .iter()
        .flat_map(|(_, nulls)| nulls)
        .copied()
        .collect();
    let mut prober = Prober::new(arguments, read);
    let mut complaints_without = |hidden: &HashSet<Address>| {
        let outcome = prober.run(&Probe::Hide(hidden))?;
        Some((
            outcome.refusal.map(|refusal| refusal.at),
            outcome.trace.total,
        ))
    };
    let Some((first_refused, fewest)) = complaints_without(&all) else {
        return false;
    };
    let mut refused = HashSet::<Address>::new();
    for (_, nulls) in &fields {
        let outcome = complaints_without(&(&all - nulls));
        let is_worse = |(at, total): (Option<Address>, usize)| match at == first_refused {
            true => total > fewest,
            false => at.is_some(),
        };
        if outcome.is_some_and(is_worse) {
            refused.extend(nulls);
        }
    }
    remove_members(arguments, &refused);
    !refused.is_empty()
}

pub fn remove_members(arguments: &mut Value, members: &HashSet<Address>) {
    check::edit(arguments, &mut |part| {
        if let Value::Object(object) = part {
            // Removing one member moves the others, so all are looked up first.
            let stays = |member| !members.contains(&Address::of(member));
            let mut stays = object.values().map(stays).collect::<Vec<_>>().into_iter();
            object.retain(|_, _| stays.next() == Some(true));
        }
    });
}
