//! The audit as Markdown, for a pull request or a job summary.

use super::Report;
use super::view::{MISSING, PAIRS, PARTS, PLACES, ROWS, STEPS, TOOLS, affected, more};
use crate::escape::{markdown, markdown_code, markdown_prose};
use crate::origin;
use crate::render::{markdown_table, number};

impl Report {
    /// The report as Markdown. It shows the worst offenders, or with `all`, every row.
    pub fn to_markdown(&self, all: bool) -> String {
        let (rows, places) = if all {
            (usize::MAX, usize::MAX)
        } else {
            (ROWS, PLACES)
        };
        let rest = |total, shown| more(total, shown).map(|more| format!("\n…{more}.\n"));

        let mut out = String::from("## Tool audit\n");
        out.extend(
            self.headlines()
                .iter()
                .map(|line| format!("\n**{line}**\n")),
        );
        if !self.tools.is_empty() {
            out += &format!("\n{}.\n", self.counts().join(", "));
        }
        out += "\n";
        out.extend(self.origin.to_markdown("Of"));
        out += &format!("- Made: {}\n", origin::date());
        out.extend(
            self.caveats()
                .iter()
                .map(|caveat| format!("\n> {caveat}\n")),
        );
        if self.tools.is_empty() {
            return out;
        }
        out += "\n### Where the tokens go (`o200k_base`)\n\n";
        out += &markdown_table(PARTS, self.parts());
        out.extend(
            self.metadata_note()
                .map(|note| format!("\n{}\n", markdown(&note))),
        );
        out += "\n### Largest tools\n\n";
        out += &markdown_table(
            TOOLS,
            self.largest_tools()
                .take(rows)
                .map(|row| names_as_code(row, 1)),
        );
        out.extend(rest(self.tools.len(), rows));

        out.extend(self.answers.iter().map(|answers| answers.to_markdown()));

        out += "\n### Overlap\n\n";
        if self.summary.overlapping_pairs == 0 {
            out += "No two tools look alike.\n";
        } else {
            out += &markdown_table(
                PAIRS,
                self.pairs().take(rows).map(|row| names_as_code(row, 2)),
            );
            out.extend(rest(
                self.summary.overlapping_pairs,
                rows.min(self.overlap.len()),
            ));
        }
        out += &format!("\n{}\n", markdown(&self.overlap_note()));

        let missing = self.missing(places);
        if !missing.is_empty() {
            let cells = missing
                .iter()
                .take(rows)
                .map(|[tool, params]| [markdown_code(tool), markdown(params)]);
            out += "\n### Missing descriptions\n\n";
            out += &markdown_table(MISSING, cells);
            out.extend(rest(missing.len(), rows));
        }

        if !self.findings.is_empty() {
            out += "\n### Findings\n";
        }
        for findings in self.findings_by_rule() {
            let (rule, count) = (findings[0].rule, number(findings.len()));
            out += &format!("\n**`{}`** ×{count}{}. ", rule.id(), affected(findings));
            out += &format!("{} {}\n\n", rule.problem(), rule.fix());
            for finding in findings.iter().take(places) {
                out += &format!(
                    "- {}: {}\n",
                    markdown_code(&finding.place()),
                    markdown(&finding.message)
                );
            }
            out.extend(more(findings.len(), places).map(|more| format!("- …{more}\n")));
        }

        out += &format!("\n### {STEPS}\n\n");
        for (step, rank) in self.steps.iter().zip(1..) {
            let [action, how] = [&*step.action, step.how].map(markdown_prose);
            out += &format!("{rank}. {action} **{}** {how}\n", self.saving(step));
        }
        out.extend(self.steps_note().map(|note| format!("\n{note}\n")));
        out
    }
}

/// `row` with its first cells, which hold names, as code. The others hold numbers.
fn names_as_code<const N: usize>(mut row: [String; N], names: usize) -> [String; N] {
    row[..names]
        .iter_mut()
        .for_each(|name| *name = markdown_code(name));
    row
}
