//! The answers' section of an audit, for a terminal and as Markdown.

use super::{Answer, Answers};
use crate::escape::{markdown, markdown_code};
use crate::render::Column::{self, Left, Right};
use crate::render::{DIM, HEADING, markdown_table, number, paragraph, styled, text_table};

const TITLE: &str = "Answers to a call with no arguments";
const COLUMNS: [Column; 4] = [
    Left("Tool"),
    Right("Tokens"),
    Right("Bytes"),
    Left("Cut by"),
];
const NONE: &str = "No answer was measured.";
const ADVICE: &str =
    "What a client cuts may never reach the model. Bound these answers, or page them.";

impl Answers {
    pub(crate) fn to_text(&self, width: u16) -> String {
        let mut out = format!("\n{HEADING}{TITLE}{HEADING:#}\n");
        out += &match self.measured.is_empty() {
            true => paragraph(NONE, 2, width),
            false => text_table(
                COLUMNS,
                self.measured.iter().map(|answer| answer.row(str::to_owned)),
                width,
            ),
        };
        out.extend(self.advice().map(|advice| styled(DIM, advice, 2, width)));
        out.extend(
            self.gaps(str::to_owned, str::to_owned)
                .iter()
                .map(|gap| paragraph(gap, 2, width)),
        );
        out
    }

    pub(crate) fn to_markdown(&self) -> String {
        let mut out = format!("\n### {TITLE}\n\n");
        out += &match self.measured.is_empty() {
            true => format!("{NONE}\n"),
            false => markdown_table(
                COLUMNS,
                self.measured.iter().map(|answer| answer.row(markdown_code)),
            ),
        };
        out.extend(self.advice().map(|advice| format!("\n{advice}\n")));
        out.extend(
            self.gaps(markdown_code, markdown)
                .iter()
                .map(|gap| format!("\n{gap}\n")),
        );
        out
    }

    fn advice(&self) -> Option<&'static str> {
        let is_unbounded = |answer: &Answer| !answer.cut_by.is_empty() && !answer.partial;
        self.measured.iter().any(is_unbounded).then_some(ADVICE)
    }

    /// A line for each tool that failed, and one for each reason not to try.
    fn gaps(&self, name: fn(&str) -> String, prose: fn(&str) -> String) -> Vec<String> {
        let failed = self.failed.iter();
        let mut lines = Vec::from_iter(
            failed.map(|it| format!("{} failed: {}", name(&it.tool), prose(&it.reason))),
        );
        let mut not_tried = Vec::from_iter(&self.not_tried);
        not_tried.sort_by_key(|it| &it.reason);
        for alike in not_tried.chunk_by(|a, b| a.reason == b.reason) {
            let names = Vec::from_iter(alike.iter().map(|it| name(&it.tool)));
            lines.push(format!(
                "Not tried ({}): {}",
                alike[0].reason,
                names.join(", ")
            ));
        }
        lines
    }
}

impl Answer {
    fn row(&self, name: fn(&str) -> String) -> [String; 4] {
        [
            name(&self.tool) + if self.partial { " (first part)" } else { "" },
            number(self.tokens),
            number(self.bytes),
            self.cut_by.join(", "),
        ]
    }
}
