//! How the model did, for a terminal, as JSON and as Markdown.

use serde::Serialize;

use crate::escape::{markdown, terminal};
use crate::render::Column::Left;
use crate::render::{BAD, GOOD, HEADING, WARN, counted, markdown_table, paragraph};

/// How the model did on each question.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether this is the control, in which the model saw no descriptions.
    pub without_heads: bool,
    /// The answers, in the order asked.
    pub answers: Vec<Answer>,
}

/// How the model did on one question.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The trap's name.
    pub trap: String,
    /// The verdict.
    pub verdict: Verdict,
    /// The model's choice, if it made one.
    pub chosen: Option<String>,
    /// The right choice.
    pub expected: String,
    /// The model's reason, or why there is no answer.
    pub reason: String,
}

/// What an answer shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The model made the right choice.
    Right,
    /// It made another.
    Misread,
    /// The request failed, or the reply made no one choice.
    Unanswered,
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Misread => "misread",
            Self::Unanswered => "unanswered",
        }
    }
}

impl Report {
    /// How many answers have `verdict`.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.answers
            .iter()
            .filter(|answer| answer.verdict == verdict)
            .count()
    }

    /// Whether a trap was misread; or in the control, passed, which shows that it tests nothing.
    pub fn failed(&self) -> bool {
        self.count(self.failing()) > 0
    }

    fn failing(&self) -> Verdict {
        if self.without_heads {
            Verdict::Right
        } else {
            Verdict::Misread
        }
    }

    fn summary(&self) -> String {
        let counts = [Verdict::Right, Verdict::Misread, Verdict::Unanswered];
        let counts = counts.map(|verdict| format!("{} {}", self.count(verdict), verdict.word()));
        let control = if self.without_heads {
            " without heads"
        } else {
            ""
        };
        let mut summary = format!(
            "{}{control}: {}.",
            counted(self.answers.len(), "question"),
            counts.join(", ")
        );
        if self.without_heads && self.failed() {
            summary += " A trap that is passed with no descriptions tests nothing.";
        }
        summary
    }

    /// The report for a terminal `width` columns wide.
    pub fn to_text(&self, width: u16) -> String {
        let mut out = format!(
            "{HEADING}{}{HEADING:#}\n",
            paragraph(&self.summary(), 0, width).trim_end()
        );
        for Answer {
            trap,
            verdict,
            chosen,
            expected,
            reason,
        } in &self.answers
        {
            let style = match *verdict {
                Verdict::Unanswered => WARN,
                verdict if verdict == self.failing() => BAD,
                _ => GOOD,
            };
            out += &format!("\n{style}{}{style:#} {}\n", verdict.word(), terminal(trap));
            let lines = [
                ("chose", chosen.as_ref()),
                (
                    "expected",
                    Some(expected).filter(|_| *verdict == Verdict::Misread),
                ),
                ("because", Some(reason).filter(|reason| !reason.is_empty())),
            ];
            for (label, text) in lines {
                out.extend(text.map(|text| paragraph(&format!("{label}: {text}"), 2, width)));
            }
        }
        out
    }

    /// The report as Markdown.
    pub fn to_markdown(&self) -> String {
        let rows = self.answers.iter().map(|answer| {
            let chosen = answer.chosen.as_deref().unwrap_or_default();
            [
                &*answer.trap,
                answer.verdict.word(),
                chosen,
                &answer.expected,
                &answer.reason,
            ]
            .map(markdown)
        });
        let table = markdown_table(
            ["Trap", "Verdict", "Chose", "Expected", "Because"].map(Left),
            rows,
        );
        format!("## Traps\n\n{}\n\n{table}", self.summary())
    }
}
