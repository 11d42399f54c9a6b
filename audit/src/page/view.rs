//! The data that the page's script draws. Whatever a terminal says too is worked out here, so that
//! the two agree.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::audit::{Report, Sizes};
use crate::diff::{self, Diff, Origins, RenameHint, Section};
use crate::{escape, origin};

#[derive(Serialize)]
#[serde(tag = "view", rename_all = "snake_case")]
pub(super) enum View<'a> {
    /// Empty forms.
    Forms,
    Audit {
        report: &'a Report,
        date: String,
        notes: Vec<String>,
        /// The tokens of the five parts: of all tools, and of each.
        parts: [usize; 5],
        tool_parts: Vec<[usize; 5]>,
        metadata_note: Option<String>,
        overlap_note: String,
        /// What goes wrong, for each rule that found something.
        problems: BTreeMap<&'static str, &'static str>,
        /// What each step saves.
        savings: Vec<String>,
        steps_note: Option<&'static str>,
    },
    Diff {
        origin: &'a Origins,
        date: String,
        summary: &'a diff::Summary,
        verdict: String,
        fails: bool,
        notes: &'a [String],
        sections: Vec<Section<'a>>,
        rename_hints: &'a [RenameHint],
    },
}

impl<'a> View<'a> {
    pub fn audit(report: &'a Report) -> Self {
        let rules = report.findings.iter().map(|finding| finding.rule);
        let parts = |sizes: &Sizes| sizes.parts().map(|part| part.tokens);
        Self::Audit {
            report,
            date: origin::date(),
            notes: report.caveats(),
            parts: parts(&report.summary.sizes),
            tool_parts: report.tools.iter().map(|tool| parts(&tool.sizes)).collect(),
            metadata_note: report.metadata_note(),
            overlap_note: report.overlap_note(),
            problems: rules.map(|rule| (rule.id(), rule.problem())).collect(),
            savings: report
                .steps
                .iter()
                .map(|step| report.saving(step))
                .collect(),
            steps_note: report.steps_note(),
        }
    }

    pub fn diff(diff: &'a Diff) -> Self {
        Self::Diff {
            origin: &diff.origin,
            date: origin::date(),
            summary: &diff.summary,
            verdict: diff.verdict(),
            fails: diff.fails(),
            notes: &diff.notes,
            sections: diff.sections(),
            rename_hints: &diff.rename_hints,
        }
    }

    /// JSON that cannot end the `script` element which holds it.
    pub fn to_json(&self) -> String {
        let json = serde_json::to_string(self).expect("reports always serialize");
        escape::json(&json).replace('<', "\\u003c")
    }
}
