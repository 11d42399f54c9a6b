//! `toolguide audit`.

use std::mem::ManuallyDrop;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use toolguide_audit::Manifest;
use toolguide_audit::answers::{self, Answers};
use toolguide_audit::audit::{self, Report, Rule};
use toolguide_audit::live::Client;
use toolguide_audit::overlap::Settings;
use toolguide_audit::render::{BAD, number};

use super::output::{self, PageFormat};
use super::source::SourceArgs;
use super::{Outcome, progress};

/// The two sections of a report that `--deny` takes as if they were rules.
const OVERLAP: &str = "overlap";
const MISSING_DESCRIPTION: &str = "missing-description";

/// Even `--all` stops here, for the sake of memory: 20,000 tools make 200 million pairs.
const MOST_PAIRS: usize = 1_000_000;

/// Report what the tools cost, which overlap, what clients will refuse, and what would save most
///
/// Exits with 1 only for a rule named by --deny.
#[derive(clap::Args)]
pub struct Args {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
    /// List every row and every overlapping pair, not only the worst
    #[arg(long)]
    all: bool,
    /// Call each read-only tool that needs no argument, and report the size of its answer
    #[arg(long)]
    answers: bool,
    /// Exit with 1 if this rule finds anything: a rule's id, `overlap`, `missing-description` or `all`
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = ids(&["all"]), hide_possible_values = true)]
    deny: Vec<String>,
    /// Leave this rule out of the findings and of --deny
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = ids(&[]), hide_possible_values = true)]
    allow: Vec<String>,
    /// The name score at which a pair is flagged
    #[arg(long, value_name = "SCORE", value_parser = score, default_value_t = Settings::default().name_threshold, help_heading = "Overlap")]
    name_threshold: f64,
    /// The description score at which a pair is flagged
    #[arg(long, value_name = "SCORE", value_parser = score, default_value_t = Settings::default().description_threshold, help_heading = "Overlap")]
    description_threshold: f64,
    /// The words to leave out of descriptions, in place of the usual 24
    #[arg(
        long,
        value_name = "WORD,…",
        value_delimiter = ',',
        help_heading = "Overlap"
    )]
    stop_words: Option<Vec<String>>,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (manifest, answers) = self.load()?;
        // Freeing a large manifest takes a second, and the process is about to end.
        let manifest = ManuallyDrop::new(manifest);
        let mut report =
            progress::show(|progress| audit::run(&manifest, &self.settings(), progress));
        report.answers = answers;
        report.origin.source = Some(self.source.source()?.to_string());
        report
            .findings
            .retain(|finding| !self.allows(finding.rule.id()));
        match self.format {
            PageFormat::Text => output::print(&report.to_text(output::width(), self.all))?,
            PageFormat::Json => output::print_json(&report)?,
            PageFormat::Markdown => output::print(&report.to_markdown(self.all))?,
            PageFormat::Html => output::print(&report.to_html())?,
        }
        if report.overlap.len() == MOST_PAIRS {
            output::warn(&format!(
                "only the strongest {} pairs are listed",
                number(MOST_PAIRS)
            ));
        }
        let denied = self.denied(&report);
        if !denied.is_empty() {
            output::note(&format!("{BAD}denied:{BAD:#} {}", denied.join(", ")));
        }
        Ok(Outcome::failed_if(!denied.is_empty()))
    }

    fn load(&self) -> Result<(Manifest, Option<Answers>)> {
        if !self.answers {
            return Ok((self.source.load_tools()?, None));
        }
        let (source, live) = (self.source.source()?, &self.source.live);
        live.with_client(&source, Client::connect, |client, progress| {
            let manifest = client.tools(progress)?;
            let answers = answers::measure(client, &manifest, progress);
            Ok((manifest, Some(answers)))
        })
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.name_threshold = self.name_threshold;
        settings.description_threshold = self.description_threshold;
        if let Some(lists) = &self.stop_words {
            let words = lists.iter().flat_map(|list| list.split_whitespace());
            settings.stop_words = words.map(str::to_lowercase).collect();
        }
        if self.all {
            settings.listed = MOST_PAIRS;
        }
        settings
    }

    fn allows(&self, id: &str) -> bool {
        self.allow.iter().any(|allowed| allowed == id)
    }

    /// Each denied rule that found something, with its count.
    fn denied(&self, report: &Report) -> Vec<String> {
        let sections = [
            (OVERLAP, report.summary.overlapping_pairs),
            (MISSING_DESCRIPTION, report.missing_descriptions.len()),
        ];
        let rules = report
            .findings
            .chunk_by(|a, b| a.rule == b.rule)
            .map(|all| (all[0].rule.id(), all.len()));
        let denies = |id| {
            self.deny
                .iter()
                .any(|denied| denied == id || denied == "all")
        };
        (sections.into_iter().chain(rules))
            .filter(|&(id, count)| count > 0 && denies(id) && !self.allows(id))
            .map(|(id, count)| format!("{id} ({})", number(count)))
            .collect()
    }
}

fn ids(extra: &[&'static str]) -> PossibleValuesParser {
    let rules = Rule::ALL.iter().map(|rule| rule.id());
    extra
        .iter()
        .copied()
        .chain([OVERLAP, MISSING_DESCRIPTION])
        .chain(rules)
        .into()
}

fn score(text: &str) -> Result<f64, &'static str> {
    let score = text
        .parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("expected a number from 0 to 1")
}
