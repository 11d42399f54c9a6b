//! Matches the tools of two versions by name, and collects the changes between them.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::change::{Change, Kind};
use super::guides::{self, Guides};
use super::tool;
use crate::{Manifest, Tool};

/// The tools of two versions, matched by name.
pub struct Versions<'a> {
    old: &'a Manifest,
    new: &'a Manifest,
    guides: [Guides<'a>; 2],
    kept: Vec<(&'a Tool, &'a Tool)>,
    pub removed: Vec<&'a Tool>,
    pub added: Vec<&'a Tool>,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Manifest, new: &'a Manifest) -> Self {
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
        let (mut kept, mut removed) = (Vec::new(), Vec::new());
        for tool in &old.tools {
            match waiting.get_mut(&key(tool)).and_then(VecDeque::pop_front) {
                Some(at) => kept.push((tool, &new.tools[at])),
                None => removed.push(tool),
            }
        }
        let added: BTreeSet<_> = waiting.into_values().flatten().collect();
        Self {
            old,
            new,
            guides: [old, new].map(Guides::of),
            kept,
            removed,
            added: added.into_iter().map(|at| &new.tools[at]).collect(),
        }
    }

    pub fn changes(&self, lockstep: bool) -> Vec<Change> {
        let (old, new, [old_guides, new_guides]) = (self.old, self.new, &self.guides);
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
        let follows_text = !lockstep && (old_guides.are_carried || new_guides.are_carried);
        for &(was, now) in &self.kept {
            let mut found = tool::compare(was, now);
            if follows_text {
                found = guides::follow((old_guides, was), (new_guides, now), found);
            }
            changes.extend(found.into_iter().map(|change| of(now, change)));
        }
        if !lockstep {
            changes.extend(instructions(old, new));
        }
        if follows_text && !old_guides.are_missing && !new_guides.are_missing {
            changes.extend(guides::topics(old, new));
        }
        changes
    }

    /// What is left out of the comparison, and why.
    pub fn notes(&self, lockstep: bool) -> Vec<String> {
        let mut notes = Vec::new();
        if lockstep {
            let shared = crate::render::counted(self.kept.len(), "tool");
            notes.push(format!("Compared the {shared} that both editions have."));
            return notes;
        }
        let sides = [("old", self.old, "added"), ("new", self.new, "removed")];
        for (at, (name, side, fate)) in sides.into_iter().enumerate() {
            if side.partial {
                notes.push(format!(
                    "The {name} side is one page of a longer list, so no tool is called {fate}."
                ));
            }
            if self.guides[at].are_missing && self.guides[1 - at].are_carried {
                notes.push(format!(
                    "The {name} side points to guides that it does not carry, so guides are not \
                     compared. `toolguide list` saves them."
                ));
            }
        }
        notes
    }
}

fn instructions(old: &Manifest, new: &Manifest) -> Option<Change> {
    let [old, new] = [old, new].map(|side| side.instructions.as_deref().unwrap_or_default());
    let noun = "text of the server's instructions";
    (old != new)
        .then(|| Change::reworded(Kind::InstructionsChanged, "instructions", noun, old, new))
}
