//! Reports as a web page: one self-contained file, or the local page that a [`Server`] serves.
//!
//! Both are one template. A report goes in as JSON, and the page's script only ever puts it in
//! text nodes, so nothing from a manifest can become markup.

mod server;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

pub use server::Server;

use crate::audit::Report;
use crate::diff::Diff;
use crate::escape;

/// What the page shows.
#[derive(Serialize)]
#[serde(tag = "view", rename_all = "snake_case")]
enum View<'a> {
    /// Empty forms.
    Forms,
    Audit {
        report: &'a Report,
        notes: Vec<String>,
        overlap_note: String,
        /// What goes wrong, for each rule that found something.
        problems: BTreeMap<&'static str, &'static str>,
    },
    Diff {
        report: &'a Diff,
        /// Each change's example as text, since a JavaScript number would round a large integer.
        examples: Vec<Option<String>>,
        verdict: String,
        fails: bool,
    },
}

impl<'a> View<'a> {
    fn audit(report: &'a Report) -> Self {
        let rules = report.findings.iter().map(|finding| finding.rule);
        Self::Audit {
            report,
            notes: report.caveats(),
            overlap_note: report.overlap_note(),
            problems: rules.map(|rule| (rule.id(), rule.problem())).collect(),
        }
    }

    fn diff(report: &'a Diff) -> Self {
        let examples = report.changes.iter().map(|change| change.example.as_ref());
        Self::Diff {
            report,
            examples: examples
                .map(|example| example.map(Value::to_string))
                .collect(),
            verdict: report.verdict(),
            fails: report.fails(),
        }
    }

    /// JSON that cannot end the `script` element which holds it.
    fn to_json(&self) -> String {
        let json = serde_json::to_string(self).expect("reports always serialize");
        escape::json(&json).replace('<', "\\u003c")
    }

    fn to_html(&self) -> String {
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = concat!(
                include_str!("parts.js"),
                include_str!("audit.js"),
                include_str!("diff.js"),
                include_str!("main.js"),
            ),
            view = self.to_json(),
        )
    }
}

impl Report {
    /// The report as one HTML file that loads nothing.
    pub fn to_html(&self) -> String {
        View::audit(self).to_html()
    }
}

impl Diff {
    /// The report as one HTML file that loads nothing.
    pub fn to_html(&self) -> String {
        View::diff(self).to_html()
    }
}
