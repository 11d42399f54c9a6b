//! The audit of a manifest: sizes, overlap, missing descriptions, findings, and what would save most.
//!
//! ```
//! use toolguide_audit::{Manifest, audit, no_progress, overlap};
//!
//! let manifest = Manifest::parse(br#"[{"name": "get_user"}, {"name": "get_user_list"}]"#)?;
//! let report = audit::run(&manifest, &overlap::Settings::default(), &no_progress);
//! assert_eq!(report.summary.overlapping_pairs, 1);
//! assert_eq!(report.missing_descriptions.len(), 2);
//! # Ok::<(), toolguide_audit::manifest::Error>(())
//! ```

mod clients;
mod finding;
mod markdown;
mod missing;
mod names;
mod prose;
mod rule;
mod schemas;
mod size;
mod steps;
mod text;
mod view;

use std::thread;

use serde::Serialize;

use crate::answers::Answers;
use crate::overlap::{self, Pair, Settings};
use crate::tokens::JsonCounter;
use crate::{Manifest, Origin, Progress, Tool};
pub use finding::Finding;
pub use missing::Missing;
pub use rule::Rule;
pub use size::{KeySize, Size, Sizes};
pub use steps::Step;
use steps::Tally;

/// Fewer tools do not repay a thread of their own.
const LEAST_SHARE: usize = 100;

/// Everything that an audit found. It serializes to the JSON of `toolguide audit`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What was audited.
    pub origin: Origin,
    /// The totals.
    pub summary: Summary,
    /// Each tool's size, in the manifest's order.
    pub tools: Vec<ToolSize>,
    /// The strongest overlapping pairs, strongest first.
    pub overlap: Vec<Pair>,
    /// The thresholds and stop words that flagged them.
    pub overlap_settings: Settings,
    /// The tools and parameters that a model must guess at.
    pub missing_descriptions: Vec<Missing>,
    /// The findings, in the order of [`Rule::ALL`].
    pub findings: Vec<Finding>,
    /// The sizes of the tools' answers, if the caller has [measured](crate::answers::measure) them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Answers>,
    /// The few changes that would save most, the best for a model first.
    pub steps: Vec<Step>,
}

/// The totals of a report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many tools there are.
    pub tools: usize,
    /// The sum of the tools' sizes.
    #[serde(flatten)]
    pub sizes: Sizes,
    /// What an on-demand server lists. The rest of the report is about its whole catalog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<Listed>,
    /// The key that adds most to what is neither description nor schema.
    pub largest_other_key: Option<KeySize>,
    /// How many pairs are flagged, listed or not.
    pub overlapping_pairs: usize,
    /// How many tools have parameters under an unknown key, which were not read.
    pub unread_schemas: usize,
    /// Whether the manifest is one page, so that every count is a lower bound.
    pub lower_bound: bool,
}

/// The short list that an on-demand server gives in place of its catalog.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// How many tools it has.
    pub tools: usize,
    /// The sum of their sizes.
    #[serde(flatten)]
    pub sizes: Sizes,
}

/// One tool's size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolSize {
    /// The tool's name.
    pub name: String,
    /// Its server, in a map of servers.
    pub server: Option<String>,
    /// Its sizes.
    #[serde(flatten)]
    pub sizes: Sizes,
}

/// Audits `manifest`.
pub fn run(manifest: &Manifest, settings: &Settings, progress: Progress) -> Report {
    let tools = &manifest.tools;
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let shares = tools.chunks(tools.len().div_ceil(cores).max(LEAST_SHARE));
        let shares: Vec<_> = shares
            .map(|share| scope.spawn(move || measure(share)))
            .collect();
        let checks = scope.spawn(|| {
            (
                tools.iter().flat_map(missing::in_tool).collect(),
                finding::all(manifest),
            )
        });
        let (overlapping_pairs, overlap) = overlap::search(tools, settings, progress);
        progress("measuring tools", 0, None);
        let (mut sizes, mut tally) = (Vec::new(), Tally::default());
        for share in shares {
            let (measured, saved) = share.join().expect("measuring does not panic");
            sizes.extend(measured);
            tally.merge(saved);
        }
        let (missing_descriptions, findings) = checks.join().expect("the checks do not panic");
        Report {
            origin: Origin::of(manifest),
            steps: tally.steps(manifest, &sizes, &findings),
            summary: Summary {
                tools: tools.len(),
                sizes: sizes.iter().map(|tool| tool.sizes).sum(),
                listed: manifest.on_demand.as_ref().map(|listed| Listed {
                    tools: listed.len(),
                    sizes: listed.iter().map(Sizes::of).sum(),
                }),
                largest_other_key: size::largest_other_key(tools),
                overlapping_pairs,
                unread_schemas: tools.iter().filter_map(Tool::unread_schema_key).count(),
                lower_bound: manifest.partial,
            },
            tools: sizes,
            overlap,
            overlap_settings: settings.clone(),
            missing_descriptions,
            findings,
            answers: None,
        }
    })
}

/// Each tool's size, and what the steps would save on all of them.
fn measure(tools: &[Tool]) -> (Vec<ToolSize>, Tally) {
    let (mut tally, mut counter) = (Tally::default(), JsonCounter::default());
    let measured = tools.iter().map(|tool| {
        let json = tool.canonical_json();
        let sizes = Sizes::with_json(tool, &json, &mut counter);
        tally.add(tool, &json, &sizes, &mut counter);
        ToolSize {
            name: tool.name().to_owned(),
            server: tool.server.clone(),
            sizes,
        }
    });
    (measured.collect(), tally)
}
