//! Judges a value against the variants of a union.

use std::cmp::Reverse;

use serde_json::Value;

use super::verdict::{Problem, Step, Tally, Verdict};
use super::walk::Walker;
use crate::schema::{Kind, Shape, Union};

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
            (Some((tag, _)), Value::Object(_)) if !value[tag].is_number() => {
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
        // Where numbers are taken, one that is out of range is no slip for a string.
        let stays_a_number = value.is_number() && shape.takes_numbers();
        let mut first_readable = None;
        let mut work = 0_usize;
        self.trials += 1;
        for variant in &union.variants {
            if stays_a_number && matches!(variant.kind, Kind::String(_)) {
                continue;
            }
            let verdict = self.check(variant, value);
            work = work.saturating_add(verdict.work);
            let readable = verdict.is_readable();
            if readable && first_readable.is_none() && !verdict.is_exact() {
                first_readable = Some(verdict.clone());
            }
            // `serde` settles for the first variant that it can read, even by dropping keys.
            let wins = union.in_order && readable && verdict.misspelled == 0 && verdict.drops_keys;
            let settled = verdict.is_exact() || wins;
            if rank(&verdict) < rank(&best) {
                best = verdict;
            }
            if settled {
                break;
            }
        }
        self.trials -= 1;
        if let Some(read) = first_readable.filter(|_| !best.is_exact()) {
            best = best.read_as(read);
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
