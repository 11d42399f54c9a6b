//! A diff for people: as text for a terminal, and as Markdown for a pull request.

use std::collections::HashSet;

use anstyle::Style;

use super::{Change, Class, Diff, Kind, RenameHint, Side};
use crate::render::{BAD, DIM, GOOD, HEADING, WARN, counted, number, paragraph};
use crate::{escape, sentences};

/// An example that exceeds a huge `maxLength` is itself huge. JSON output has all of it.
const LONGEST_EXAMPLE: usize = 600;
const RENAMES: &str = "Possible renames";
const RENAMES_CAVEAT: &str = "A guess from names and input schemas. Each removal still breaks.";

impl Diff {
    /// The report for a terminal `width` columns wide.
    pub fn to_text(&self, width: u16) -> String {
        let styled = |style: Style, text: &str, indent| {
            format!(
                "{style}{}{style:#}\n",
                paragraph(text, indent, width).trim_end()
            )
        };
        let mut out = styled(HEADING, &self.headline(), 0);
        out += &styled(if self.fails() { BAD } else { GOOD }, &self.verdict(), 0);
        out.extend(self.notes.iter().map(|note| styled(DIM, note, 0)));
        for (title, style, changes) in self.sections() {
            out += &format!("\n{style}{title}{style:#}\n");
            for change in changes {
                let (place, kind) = (change.place(), change.kind);
                out += &format!("  {HEADING}{}{HEADING:#}", escape::terminal(&place));
                let fits = place.chars().count() + kind.id().len() + 4 <= width.into();
                out += &format!("{}{DIM}{kind}{DIM:#}\n", if fits { "  " } else { "\n    " });
                if !matches!(kind, Kind::ToolAdded | Kind::ToolRemoved) {
                    out += &paragraph(&change.message, 4, width);
                }
                for (mark, sentence) in change.sentences() {
                    let lines = paragraph(&sentence, 6, width);
                    out += &format!("    {DIM}{mark}{DIM:#}{}", &lines[5..]);
                }
                // Never wrapped, so that it can be pasted into `toolguide call`.
                if let Some(example) = change.short_example() {
                    out += &format!("    {DIM}now rejected:{DIM:#} {example}\n");
                }
            }
        }
        if !self.rename_hints.is_empty() {
            out += &format!("\n{HEADING}{RENAMES}{HEADING:#}\n");
            for RenameHint { from, to, score } in &self.rename_hints {
                out += &paragraph(&format!("{from} → {to} (name score {score:.2})"), 2, width);
            }
            out += &styled(DIM, RENAMES_CAVEAT, 2);
        }
        out
    }

