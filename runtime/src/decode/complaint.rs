//! The error type that `serde` is given, which writes down each error as it is made.
//!
//! `serde` makes errors through functions that take no deserializer, so the record has to
//! be the thread's. Reading never awaits, so it is also the call's.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::panic::{self, AssertUnwindSafe};

use serde::de::{Error, Expected, Unexpected};
use serde_json::Value;

use crate::check::{Address, Problems};
use crate::text;

thread_local! {
    static TRACE: RefCell<Trace> = RefCell::default();
    /// The innermost part that is being read outside any buffer.
    static CURRENT: Cell<Address> = const { Cell::new(Address::NONE) };
}

/// Why `serde` does not take a value.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub(super) at: Address,
    reason: Box<str>,
}

/// All that was seen in one reading.
#[derive(Default)]
pub struct Trace {
    /// In the order made. One part may come more than once.
    pub(super) complaints: Vec<Complaints>,
    pub(super) total: usize,
    /// The fields that `serde` found twice, by their own names.
    pub(super) duplicates: Vec<&'static str>,
    /// How often spoiled bytes were refused.
    pub(super) spoiled: usize,
    /// Whether a derived untagged enum, or a struct that met spoiled bytes, gave up.
    pub(super) derived_gave_up: bool,
    pub(super) refused_null: bool,
    /// An error that passed through our own deserializer, and so was no untagged attempt.
    pub(super) escaped: Option<Refusal>,
    /// A member that a struct skipped, as it has no field of that name.
    pub(super) skipped: Option<Address>,
    /// Which variant the probed part was read as.
    pub(super) variant: Option<String>,
    /// A name that two variants of one enum answer to.
    pub(super) shared_name: Option<&'static str>,
    /// Whether keys were read as names, or into a buffer, by something that did not list its fields.
    pub has_unlisted_fields: bool,
    pub(super) mark: Option<Mark>,
    most: usize,
    muted: bool,
}

/// The first time that `serde` met spoiled bytes or a repeated field.
pub(super) struct Mark {
    pub is_spoiled: bool,
    /// All the complaints until then.
    pub before: Complaints,
}

