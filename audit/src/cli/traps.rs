//! `toolguide traps`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use toolguide_audit::escape;
use toolguide_audit::render::{HEADING, counted};
use toolguide_audit::traps::{self, Endpoint, Question, Shown, Verdict};

use super::output::{self, Format};
use super::source::{SourceArgs, seconds};
use super::{Outcome, input, progress};

/// Ask a model trap questions, to see whether the served text alone is read correctly
///
/// The key is read from TOOLGUIDE_API_KEY; for OpenAI and for this machine, also from
/// OPENAI_API_KEY. Exits with 1 on a misreading, and else with 2 if a question went unanswered.
#[derive(clap::Args)]
pub struct Args {
    /// The TOML file of traps
    file: PathBuf,
    /// The base URL of an OpenAI-compatible API, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL", required_unless_present = "print")]
    endpoint: Option<String>,
    /// The model to ask
    #[arg(long, required_unless_present = "print")]
    model: Option<String>,
    /// The control: show no descriptions, and exit with 1 if a trap is still passed
    #[arg(long)]
    without_heads: bool,
    /// Write the prompts, and ask nothing
    #[arg(long)]
    print: bool,
    /// Ask each trap this many times, shuffled anew
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=100))]
    repeat: u64,
    /// Picks the order of the choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The sampling temperature; the endpoint's own if not given
    #[arg(long)]
    temperature: Option<f64>,
    /// How long one reply may take
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    reply_timeout: Duration,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let traps = traps::parse(&input::file(&self.file)?)
            .with_context(|| self.file.display().to_string())?;
        let manifest = self.source.load_tools()?;
        let shown = if self.without_heads {
            Shown::WithoutHeads
        } else {
            Shown::Served
        };
        let seeds = Vec::from_iter((0..self.repeat).map(|round| self.seed.wrapping_add(round)));
        let questions = Question::all(&traps, &manifest, shown, &seeds)?;
        let (Some(url), Some(model), false) = (&self.endpoint, &self.model, self.print) else {
            self.print_prompts(&questions)?;
            return Ok(Outcome::Passed);
        };

        let mut endpoint = Endpoint::new(url, model)?;
        endpoint.timeout = self.reply_timeout;
        endpoint.temperature = self.temperature;
        let report = progress::show(|progress| traps::ask(&questions, &endpoint, shown, progress))?;
        match self.format {
            Format::Text => output::print(&report.to_text(output::width()))?,
            Format::Json => output::print_json(&report)?,
            Format::Markdown => output::print(&report.to_markdown())?,
        }
        let unanswered = report.count(Verdict::Unanswered);
        ensure!(
            report.failed() || unanswered == 0,
            "{} went unanswered, which is not a pass",
            counted(unanswered, "question")
        );
        Ok(Outcome::failed_if(report.failed()))
    }

    fn print_prompts(&self, questions: &[Question]) -> Result<()> {
        let section = |Question { trap, prompt, .. }: &Question| match self.format {
            Format::Markdown => format!(
                "### {}\n\n{}",
                escape::markdown(trap),
                escape::markdown_block("text", prompt)
            ),
            _ => format!(
                "{HEADING}--- {} ---{HEADING:#}\n{}\n",
                escape::terminal(trap),
                escape::terminal_lines(prompt)
            ),
        };
        match self.format {
            Format::Json => output::print_json(&questions),
            _ => output::print(&questions.iter().map(section).collect::<Vec<_>>().join("\n")),
        }
    }
}
