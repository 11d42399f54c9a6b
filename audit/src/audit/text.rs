//! The audit for a terminal: the summary first, then the worst of each kind.

use super::Report;
use super::view::{MISSING, PAIRS, PARTS, PLACES, ROWS, TOOLS, more};
use crate::render::{DIM, HEADING, WARN, number, paragraph, text_table};

impl Report {
    /// The report for a terminal `width` columns wide. It shows the worst offenders, or with
    /// `all`, every row.
    pub fn to_text(&self, width: u16, all: bool) -> String {
        let (rows, places) = if all {
            (usize::MAX, usize::MAX)
        } else {
            (ROWS, PLACES)
        };
        let heading = |title: &str| format!("\n{HEADING}{title}{HEADING:#}\n");
        let aside = |text: &str, indent| {
            format!(
                "{DIM}{}{DIM:#}\n",
                paragraph(text, indent, width).trim_end()
            )
        };
        let rest = |total, shown, indent| {
            let hint = if all { "" } else { " (--all)" };
            more(total, shown).map(|more| aside(&(more + hint), indent))
        };

        let mut out = format!("{HEADING}{}{HEADING:#} (o200k_base)\n", self.headline());
        out += &paragraph(&self.counts().join(", "), 0, width);
        for caveat in self.caveats() {
            out += &format!(
                "{WARN}{}{WARN:#}\n",
                paragraph(&caveat, 0, width).trim_end()
            );
        }
        if self.tools.is_empty() {
            return out;
        }
        out += &heading("Where the tokens go");
        out += &text_table(PARTS, self.parts(), width);
        out.extend(self.other_note().map(|note| aside(&note, 2)));
        out += &heading("Largest tools");
        out += &text_table(TOOLS, self.largest_tools().take(rows), width);
        out.extend(rest(self.tools.len(), rows, 2));

        out.extend(self.answers.iter().map(|answers| answers.to_text(width)));

        out += &heading("Overlap");
        if self.summary.overlapping_pairs == 0 {
            out += "  No two tools look alike.\n";
        } else {
            out += &text_table(PAIRS, self.pairs().take(rows), width);
            out.extend(rest(
                self.summary.overlapping_pairs,
                rows.min(self.overlap.len()),
                2,
            ));
        }
        out += &aside(&self.overlap_note(), 2);

        let missing = self.missing(places);
        if !missing.is_empty() {
            out += &heading("Missing descriptions");
            out += &text_table(MISSING, missing.iter().take(rows).cloned(), width);
            out.extend(rest(missing.len(), rows, 2));
        }

        if !self.findings.is_empty() {
            out += &heading("Findings");
        }
        for (index, findings) in self.findings_by_rule().enumerate() {
            let (rule, count) = (findings[0].rule, number(findings.len()));
            let title = paragraph(
                &format!("{} ×{count}{}", rule.id(), findings[0].affected()),
                2,
                width,
            );
            out += if index == 0 { "" } else { "\n" };
            out += &title.replacen(rule.id(), &format!("{WARN}{}{WARN:#}", rule.id()), 1);
            out += &paragraph(&format!("{} {}", rule.problem(), rule.fix()), 2, width);
            for finding in findings.iter().take(places) {
                let line = paragraph(
                    &format!("{}: {}", finding.place(), finding.message),
                    6,
                    width,
                );
                out += &line.replacen("      ", "    - ", 1);
            }
            out.extend(rest(findings.len(), places, 6));
        }
        out
    }
}