    /// The report as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut out = format!(
            "# Tool changes\n\n{}\n\n**{}**\n",
            self.headline(),
            self.verdict()
        );
        out.extend(
            self.notes
                .iter()
                .map(|note| format!("\n> {}\n", escape::markdown_prose(note))),
        );
        for (title, _, changes) in self.sections() {
            out += &format!("\n## {title}\n\n");
            for change in changes {
                let place = escape::markdown_code(&change.place());
                out += &format!(
                    "- {place} ({}): {}\n",
                    change.kind,
                    escape::markdown_prose(&change.message)
                );
                for (mark, sentence) in change.sentences() {
                    let side = if mark == '-' { "Was" } else { "Now" };
                    out += &format!("  - {side}: {}\n", escape::markdown(&sentence));
                }
                if let Some(example) = change.short_example() {
                    out += &format!("  - Now rejected: {}\n", escape::markdown_code(&example));
                }
            }
        }
        if !self.rename_hints.is_empty() {
            out += &format!("\n## {RENAMES}\n\n{RENAMES_CAVEAT}\n\n");
            for RenameHint { from, to, score } in &self.rename_hints {
                let [from, to] = [from, to].map(|name| escape::markdown_code(name));
                out += &format!("- {from} → {to} (name score {score:.2})\n");
            }
        }
        out
    }

    /// The change in tokens, and in tools.
    fn headline(&self) -> String {
        let (old, new) = (self.summary.old, self.summary.new);
        let both = |count: fn(&Side) -> usize| {
            let shown = |side: Side| {
                let at_least = if side.lower_bound { "at least " } else { "" };
                format!("{at_least}{}", number(count(&side)))
            };
            format!("{} → {}", shown(old), shown(new))
        };
        let sign = if new.tokens < old.tokens { '-' } else { '+' };
        let change = match (old.tokens.abs_diff(new.tokens), old.tokens) {
            _ if old.lower_bound || new.lower_bound => String::new(),
            (0, _) => " (no change)".into(),
            (by, 0) => format!(" (+{})", number(by)),
            (by, of) => {
                let percent = 100.0 * by as f64 / of as f64;
                format!(" ({sign}{}, {sign}{percent:.1}%)", number(by))
            }
        };
        let (tokens, tools) = (both(|side| side.tokens), both(|side| side.tools));
        format!("{tokens} tokens{change}, {tools} tools")
    }

    /// What the exit code says, as a sentence.
    pub(crate) fn verdict(&self) -> String {
        let summary = &self.summary;
        let rest = format!(
            "{}, {}",
            counted(summary.warnings, "warning"),
            counted(summary.compatible, "compatible change")
        );
        let verdict = match (
            summary.lockstep,
            self.changes.len() - summary.allowed,
            summary.breaking,
        ) {
            (true, 0, _) => "The editions are in lockstep.".into(),
            (true, all, _) => format!("Out of lockstep: {}.", counted(all, "difference")),
            (false, ..) if self.changes.is_empty() => "No changes.".into(),
            (false, _, 0) if summary.allowed > 0 => format!("Nothing else breaks: {rest}."),
            (false, _, 0) => format!("Nothing breaks: {rest}."),
            (false, _, breaking) => format!("{}, {rest}.", counted(breaking, "breaking change")),
        };
        match summary.allowed {
            0 => verdict,
            allowed => format!("{} allowed. {verdict}", counted(allowed, "change")),
        }
    }

    fn sections(&self) -> impl Iterator<Item = (String, Style, Vec<&Change>)> {
        const SECTIONS: [(&str, Style); 5] = [
            ("Breaking", BAD),
            ("Withdrawn output guarantees", WARN),
            ("Warnings", WARN),
            ("Compatible", GOOD),
            ("Allowed", HEADING),
        ];
        let mut sections = SECTIONS.map(|(title, style)| (title, style, Vec::new()));
        let [breaking, withdrawn, warnings, compatible, allowed] = &mut sections;
        for change in &self.changes {
            let (.., changes) = match change.class {
                _ if change.allowed => &mut *allowed,
                _ if change.kind == Kind::OutputGuaranteeWithdrawn => &mut *withdrawn,
                Class::Breaking => &mut *breaking,
                Class::Warning => &mut *warnings,
                Class::Compatible => &mut *compatible,
            };
            changes.push(change);
        }
        let filled = sections
            .into_iter()
            .filter(|(.., changes)| !changes.is_empty());
        filled.map(|(title, style, changes)| {
            (
                format!("{title} ({})", number(changes.len())),
                style,
                changes,
            )
        })
    }
}

impl Change {
    fn short_example(&self) -> Option<String> {
        let example = self.example.as_ref()?.to_string();
        Some(escape::json(&escape::shorten(&example, LONGEST_EXAMPLE)).into_owned())
    }

    /// The sentences that only the old text has, marked `-`, then those of the new, marked `+`.
    fn sentences(&self) -> Vec<(char, String)> {
        let Some(text) = &self.text else {
            return Vec::new();
        };
        let [old, new] = [&text.old, &text.new].map(|text| sentences::split(text));
        let only = |mark, own: &[String], other: &[String]| -> Vec<_> {
            let other: HashSet<_> = other.iter().collect();
            let only = own.iter().filter(|sentence| !other.contains(sentence));
            only.map(|sentence| (mark, sentence.clone())).collect()
        };
        [only('-', &old, &new), only('+', &new, &old)].concat()
    }
}
