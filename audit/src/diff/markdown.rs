//! A diff as Markdown, for a pull request or a job summary.

use super::entries::Entry;
use super::view::{GROUPING_NOTE, RENAMES, RENAMES_CAVEAT};
use super::{Diff, RenameHint};
use crate::escape::{markdown, markdown_code, markdown_prose};
use crate::origin;
use crate::render::number;

impl Diff {
    /// The report as Markdown.
    pub fn to_markdown(&self) -> String {
        let (sizes, verdict) = (self.headlines().join("; "), self.verdict());
        let mut out = format!("# Tool changes\n\n{sizes}\n\n**{verdict}**\n\n");
        out.extend(self.origin.old.to_markdown("Old"));
        out.extend(self.origin.new.to_markdown("New"));
        out += &format!("- Made: {}\n", origin::date());
        for note in &self.notes {
            out += &format!("\n> {}\n", markdown_prose(note));
        }
        let sections = self.sections();
        for section in &sections {
            let (title, count) = (section.heading.title(), number(section.count));
            out += &format!("\n## {title} ({count})\n\n");
            out.extend(section.entries.iter().map(Entry::to_markdown));
        }
        if !self.rename_hints.is_empty() {
            out += &format!("\n## {RENAMES}\n\n{RENAMES_CAVEAT}\n\n");
            for RenameHint { from, to, score } in &self.rename_hints {
                let [from, to] = [from, to].map(|name| markdown_code(name));
                out += &format!("- {from} → {to} (name score {score:.2})\n");
            }
        }
        let mut entries = sections.iter().flat_map(|section| &section.entries);
        if entries.any(|entry| entry.places_left_out() > 0) {
            out += &format!("\n{GROUPING_NOTE}\n");
        }
        out
    }
}

impl Entry<'_> {
    fn to_markdown(&self) -> String {
        let (kind, message) = (self.kind, markdown_prose(self.message));
        let places = self.some_places(markdown_code);
        let is_repeated = self.count > 1;
        let mut out = match is_repeated {
            true => format!("- **{kind}** {}: {message}\n", self.extent()),
            false => format!("- {places} ({kind}): {message}\n"),
        };
        for (mark, sentence) in self.sentences() {
            let side = match mark {
                '-' => "Was: ",
                '+' => "Now: ",
                _ => "",
            };
            out += &format!("  - {side}{}\n", markdown(&sentence));
        }
        if !self.members.is_empty() {
            let members: Vec<_> = self.members.iter().map(|m| markdown_code(m)).collect();
            out += &format!("  - Members: {}\n", members.join(", "));
        }
        if is_repeated {
            out += &format!("  - At {places}\n");
        }
        if let Some((example, json)) = self.example.as_ref().zip(self.short_example()) {
            let by = match is_repeated {
                true => format!(" by {}", markdown_code(example.tool)),
                false => String::new(),
            };
            out += &format!("  - Now rejected{by}: {}\n", markdown_code(&json));
        }
        out.extend(self.advice.map(|advice| format!("  - {advice}\n")));
        out
    }
}
