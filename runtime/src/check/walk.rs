//! Walks a value and its shape together, in time linear in the value.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use serde_json::Value;

use super::json_text;
use super::scalar::{self, Slip};
use super::verdict::{Finding, Problem, Step, Tally, Verdict};
use crate::json::{self, Object};
use crate::schema::{Definitions, Field, Kind, List, Record, Rest, Shape, Test};

/// As deep as a message may nest. JSON text must not be a way around that.
const MOST_DEPTH: usize = 128;
/// JSON text inside JSON text is parsed once for each variant around it, so the levels multiply.
const MOST_TEXT_LEVELS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Slips are allowed, and unknown keys are not.
    Forgiving,
    /// Neither is allowed.
    Exact,
    /// As `Forgiving`, but `serde` judges what is missing, and a value of another type
    /// where no constraint is at stake. Inside a trial it does not, or any variant would fit.
    Lenient,
    /// As a JSON Schema validator judges.
    Valid,
}

pub struct Walker<'s> {
    pub(super) definitions: &'s Definitions,
    mode: Mode,
    /// Verdicts on recursive types. Without them each level of a union would double the work.
    known: HashMap<(*const Value, usize, Mode), Verdict<'s>>,
    /// How many unions and rules are trying the current value against several shapes.
    pub(super) trials: usize,
    depth: usize,
    text_levels: usize,
    /// How many more values may be read out of JSON text.
    text_room: usize,
    visits: usize,
    /// How many values `serde` would visit in all the unions so far.
    pub(super) serde_work: usize,
}

impl<'s> Walker<'s> {
    pub fn new(definitions: &'s Definitions, mode: Mode) -> Self {
        Self {
            definitions,
            mode,
            known: HashMap::new(),
            trials: 0,
            depth: 0,
            text_levels: 0,
            text_room: json_text::MOST_VALUES,
            visits: 0,
            serde_work: 0,
        }
    }

    /// `serde` remembers no verdicts, so it retries untagged variants at an exponential cost.
    pub fn would_stall_serde(&self) -> bool {
        self.serde_work > 1_000_000 + 16 * self.visits
    }

