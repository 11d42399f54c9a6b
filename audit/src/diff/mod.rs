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
mod renames;
mod report;
mod schema;
mod sentences;
mod tool;

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::thread;

use serde::Serialize;

pub use change::{Change, Class, Kind, Rewording};
pub use renames::RenameHint;

use crate::{Manifest, Tool, tokens};
use sentences::Pool;

/// The validator recurses once for each reference in a chain. Untouched stack costs no memory.
const STACK_BYTES: usize = 256 << 20;

/// The differences between two manifests.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The sizes of both sides, and the changes counted by class.
    pub summary: Summary,
    /// Breaking changes, then warnings, then compatible changes.
    pub changes: Vec<Change>,
    /// Removed tools that seem to have a new name.
    pub rename_hints: Vec<RenameHint>,
    /// What was left out of the comparison, and why.
    pub notes: Vec<String>,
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
    /// The `o200k_base` tokens of their definitions.
    pub tokens: usize,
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

    /// Whether something breaks or, in lockstep, whether anything differs.
    pub fn fails(&self) -> bool {
        self.summary.breaking > 0
            || (self.summary.lockstep && self.changes.len() > self.summary.allowed)
    }

    fn new(old: &Manifest, new: &Manifest, lockstep: bool) -> Self {
        let tools = Pairing::new(old, new);
        let (sides, mut changes) = thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = worker.spawn_scoped(scope, || tools.changes(old, new, lockstep));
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
            notes: tools.notes(old, new, lockstep),
            changes,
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
        let mut count = |json| {
            *counted
                .entry(json)
                .or_insert_with_key(|j: &String| tokens::count(j))
        };
        Side {
            tools: manifest.tools.len(),
            tokens: manifest
                .tools
                .iter()
                .map(|tool| count(tool.canonical_json()))
                .sum(),
            lower_bound: manifest.partial,
        }
    })
}

/// The tools of two versions, matched by name.
#[derive(Default)]
struct Pairing<'a> {
    kept: Vec<(&'a Tool, &'a Tool)>,
    removed: Vec<&'a Tool>,
    added: Vec<&'a Tool>,
}

impl<'a> Pairing<'a> {
    fn new(old: &'a Manifest, new: &'a Manifest) -> Self {
        // A server's name only tells tools apart where there are several servers.
        let servers = [old, new].map(|side| {
            let names = side.tools.iter().filter_map(|tool| tool.server.as_ref());
            names.collect::<HashSet<_>>().len()
        });
        let by_server = !matches!(servers, [0, _] | [_, 0] | [1, 1]);
        let key = |tool: &'a Tool| (tool.server.as_ref().filter(|_| by_server), tool.name());
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (at, tool) in new.tools.iter().enumerate() {
            waiting.entry(key(tool)).or_default().push_back(at);
        }
        let mut pairing = Self::default();
        for tool in &old.tools {
            match waiting.get_mut(&key(tool)).and_then(VecDeque::pop_front) {
                Some(at) => pairing.kept.push((tool, &new.tools[at])),
                None => pairing.removed.push(tool),
            }
        }
        let added: BTreeSet<_> = waiting.into_values().flatten().collect();
        pairing
            .added
            .extend(added.into_iter().map(|at| &new.tools[at]));
        pairing
    }

    fn changes(&self, old: &Manifest, new: &Manifest, lockstep: bool) -> Vec<Change> {
        let of = |tool: &Tool, change| Change {
            tool: tool.label(),
            ..change
        };
        let mut changes = Vec::new();
        if !lockstep && !new.partial {
            let removed = || Change::new(Kind::ToolRemoved, "", "The tool is gone.");
            changes.extend(self.removed.iter().map(|tool| of(tool, removed())));
        }
        if !lockstep && !old.partial {
            let added = || Change::new(Kind::ToolAdded, "", "The tool is new.");
            changes.extend(self.added.iter().map(|tool| of(tool, added())));
        }
        let guides = !lockstep && (old.has_guides() || new.has_guides());
        for &(was, now) in &self.kept {
            let found = tool::compare((old, was), (new, now), guides);
            changes.extend(found.into_iter().map(|change| of(now, change)));
        }
        if !lockstep {
            changes.extend(instructions(old, new));
        }
        if guides && !lacks_guides(old) && !lacks_guides(new) {
            changes.extend(topics(old, new));
        }
        changes
    }

    fn notes(&self, old: &Manifest, new: &Manifest, lockstep: bool) -> Vec<String> {
        let mut notes = Vec::new();
        if lockstep {
            let shared = crate::render::counted(self.kept.len(), "tool");
            notes.push(format!("Compared the {shared} that both editions have."));
            return notes;
        }
        let sides = [("old", old, new, "added"), ("new", new, old, "removed")];
        for (name, side, other, fate) in sides {
            if side.partial {
                notes.push(format!(
                    "The {name} side is one page of a longer list, so no tool is called {fate}."
                ));
            }
            if lacks_guides(side) && other.has_guides() {
                notes.push(format!(
                    "The {name} side points to guides that it does not carry, so guides are not \
                     compared. `toolguide list` saves them."
                ));
            }
        }
        notes
    }
}

fn lacks_guides(manifest: &Manifest) -> bool {
    !manifest.has_guides() && manifest.tools.iter().any(tool::points_to_a_guide)
}

fn instructions(old: &Manifest, new: &Manifest) -> Option<Change> {
    let [old, new] = [old, new].map(|side| side.instructions.as_deref().unwrap_or_default());
    let noun = "text of the server's instructions";
    (old != new)
        .then(|| Change::reworded(Kind::InstructionsChanged, "instructions", noun, old, new))
}

/// A topic's sentences may have come from any tool, or gone to any.
fn topics(old: &Manifest, new: &Manifest) -> Vec<Change> {
    if old.topics == new.topics {
        return Vec::new();
    }
    let [said, says] = [old, new].map(|side| {
        let mut pool = Pool::default();
        side.tools.iter().for_each(|tool| pool.add_tool(tool));
        side.topics.iter().for_each(|topic| pool.add(&topic.guide));
        pool
    });
    let [was, now] = [old, new]
        .map(|side| HashMap::<_, _>::from_iter(side.topics.iter().map(|t| (&*t.name, t))));
    let mut changes = Vec::new();
    for name in BTreeSet::from_iter(was.keys().chain(now.keys())) {
        let field = format!("topics.{name}");
        let [was, now] = [&was, &now].map(|topics| topics.get(name));
        let [before, after] = [was, now].map(|topic| topic.map_or("", |topic| &topic.guide));
        let mut found = says.lacking(before, Kind::SentenceDropped, &field);
        found.extend(said.lacking(after, Kind::SentenceAdded, &field));
        if found.is_empty() && was.is_some() && before != after {
            found.push(Change::reworded(
                Kind::GuideChanged,
                &field,
                "topic",
                before,
                after,
            ));
        }
        if let Some((was, now)) = was.zip(now).filter(|(was, now)| was.summary != now.summary) {
            let [was, now] = [was, now].map(|topic| topic.summary.as_deref().unwrap_or_default());
            found.push(Change::reworded(
                Kind::GuideChanged,
                &field,
                "summary",
                was,
                now,
            ));
        }
        if found.is_empty() && was.is_none() {
            let message = "A new topic, made of sentences that were there before.";
            found.push(Change::new(Kind::MovedToGuide, &field, message));
        }
        changes.extend(found);
    }
    changes
}
