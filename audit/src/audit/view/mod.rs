//! What the text and Markdown reports both say, as plain text.

mod cost;

use std::cmp::Reverse;

use super::{Finding, Report};
use crate::escape::shorten;
use crate::render::Column::{self, Left, Right};
use crate::render::{counted, number};
pub(super) use cost::{PARTS, STEPS, TOOLS};

/// How many rows of each table a short report shows, and how many places of each rule.
pub(super) const ROWS: usize = 10;
pub(super) const PLACES: usize = 3;

pub(super) const PAIRS: [Column; 4] = [
    Left("Tool"),
    Left("Looks like"),
    Right("Name"),
    Right("Descr."),
];
pub(super) const MISSING: [Column; 2] = [Left("Tool"), Left("Without a description")];

impl Report {
    fn at_least(&self) -> &str {
        if self.summary.lower_bound {
            "at least "
        } else {
            ""
        }
    }

    /// The counts of pairs, missing descriptions and findings.
    pub(super) fn counts(&self) -> [String; 3] {
        [
            (self.summary.overlapping_pairs, "overlapping pair"),
            (self.missing_descriptions.len(), "missing description"),
            (self.findings.len(), "finding"),
        ]
        .map(|(count, noun)| format!("{}{}", self.at_least(), counted(count, noun)))
    }

    /// What the reader must know before trusting the counts.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.summary.lower_bound {
            caveats.push("This is one page of a longer list, so every count is a lower bound. Audit the live server to read every page.".into());
        }
        if self.summary.unread_schemas > 0 {
            let tools = counted(self.summary.unread_schemas, "tool");
            caveats.push(format!("The parameters of {tools} are under an unknown key and were not checked. Their size counts as metadata."));
        }
        if self.tools.is_empty() {
            caveats.push("There are no tools, so there was nothing to check.".into());
        }
        if self.summary.listed.is_some() {
            caveats.push("This server lists its tools on demand, so a model pays for most of them only when it finds them. The rest of this report is about the whole catalog.".into());
        }
        caveats
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = [String; 4]> {
        self.overlap.iter().map(|pair| {
            let [name, description] =
                [pair.name_score, pair.description_score].map(|score| format!("{score:.2}"));
            [
                label(&pair.a_server, &pair.a),
                label(&pair.b_server, &pair.b),
                name,
                description,
            ]
        })
    }

    pub(crate) fn overlap_note(&self) -> String {
        let settings = &self.overlap_settings;
        let threshold = |score: f64| match (score * 100.0).round() / 100.0 == score {
            true => format!("{score:.2}"),
            false => score.to_string(),
        };
        format!(
            "A pair is flagged when the share of words in common reaches {} for the names or {} for the descriptions. Both thresholds are judgment calls. Words left out: {}.",
            threshold(settings.name_threshold),
            threshold(settings.description_threshold),
            if settings.stop_words.is_empty() {
                "none".into()
            } else {
                settings.stop_words.join(" ")
            },
        )
    }

    /// A row for each tool that lacks any description, those that lack most first.
    pub(super) fn missing(&self, params_shown: usize) -> Vec<[String; 2]> {
        let mut tools: Vec<_> = self
            .missing_descriptions
            .chunk_by(|a, b| (&a.tool, &a.server) == (&b.tool, &b.server))
            .collect();
        tools.sort_by_key(|all| (all[0].param.is_some(), Reverse(all.len())));
        let row = |all: &[super::Missing]| {
            let shown = all
                .iter()
                .take(params_shown)
                .map(|one| one.param.as_deref().unwrap_or("(the tool itself)"));
            let mut names = shown.collect::<Vec<_>>().join(", ");
            names.extend(more(all.len(), params_shown).map(|more| format!(" {more}")));
            [label(&all[0].server, &all[0].tool), names]
        };
        tools.into_iter().map(row).collect()
    }

    /// The findings of each rule that has any.
    pub(super) fn findings_by_rule(&self) -> impl Iterator<Item = &[Finding]> {
        self.findings.chunk_by(|a, b| a.rule == b.rule)
    }
}

impl Finding {
    pub(super) fn place(&self) -> String {
        format!("{} {}", label(&self.server, &self.tool), self.field)
            .trim_start()
            .to_owned()
    }
}

/// The clients that any of one rule's `findings` affects, in brackets after a space, or nothing.
pub(super) fn affected(findings: &[Finding]) -> String {
    let is_affected = |client: &&str| {
        findings
            .iter()
            .any(|finding| finding.clients.contains(client))
    };
    let clients = Vec::from_iter(
        findings[0]
            .rule
            .clients()
            .iter()
            .copied()
            .filter(is_affected),
    );
    match clients.is_empty() {
        true => String::new(),
        false => format!(" ({})", clients.join(", ")),
    }
}

/// How many of `total` rows a limit of `shown` leaves out.
pub(super) fn more(total: usize, shown: usize) -> Option<String> {
    (total > shown).then(|| format!("and {} more", number(total - shown)))
}

fn label(server: &Option<String>, name: &str) -> String {
    let name = shorten(name, 256);
    server
        .as_ref()
        .map_or_else(|| name.to_string(), |server| format!("{server}/{name}"))
}
