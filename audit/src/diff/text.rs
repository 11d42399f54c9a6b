//! A diff for a terminal.

use anstyle::Style;

use super::entries::{Entry, Heading};
use super::view::{GROUPING_NOTE, RENAMES, RENAMES_CAVEAT};
use super::{Diff, RenameHint};
use crate::escape;
use crate::render::{BAD, DIM, GOOD, HEADING, WARN, number, paragraph, styled};

impl Diff {
    /// The report for a terminal `width` columns wide.
    pub fn to_text(&self, width: u16) -> String {
        let [model, wire] = self.headlines();
        let mut out = styled(HEADING, &model, 0, width) + &paragraph(&wire, 0, width);
        let tone = if self.fails() { BAD } else { GOOD };
        out += &styled(tone, &self.verdict(), 0, width);
        out.extend(self.notes.iter().map(|note| styled(DIM, note, 0, width)));
        let sections = self.sections();
        for section in &sections {
            let (style, title) = (style(section.heading), section.heading.title());
            out += &format!("\n{style}{title} ({}){style:#}\n", number(section.count));
            out.extend(section.entries.iter().map(|entry| entry.to_text(width)));
        }
        if !self.rename_hints.is_empty() {
            out += &format!("\n{HEADING}{RENAMES}{HEADING:#}\n");
            for RenameHint { from, to, score } in &self.rename_hints {
                out += &paragraph(&format!("{from} → {to} (name score {score:.2})"), 2, width);
            }
            out += &styled(DIM, RENAMES_CAVEAT, 2, width);
        }
        let mut entries = sections.iter().flat_map(|section| &section.entries);
        if entries.any(|entry| entry.places_left_out() > 0) {
            out += &format!("\n{}", styled(DIM, GROUPING_NOTE, 0, width));
        }
        out
    }
}

fn style(heading: Heading) -> Style {
    match heading {
        Heading::Breaking => BAD,
        Heading::Withdrawn | Heading::Warnings => WARN,
        Heading::Compatible => GOOD,
        Heading::Allowed => HEADING,
    }
}

impl Entry<'_> {
    fn to_text(&self, width: u16) -> String {
        let is_repeated = self.count > 1;
        let (lead, aside) = match is_repeated {
            true => (self.kind.to_string(), self.extent()),
            false => (self.places[0].clone(), self.kind.to_string()),
        };
        let fits = lead.chars().count() + aside.chars().count() + 4 <= width.into();
        let gap = if fits { "  " } else { "\n    " };
        let lead = escape::terminal(&lead);
        let mut out = format!("  {HEADING}{lead}{HEADING:#}{gap}{DIM}{aside}{DIM:#}\n");
        let labelled = |label: &str, text: &str| {
            let margin = label.chars().count() + 5;
            let lines = paragraph(text, margin, width);
            let lines = lines.get(margin - 1..).unwrap_or(&lines);
            format!("    {DIM}{label}{DIM:#}{lines}")
        };
        if !self.kind.is_of_a_whole_tool() {
            out += &paragraph(self.message, 4, width);
        }
        for (mark, sentence) in self.sentences() {
            out += &labelled(&mark.to_string(), &sentence);
        }
        if !self.members.is_empty() {
            out += &labelled("members:", &self.members.join(", "));
        }
        if is_repeated {
            let places = self.some_places(str::to_owned);
            out += &match self.kind.is_of_a_whole_tool() {
                true => paragraph(&places, 4, width),
                false => labelled("at", &places),
            };
        }
        // Never wrapped, so that it can be pasted into `toolguide call`.
        if let Some((example, json)) = self.example.as_ref().zip(self.short_example()) {
            let by = match is_repeated {
                true => format!(" by {}", escape::terminal(example.tool)),
                false => String::new(),
            };
            out += &format!("    {DIM}now rejected{by}:{DIM:#} {json}\n");
        }
        out.extend(self.advice.map(|advice| styled(DIM, advice, 4, width)));
        out
    }
}
