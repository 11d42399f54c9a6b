//! The audit for a terminal: the summary, the worst of each kind, and what would save most.

use super::Report;
use super::view::{MISSING, PAIRS, PARTS, PLACES, ROWS, STEPS, TOOLS, affected, more};
use crate::render::{DIM, HEADING, WARN, number, paragraph, styled, text_table};

/// A narrower terminal gets only the two figures of each tool.
const WIDTH_OF_ALL_COLUMNS: u16 = 80;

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
        let aside = |text: &str, indent| styled(DIM, text, indent, width);
        let rest = |total, shown, indent| {
            let hint = if all { "" } else { " (--all)" };
            more(total, shown).map(|more| aside(&(more + hint), indent))
        };

        let mut out = String::new();
        out.extend(
            self.headlines()
                .iter()
                .map(|line| styled(HEADING, line, 0, width)),
        );
        if !self.tools.is_empty() {
            out += &paragraph(&self.counts().join(", "), 0, width);
        }
        out.extend(
            self.caveats()
                .iter()
                .map(|caveat| styled(WARN, caveat, 0, width)),
        );
        if self.tools.is_empty() {
            return out;
        }
        out += &heading("Where the tokens go (o200k_base)");
        out += &text_table(PARTS, self.parts(), width);
        out.extend(self.metadata_note().map(|note| aside(&note, 2)));
        out += &heading("Largest tools");
        let tools = self.largest_tools().take(rows);
        out += &match width {
            WIDTH_OF_ALL_COLUMNS.. => text_table(TOOLS, tools, width),
            _ => text_table(two_figures(TOOLS), tools.map(two_figures), width),
        };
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
                &format!("{} ×{count}{}", rule.id(), affected(findings)),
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

        out += &heading(STEPS);
        for (step, rank) in self.steps.iter().zip(1..) {
            let action = paragraph(&step.action, 5, width);
            out += &format!("  {rank}.{}", &action[4..]);
            out += &styled(HEADING, &self.saving(step), 5, width);
            out += &aside(step.how, 5);
        }
        out.extend(self.steps_note().map(|note| aside(note, 2)));
        out
    }
}

fn two_figures<T>([tool, model, .., wire]: [T; 8]) -> [T; 3] {
    [tool, model, wire]
}
