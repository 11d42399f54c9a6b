//! Judges a value against the variants of a union.

use std::cmp::Reverse;
use std::ptr;

use serde_json::Value;

use super::scalar::Slip;
use super::verdict::{Finding, Problem, Step, Tally, Verdict};
use super::walk::Walker;
use crate::schema::{Definitions, Kind, Shape, Union};

impl<'s> Walker<'s> {
    pub(super) fn union(
        &mut self,
        shape: &'s Shape,
        union: &'s Union,
        value: &Value,
    ) -> Verdict<'s> {
        if let Some(at) = union.tagged(value) {
            return self.check(&union.variants[at], value);
        }
        match (&union.tag, value) {
            // A number may be a slip for one of the tags.
            (Some((tag, tags)), Value::Object(_))
                if !value[tag].is_number() || !tags.contains(&value[tag].to_string()) =>
            {
                let mut tally = Tally::default();
                let verdict = Verdict::wrong(Problem::Tag(union));
                tally.add(|| Step::Key(tag.clone()), verdict);
                tally.finish(1)
            }
            (Some(_), Value::String(text)) if text.trim_start().starts_with('{') => {
                self.json_text(shape, text)
            }
            _ => self.best_variant(shape, union, value),
        }
    }

    fn best_variant(&mut self, shape: &'s Shape, union: &'s Union, value: &Value) -> Verdict<'s> {
        let rank = |v: &Verdict| {
            (
                v.faults() > 0,
                !v.is_exact(),
                Reverse(v.known_members),
                v.faults(),
                v.slips,
            )
        };
        // This beats a variant that knows nothing of the value, so that the error lists them all.
        let mut best = Verdict::wrong(Problem::Expected(shape));
        let mut inexact = Vec::new();
        let mut first_readable = None;
        let mut work = 0_usize;
        self.trials += 1;
        for (at, variant) in union.variants.iter().enumerate() {
            let mut verdict = self.check(variant, value);
            work = work.saturating_add(verdict.work);
            let readable = verdict.is_readable();
            // `serde` settles for the first variant that it can read, even by dropping keys.
            let wins = union.in_order && readable && verdict.misspelled == 0 && verdict.drops_keys;
            let mut later = union.variants[at + 1..].iter();
            if wins && later.any(|other| self.check(other, value).is_exact()) {
                verdict.finding = verdict.finding.shadowed_by(variant);
            }
            if verdict.is_exact() {
                best = verdict;
                inexact.clear();
                break;
            }
            if readable && first_readable.is_none() {
                first_readable = Some(verdict.clone());
            }
            inexact.push((variant, verdict));
            if wins {
                break;
            }
        }
        self.trials -= 1;
        for (own, verdict) in &inexact {
            // Where a number is taken, one that is out of range is no slip for a string.
            let rivals = inexact
                .iter()
                .filter(|(_, it)| it.known_members >= verdict.known_members);
            let rivals = rivals
                .map(|(variant, _)| *variant)
                .filter(|it| !ptr::eq(*it, *own));
            if rank(verdict) < rank(&best)
                && !(verdict.slips > 0
                    && quotes_a_number(self.definitions, &verdict.finding, rivals.collect()))
            {
                best = verdict.clone();
            }
        }
        if let Some(read) = first_readable.filter(|_| !best.is_exact()) {
            best = best.read_as(read);
        }
        if best.faults() > 0 {
            best.finding = best.finding.among_variants(shape);
        }
        if union.in_order {
            best.work = work;
        }
        if self.trials == 0 {
            self.serde_work = self.serde_work.saturating_add(best.work);
        }
        best
    }
}

/// Whether `finding` makes a string of a number in a place where one of `shapes` takes numbers.
fn quotes_a_number<'s>(
    definitions: &'s Definitions,
    finding: &Finding,
    mut shapes: Vec<&'s Shape>,
) -> bool {
    let mut plain = Vec::<&Shape>::new();
    while let Some(shape) = shapes.pop() {
        let shape = definitions.resolve(shape);
        match &shape.kind {
            Kind::Union(union) => shapes.extend(&union.variants),
            _ if plain.iter().any(|known| ptr::eq(*known, shape)) => {}
            _ => plain.push(shape),
        }
    }
    match finding {
        Finding::Slip(Slip::String) => plain.iter().any(|shape| shape.takes_numbers()),
        Finding::Parsed(parsed) => quotes_a_number(definitions, &parsed.1, plain),
        Finding::Inside(findings) => findings.iter().any(|(step, finding)| {
            let inside = plain.iter().filter_map(|&shape| match (step, &shape.kind) {
                (Step::Here, _) => Some(shape),
                (Step::Index(at), Kind::Array(list)) => Some(list.item(*at)),
                (Step::Key(key), Kind::Object(record)) => record.member(key).map(|it| &**it),
                _ => None,
            });
            quotes_a_number(definitions, finding, inside.collect())
        }),
        _ => false,
    }
}