    pub fn check(&mut self, shape: &'s Shape, value: &Value) -> Verdict<'s> {
        self.visits += 1;
        let verdict = match (&shape.kind, value) {
            (Kind::Recursion(index), _) => return self.recursion(*index, shape, value),
            (Kind::Any, _) => Verdict::fits(),
            (Kind::Union(union), _) => self.union(shape, union, value),
            (Kind::Array(list), Value::Array(items)) => self.array(shape, list, items),
            (Kind::Object(record), Value::Object(members)) => self.object(shape, record, members),
            (Kind::Array(_) | Kind::Object(_), Value::String(text)) => {
                return self.json_text(shape, text);
            }
            (Kind::Object(record), Value::Array(items)) if self.trials > 0 => {
                return self.array_as_struct(shape, record, items);
            }
            _ if scalar::fits(shape, value) => Verdict::fits(),
            _ => return self.slip(shape, value),
        };
        // A value with slips is judged as a whole once they are mended.
        if verdict.slips > 0 {
            verdict
        } else if scalar::is_allowed(shape, value) {
            self.rules(shape, value, verdict)
        } else {
            Verdict::wrong(Problem::Expected(shape))
        }
    }

    fn recursion(&mut self, index: usize, shape: &'s Shape, value: &Value) -> Verdict<'s> {
        let key = (std::ptr::from_ref(value), index, self.mode);
        if let Some(verdict) = self.known.get(&key) {
            return verdict.clone();
        }
        let verdict = self.check(self.definitions.resolve(shape), value);
        if self.trials > 0 {
            self.known.insert(key, verdict.clone());
        }
        verdict
    }

    fn slip(&mut self, shape: &'s Shape, value: &Value) -> Verdict<'s> {
        let slip = Slip::towards(&shape.kind).filter(|slip| {
            let mended = slip.mend(value);
            mended.is_some_and(|mended| {
                scalar::fits(shape, &mended) && scalar::is_allowed(shape, &mended)
            })
        });
        match (slip, self.mode) {
            (Some(slip), Mode::Forgiving | Mode::Lenient) => Verdict::slipped(Finding::Slip(slip)),
            // To a validator, 5.0 is an integer.
            (Some(Slip::Integer), Mode::Valid) if value.is_number() => Verdict::fits(),
            _ => Verdict {
                unseen: scalar::is_readable(shape, value).into(),
                misspelled: scalar::is_misspelled(shape, value).into(),
                ..Verdict::wrong(Problem::Expected(shape))
            },
        }
    }

    pub(super) fn json_text(&mut self, shape: &'s Shape, text: &str) -> Verdict<'s> {
        let opens = if matches!(shape.kind, Kind::Array(_)) {
            '['
        } else {
            '{'
        };
        let wanted = matches!(self.mode, Mode::Forgiving | Mode::Lenient)
            && self.text_levels < MOST_TEXT_LEVELS
            && text.trim_start().starts_with(opens);
        let parsed = wanted.then(|| json_text::parse(text, &mut self.text_room));
        let parsed = match parsed.flatten() {
            Some(Ok(parsed)) if self.depth + json::depth(&parsed) < MOST_DEPTH => parsed,
            Some(Err(unfit)) => {
                return Verdict {
                    known_members: 1,
                    ..Verdict::wrong(Problem::Text(unfit))
                };
            }
            _ => return Verdict::wrong(Problem::Expected(shape)),
        };
        self.text_levels += 1;
        let verdict = self.apart(|walker| walker.check(shape, &parsed));
        self.text_levels -= 1;
        Verdict {
            slips: verdict.slips + 1,
            finding: Finding::Parsed(Rc::new((parsed, verdict.finding))),
            ..verdict
        }
    }

    /// Checks a temporary value. Its address will be reused, so its verdicts are not kept.
    fn apart<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let known = mem::take(&mut self.known);
        let result = check(self);
        self.known = known;
        result
    }

    fn member(&mut self, shape: &'s Shape, value: &Value) -> Verdict<'s> {
        self.depth += 1;
        let verdict = self.check(shape, value);
        self.depth -= 1;
        let is_for_serde = verdict.wrong > 0
            && self.defers_to_serde()
            && !scalar::has_type(self.definitions, shape, value)
            && !shape.any(&|part| scalar::is_at_stake(part, value));
        if is_for_serde {
            Verdict::fits()
        } else {
            verdict
        }
    }

    fn defers_to_serde(&self) -> bool {
        self.mode == Mode::Lenient && self.trials == 0
    }

    /// Always wrong, but `serde` reads the items as the fields, in order.
    fn array_as_struct(
        &mut self,
        shape: &'s Shape,
        record: &'s Record,
        items: &[Value],
    ) -> Verdict<'s> {
        let wrong = Verdict::wrong(Problem::Expected(shape));
        let has_default = |field: &Field| !field.required && !field.is_option;
        let unfilled = record.fields.get(items.len()..);
        if self.mode == Mode::Valid
            || record.is_open()
            || !unfilled.is_some_and(|fields| fields.iter().all(has_default))
        {
            return wrong;
        }
        let mut tally = Tally::default();
        for (field, item) in record.fields.iter().zip(items) {
            if !(field.is_option && item.is_null()) {
                tally.add(|| Step::Here, self.member(&field.shape, item));
            }
        }
        let read = tally.finish(0);
        Verdict {
            unseen: read.is_readable().into(),
            misspelled: read.misspelled,
            work: read.work,
            ..wrong
        }
    }

    fn array(&mut self, shape: &'s Shape, list: &'s List, items: &[Value]) -> Verdict<'s> {
        let mut tally = Tally::default();
        let mut seen = HashSet::new();
        for (index, item) in items.iter().enumerate() {
            let mut verdict = self.member(list.item(index), item);
            if list.unique
                && verdict.is_exact()
                && !seen.insert(self.identity(list.item(index), item))
            {
                verdict = Verdict::unseen(Problem::Repeated);
            }
            tally.add(|| Step::Index(index), verdict);
        }
        if !list.count.admits(items.len() as u64) {
            // `serde` counts the items of a tuple or an array only.
            let verdict = match list.count.max == Some(list.count.min) {
                true => Verdict::wrong(Problem::Expected(shape)),
                false => Verdict::unseen(Problem::Expected(shape)),
            };
            tally.add(|| Step::Here, verdict);
        }
        tally.finish(1)
    }

    /// What tells an item of a set from the others. A member that says what its absence would does not.
    fn identity(&self, shape: &Shape, item: &Value) -> Value {
        match (&self.definitions.resolve(shape).kind, item) {
            _ if self.mode == Mode::Valid => json::normal(item),
            (Kind::Union(union), _) => {
                let tagged = union.tagged(item).map(|at| &union.variants[at]);
                let variant = tagged.or(union.option_of());
                variant.map_or_else(|| json::normal(item), |it| self.identity(it, item))
            }
            (Kind::Array(list), Value::Array(items)) => {
                let items = items.iter().enumerate();
                items
                    .map(|(at, it)| self.identity(list.item(at), it))
                    .collect()
            }
            (Kind::Object(record), Value::Object(members)) => {
                let is_idle = |field: &Field, member: &Value| match &field.default {
                    Some(default) => json::equal(default, member),
                    None => field.is_option && member.is_null(),
                };
                let telling = members
                    .iter()
                    .filter_map(|(key, member)| match record.field(key) {
                        Some(field) if is_idle(field, member) => None,
                        Some(field) => Some((key, self.identity(&field.shape, member))),
                        None => Some((key, member.clone())),
                    });
                json::normal(&telling.collect())
            }
            _ => json::normal(item),
        }
    }

    fn object(&mut self, shape: &'s Shape, record: &'s Record, members: &Object) -> Verdict<'s> {
        let mut tally = Tally::default();
        let (mut known, mut required, mut given) = (0, 0, members.len());
        for (key, value) in members {
            let field = record.field(key);
            let taker = field
                .map(|field| &field.shape)
                .or_else(|| record.unnamed(key));
            known += usize::from(taker.is_some());
            required += usize::from(field.is_some_and(|field| field.required));

            let mut verdict = match taker {
                Some(shape) => self.member(shape, value),
                None => self.unknown(record),
            };
            if verdict.wrong > 0
                && value.is_null()
                && let Some(field) = field.filter(|field| !field.required)
            {
                given -= 1;
                verdict = match (self.mode, field.is_option) {
                    (Mode::Valid, true) | (Mode::Forgiving, false) => {
                        Verdict::slipped(Finding::Unset)
                    }
                    // Its deserializer may tell `null` from absence, so that is passed on.
                    (_, true) | (Mode::Lenient, _) => Verdict::fits(),
                    (Mode::Exact | Mode::Valid, false) => verdict,
                };
            }
            tally.add(|| Step::Key(key.clone()), verdict);
        }

        let needed = record.fields.iter().filter(|field| field.required);
        if required < needed.clone().count() && !self.defers_to_serde() {
            for field in needed.filter(|field| !members.contains_key(&*field.name)) {
                let missing = Verdict::wrong(Problem::Expected(&field.shape));
                tally.add(|| Step::Key(field.name.to_string()), missing);
            }
        }
        if !record.count.admits(given as u64) {
            tally.add(|| Step::Here, Verdict::unseen(Problem::Expected(shape)));
        }
        tally.finish(known)
    }

    fn unknown(&self, record: &'s Record) -> Verdict<'s> {
        let refused = Verdict::wrong(Problem::Unknown(record));
        match (&record.rest, self.mode) {
            (Rest::Denied, _) => refused,
            (_, Mode::Valid) => Verdict::fits(),
            _ => Verdict {
                wrong: 0,
                dropped: 1,
                drops_keys: true,
                ..refused
            },
        }
    }

    fn rules(&mut self, shape: &'s Shape, value: &Value, verdict: Verdict<'s>) -> Verdict<'s> {
        if shape.rules.is_empty() {
            return verdict;
        }
        let known_members = verdict.known_members;
        let mut tally = Tally::default();
        tally.add(|| Step::Here, verdict);
        let mode = mem::replace(&mut self.mode, Mode::Valid);
        self.trials += 1;
        for rule in &shape.rules {
            if !self.passes(&rule.test, value) {
                tally.add(|| Step::Here, Verdict::wrong(Problem::Breaks(rule)));
            }
        }
        self.trials -= 1;
        self.mode = mode;
        tally.finish(known_members)
    }

    fn passes(&mut self, test: &'s Test, value: &Value) -> bool {
        let mut valid = |shape: &'s Shape, value: &Value| self.check(shape, value).wrong == 0;
        let has = |key: &String| value.get(key).is_some();
        match test {
            Test::Not(shape) => !valid(shape, value),
            Test::Branch([condition, then, otherwise]) => {
                let branch = if valid(condition, value) {
                    then
                } else {
                    otherwise
                };
                valid(branch, value)
            }
            Test::ExactlyOne(shapes) => {
                shapes.iter().filter(|shape| valid(shape, value)).count() == 1
            }
            Test::Contains(shape, count) => value.as_array().is_none_or(|items| {
                count.admits(items.iter().filter(|item| valid(shape, item)).count() as u64)
            }),
            Test::Needs(key, others) => !has(key) || others.iter().all(has),
            Test::Implies(key, shape) => !has(key) || valid(shape, value),
            Test::Names(shape) => value.as_object().into_iter().flatten().all(|(key, _)| {
                self.apart(|walker| walker.check(shape, &key.as_str().into()).wrong == 0)
            }),
        }
    }
}
