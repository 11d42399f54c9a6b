//! The audit of a manifest: sizes, overlap, missing descriptions and findings.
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
mod names;
mod prose;
mod rule;
mod schemas;
mod size;
mod text;
mod view;

use std::collections::HashSet;
use std::thread;

use serde::Serialize;
use serde_json::Value;

use crate::answers::Answers;
use crate::overlap::{self, Pair, Settings};
use crate::{Manifest, Progress, Tool, params};
pub use finding::Finding;
pub use rule::Rule;
pub use size::{KeySize, Size, Sizes};

/// Everything that an audit found. It serializes to the JSON of `toolguide audit`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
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
    /// The key that adds most to what is neither description nor schema.
    pub largest_other_key: Option<KeySize>,
    /// How many pairs are flagged, listed or not.
    pub overlapping_pairs: usize,
    /// How many tools have parameters under an unknown key, which were not read.
    pub unread_schemas: usize,
    /// Whether the manifest is one page, so that every count is a lower bound.
    pub lower_bound: bool,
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

/// A tool or a parameter with no description, or a blank one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Missing {
    /// The tool's name.
    pub tool: String,
    /// Its server, in a map of servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The parameter's path, such as `filter.tags[].name`; `None` for the tool itself.
    pub param: Option<String>,
}

/// Audits `manifest`.
pub fn run(manifest: &Manifest, settings: &Settings, progress: Progress) -> Report {
    let tools = &manifest.tools;
    let measure = |tool: &Tool| ToolSize {
        name: tool.name().to_owned(),
        server: tool.server.clone(),
        sizes: Sizes::of(tool),
    };
    thread::scope(|scope| {
        let sizes = scope.spawn(|| tools.iter().map(measure).collect::<Vec<_>>());
        let checks = scope.spawn(|| {
            (
                tools.iter().flat_map(missing).collect(),
                finding::all(manifest),
            )
        });
        let (overlapping_pairs, overlap) = overlap::search(tools, settings, progress);
        progress("measuring tools", 0, None);
        let sizes = sizes.join().expect("measuring does not panic");
        let (missing_descriptions, findings) = checks.join().expect("the checks do not panic");
        Report {
            summary: Summary {
                tools: tools.len(),
                sizes: sizes.iter().map(|tool| tool.sizes).sum(),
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

fn missing(tool: &Tool) -> impl Iterator<Item = Missing> {
    let itself = tool
        .head()
        .is_none_or(|head| head.trim().is_empty())
        .then_some(None);
    let params = tool.input_schema().map(undescribed).unwrap_or_default();
    let params = params.into_iter().map(Some);
    itself.into_iter().chain(params).map(|param| Missing {
        tool: tool.short_name(),
        server: tool.server.clone(),
        param,
    })
}

/// The paths that no declaration describes. A tag needs no words: it has only one value.
fn undescribed(root: &Value) -> Vec<String> {
    let params = params::all(root);
    let (described, bare): (Vec<_>, Vec<_>) =
        params.iter().partition(|param| param.is_described(root));
    let mut settled: HashSet<_> = described.iter().map(|param| &param.path).collect();
    bare.iter()
        .filter(|param| param.tag(root).is_none() && settled.insert(&param.path))
        .map(|param| param.path.clone())
        .collect()
}
