//! What a new version of a server breaks, with a failing call for each narrowing.
//!
//! ```
//! use serde_json::json;
//! use toolguide_audit::Manifest;
//! use toolguide_audit::diff::{Diff, Kind};
//!
//! let version = |limit| {
//!     let schema = json!({"type": "object", "properties": {"limit": limit}});
//!     Manifest::from_value(json!([{"name": "search", "inputSchema": schema}]))
//! };
//! let old = version(json!({"type": "integer"}))?;
//! let new = version(json!({"type": "integer", "maximum": 50}))?;
//!
//! let diff = Diff::between(&old, &new);
//! assert!(diff.fails());
//! assert_eq!(diff.changes[0].kind, Kind::BoundNarrowed);
//! assert_eq!(diff.changes[0].example, Some(json!({"limit": 51})));
//! # Ok::<(), toolguide_audit::manifest::Error>(())
//! ```

mod change;
mod entries;
mod guides;
mod markdown;
mod output;
mod renames;
mod schema;
mod sentences;
mod text;
mod tool;
mod versions;
mod view;

use std::collections::HashMap;
use std::thread;

use serde::Serialize;

pub use change::{Change, Class, Kind, Rewording};
pub(crate) use entries::Section;
pub use renames::RenameHint;

use crate::cost::Cost;
use crate::{Manifest, Origin};
use versions::Versions;

/// The validator recurses once for each reference in a chain. Untouched stack costs no memory.
const STACK_BYTES: usize = 256 << 20;

/// The differences between two manifests.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// What was compared.
    pub origin: Origins,
    /// The sizes of both sides, and the changes counted by class.
    pub summary: Summary,
    /// Breaking changes, then warnings, then compatible changes.
    pub changes: Vec<Change>,
    /// Removed tools that seem to have a new name.
    pub rename_hints: Vec<RenameHint>,
    /// What was left out of the comparison, and why.
    pub notes: Vec<String>,
    #[serde(skip)]
    groups_repeats: bool,
}

/// Where the two versions came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origins {
    /// The old version.
    pub old: Origin,
    /// The new version.
    pub new: Origin,
}

/// A diff in numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The old version.
    pub old: Side,
    /// The new version.
    pub new: Side,
    /// How many changes are [`Class::Breaking`].
    pub breaking: usize,
    /// How many changes are [`Class::Warning`].
    pub warnings: usize,
    /// How many changes are [`Class::Compatible`].
    pub compatible: usize,
    /// How many changes are [allowed](Diff::allow). The counts above leave them out.
    pub allowed: usize,
    /// Whether this is [`Diff::lockstep`].
    pub lockstep: bool,
}

/// The size of one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// Its tools.
    pub tools: usize,
    /// The `o200k_base` tokens of their definitions, as they are on the wire.
    pub tokens: usize,
    /// The tokens of their names, descriptions and input schemas, which is what a model gets.
    pub model_tokens: usize,
    /// Whether it is one page of a longer list.
    pub lower_bound: bool,
}

impl Diff {
    /// Compares two versions of a server.
    pub fn between(old: &Manifest, new: &Manifest) -> Self {
        Self::new(old, new, false)
    }

    /// Compares two editions: only the served definitions of the tools that both have.
    pub fn lockstep(old: &Manifest, new: &Manifest) -> Self {
        Self::new(old, new, true)
    }

    /// Accepts the changes of these kinds. They stay listed, and no longer make it fail.
    pub fn allow(&mut self, kinds: &[Kind]) {
        for change in &mut self.changes {
            change.allowed |= kinds.contains(&change.kind);
        }
        self.count();
    }

    /// Gives each change an entry of its own in the text, Markdown and HTML reports. Otherwise a
    /// change that is repeated is one entry, with its count and a few places.
    pub fn ungroup(&mut self) {
        self.groups_repeats = false;
    }

    /// Whether something breaks or, in lockstep, whether anything differs.
    pub fn fails(&self) -> bool {
        self.summary.breaking > 0
            || (self.summary.lockstep && self.changes.len() > self.summary.allowed)
    }

    fn new(old: &Manifest, new: &Manifest, lockstep: bool) -> Self {
        let tools = Versions::new(old, new);
        let (sides, mut changes) = thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = worker.spawn_scoped(scope, || tools.changes(lockstep));
            let worker = worker.expect("the system can start a thread");
            let sides = sides([old, new]);
            (
                sides,
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        changes.sort_by_key(|change| change.class);
        let is_whole = !(lockstep || old.partial || new.partial);
        let mut diff = Self {
            origin: Origins {
                old: Origin::of(old),
                new: Origin::of(new),
            },
            summary: Summary {
                old: sides[0],
                new: sides[1],
                breaking: 0,
                warnings: 0,
                compatible: 0,
                allowed: 0,
                lockstep,
            },
            rename_hints: match is_whole {
                true => renames::hints(&tools.removed, &tools.added),
                false => Vec::new(),
            },
            notes: tools.notes(lockstep),
            changes,
            groups_repeats: true,
        };
        diff.count();
        diff
    }

    fn count(&mut self) {
        let open = || self.changes.iter().filter(|change| !change.allowed);
        let of = |class| open().filter(|change| change.class == class).count();
        self.summary = Summary {
            breaking: of(Class::Breaking),
            warnings: of(Class::Warning),
            compatible: of(Class::Compatible),
            allowed: self.changes.len() - open().count(),
            ..self.summary
        };
    }
}

/// Most definitions are the same on both sides, and are counted once.
fn sides(manifests: [&Manifest; 2]) -> [Side; 2] {
    let mut counted = HashMap::new();
    manifests.map(|manifest| {
        let costs = manifest.tools.iter().map(|tool| {
            let known = counted.entry(tool.canonical_json());
            *known.or_insert_with_key(|json| Cost::of(tool, json))
        });
        let cost: Cost = costs.sum();
        Side {
            tools: manifest.tools.len(),
            tokens: cost.wire,
            model_tokens: cost.model,
            lower_bound: manifest.partial,
        }
    })
}
