//! Sends each doc of a schema to the wire or to the guide. None is dropped.

use serde_json::Value;
use toolguide_rules::{Description, check_param};

use super::Doc;

/// Where the docs of one schema go.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// Only what follows a marker leaves the wire.
    Marked,
    /// Parameters of a tool with a guide: whatever is before a marker and fits the cap is served.
    Split,
    /// The result of a tool with a guide.
    Guide,
}

pub struct Docs {
    placement: Placement,
    /// Text for the guide, each under its path.
    pub notes: Vec<(String, String)>,
    pub mistakes: Vec<String>,
}

impl Docs {
    pub fn new(placement: Placement) -> Self {
        Self {
            placement,
            notes: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    /// The `description` to serve at `path`, from the field's `own` doc, the docs
    /// of its type, and a default that the schema is not to state.
    pub fn place(
        &mut self,
        path: &str,
        own: Option<&str>,
        of_type: &[Doc],
        default: Option<&Value>,
    ) -> Option<String> {
        if own.is_none() && of_type.is_empty() && default.is_none() {
            return None;
        }
        let path = if path.is_empty() { "*" } else { path };
        let mut note = String::new();
        let mut served = String::new();
        if let Some(own) = own {
            self.split(path, "", own, &mut served, &mut note);
        }
        if let (Placement::Split, Err(mistake)) = (self.placement, check_param(&served)) {
            self.mistakes.push(format!("`{path}`: {mistake}"));
        }

        let (mut folded, mut tails, mut whole) = (served.clone(), String::new(), String::new());
        for doc in of_type {
            let label = doc
                .variant
                .as_ref()
                .map_or(String::new(), |name| format!("{name}: "));
            if let Some(text) = self.split(path, &label, &doc.text, &mut folded, &mut tails) {
                append(&mut whole, &format!("{label}{}", text.head()));
                append(&mut whole, text.guide().unwrap_or_default());
            }
        }
        let default = default.map_or(String::new(), |value| format!("Default: {value}."));
        append(&mut folded, &default);

        if self.fits(&folded) {
            served = folded;
            append(&mut note, &tails);
        } else {
            append(&mut note, &whole);
            let mut with_default = served.clone();
            append(&mut with_default, &default);
            match self.fits(&with_default) {
                true => served = with_default,
                false => append(&mut note, &default),
            }
        }
        if self.placement == Placement::Guide {
            append(&mut served, &note);
            note = std::mem::take(&mut served);
        }
        let note = (path.to_owned(), note);
        if !note.1.is_empty() && !self.notes.contains(&note) {
            self.notes.push(note);
        }
        (!served.is_empty()).then_some(served)
    }

    fn fits(&self, served: &str) -> bool {
        self.placement != Placement::Split || check_param(served).is_ok()
    }

    fn split<'t>(
        &mut self,
        path: &str,
        label: &str,
        text: &'t str,
        head: &mut String,
        tail: &mut String,
    ) -> Option<Description<'t>> {
        let parsed = Description::parse(text);
        let parsed =
            parsed.inspect_err(|mistake| self.mistakes.push(format!("`{path}`: {mistake}")));
        let parsed = parsed.ok()?;
        append(head, &[label, parsed.head()].concat());
        if let Some(guide) = parsed.guide() {
            append(tail, &[label, guide].concat());
        }
        Some(parsed)
    }
}

/// A space after a sentence costs no token, where an escaped line break costs one.
pub(super) fn append(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push(if text.ends_with(['.', '!', '?']) {
            ' '
        } else {
            '\n'
        });
    }
    text.push_str(more);
}