/// The complaints that were made while one part was being read.
#[derive(Clone, Default)]
pub(super) struct Complaints {
    pub at: Address,
    pub total: usize,
    pub surprises: usize,
    /// Each field that was missed, and how often.
    pub missing: Vec<(&'static str, usize)>,
    /// What the last surprise said.
    pub reason: Option<Box<str>>,
}

enum Kind {
    /// The value has the wrong type, length, key or tag.
    Mismatch,
    Missing(&'static str),
    Surprise,
}

/// Unwinds out of a reading whose retries multiply.
struct Stalled;

/// Runs `read`, unless it makes more than `most` complaints.
pub(super) fn trace<T>(most: usize, read: impl FnOnce() -> T) -> Option<(T, Trace)> {
    TRACE.set(Trace {
        most,
        ..Trace::default()
    });
    match panic::catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => Some((result, TRACE.take())),
        Err(payload) if payload.is::<Stalled>() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

pub(super) fn note(change: &mut dyn FnMut(&mut Trace)) {
    TRACE.with_borrow_mut(change);
}

/// Stops or resumes the record, for a type of ours that expects an error.
pub fn set_muted(muted: bool) {
    note(&mut |trace| trace.muted = muted);
}

/// While this lives, complaints are about one part.
pub(super) struct Reading(Address);

impl Reading {
    pub fn start(part: Address) -> Self {
        Self(CURRENT.replace(part))
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

impl Complaints {
    pub fn add(&mut self, more: &Self) {
        self.total += more.total;
        self.surprises += more.surprises;
        for &(name, times) in &more.missing {
            self.add_missing(name, times);
        }
        self.reason = more.reason.clone().or(self.reason.take());
    }

    /// What is left of these without `part`, unless they do not hold it.
    pub fn without(&self, part: &Self) -> Option<Self> {
        let mut rest = self.clone();
        rest.total = rest.total.checked_sub(part.total)?;
        rest.surprises = rest.surprises.checked_sub(part.surprises)?;
        for (name, times) in &part.missing {
            let (_, left) = rest.missing.iter_mut().find(|(known, _)| known == name)?;
            *left = left.checked_sub(*times)?;
        }
        rest.missing.retain(|&(_, times)| times > 0);
        Some(rest)
    }

    fn add_missing(&mut self, name: &'static str, times: usize) {
        match self.missing.iter_mut().find(|(known, _)| *known == name) {
            Some((_, count)) => *count += times,
            None => self.missing.push((name, times)),
        }
    }
}

impl Trace {
    /// Whether `serde` made no complaint and skipped nothing.
    pub fn is_clean(&self) -> bool {
        self.total == 0 && self.skipped.is_none()
    }

    fn set_mark(&mut self, is_spoiled: bool) {
        self.mark.get_or_insert_with(|| {
            let mut before = Complaints::default();
            self.complaints.iter().for_each(|more| before.add(more));
            Mark { is_spoiled, before }
        });
    }

    /// Returns whether the reading has gone on for too long.
    fn add(&mut self, kind: Kind, refusal: &Refusal) -> bool {
        if self.muted {
            return false;
        }
        let mut last = self
            .complaints
            .pop_if(|last| last.at == refusal.at)
            .unwrap_or_default();
        last.at = refusal.at;
        last.total += 1;
        match kind {
            Kind::Mismatch => {}
            Kind::Missing(name) => last.add_missing(name, 1),
            Kind::Surprise => {
                last.surprises += 1;
                last.reason = Some(refusal.reason.clone());
            }
        }
        self.complaints.push(last);
        self.total += 1;
        self.most > 0 && self.total > self.most
    }
}

impl Refusal {
    /// Adds this to the problems of the `arguments` that were being read.
    pub(crate) fn report(&self, arguments: &Value, problems: &mut Problems) {
        problems.add_at(arguments, self.at, None, format_args!("{self}."));
    }

    fn new(kind: Kind, reason: &dyn Display) -> Self {
        let refusal = Self {
            at: CURRENT.get(),
            reason: text::shorten(&reason.to_string(), 300).into(),
        };
        // No error stops `serde` from trying the next variant, so only unwinding can.
        if TRACE.with_borrow_mut(|trace| trace.add(kind, &refusal)) && cfg!(panic = "unwind") {
            panic::resume_unwind(Box::new(Stalled));
        }
        refusal
    }

    /// For an error of `serde_json`, which words things for JSON.
    pub(super) fn mismatch(error: serde_json::Error) -> Self {
        Self::new(Kind::Mismatch, &error)
    }

    fn stated(reason: &str) -> Self {
        if !reason.starts_with("data did not match any variant") {
            return Self::new(Kind::Surprise, &reason);
        }
        note(&mut |trace| trace.derived_gave_up = true);
        Self::new(Kind::Mismatch, &reason)
    }

    fn note_unexpected(got: Unexpected, wanted: &dyn Expected) {
        match got {
            Unexpected::Unit | Unexpected::Option => note(&mut |trace| trace.refused_null = true),
            Unexpected::Bytes(_) => {
                let is_struct = wanted.to_string().starts_with("struct ");
                note(&mut |trace| {
                    trace.set_mark(true);
                    trace.spoiled += 1;
                    trace.derived_gave_up |= is_struct;
                });
            }
            _ => {}
        }
    }
}

impl Error for Refusal {
    fn custom<T: Display>(reason: T) -> Self {
        Self::stated(&reason.to_string())
    }

    fn invalid_type(got: Unexpected, wanted: &dyn Expected) -> Self {
        Self::note_unexpected(got, wanted);
        Self::mismatch(Error::invalid_type(got, wanted))
    }

    fn invalid_value(got: Unexpected, wanted: &dyn Expected) -> Self {
        Self::note_unexpected(got, wanted);
        Self::new(
            Kind::Surprise,
            &serde_json::Error::invalid_value(got, wanted),
        )
    }

    fn invalid_length(length: usize, wanted: &dyn Expected) -> Self {
        Self::mismatch(Error::invalid_length(length, wanted))
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::mismatch(Error::unknown_variant(variant, known))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::mismatch(Error::unknown_field(field, known))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(
            Kind::Missing(field),
            &serde_json::Error::missing_field(field),
        )
    }

    fn duplicate_field(field: &'static str) -> Self {
        note(&mut |trace| {
            trace.set_mark(false);
            if !trace.duplicates.contains(&field) {
                trace.duplicates.push(field);
            }
        });
        Self::mismatch(Error::duplicate_field(field))
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Refusal {}
