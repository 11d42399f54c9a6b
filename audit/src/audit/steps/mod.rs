//! The few steps that would save a server most. A step is measured by making its edit to each
//! definition, and counting the tokens again.

mod edits;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;
use toolguide_rules::GUIDE_TOOL;

use super::{Finding, Sizes, ToolSize};
use crate::cost::{Cost, model_json, wire_json};
use crate::render::counted;
use crate::tokens::JsonCounter;
use crate::{Manifest, Tool};
use edits::{Edit, Editor, HEAD_CHARS, PARAM_CHARS};

/// The most that the tools which search and run a catalog cost.
const ON_DEMAND_TOKENS: usize = 1_500;
/// A search costs a model a call and its answer, which a shorter list does not repay.
const LONG_LIST_TOKENS: usize = 10_000;
/// The most that `get_tool_guide` costs.
const GUIDE_TOOL_TOKENS: usize = 120;

/// How many steps that save tokens for a model are advised.
const MOST_STEPS: usize = 3;
/// A step is worth taking from this many tokens, and from this percentage of the list.
const LEAST_TOKENS: usize = 100;
const LEAST_PERCENT: usize = 3;

/// A change to a server, and what it would save if it were the only one made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Its name, such as `on-demand`.
    pub id: &'static str,
    /// What to do, as a sentence.
    pub action: String,
    /// How to do it with toolguide, and what it gives up.
    pub how: &'static str,
    /// The tokens that it saves for a model.
    pub model_tokens: usize,
    /// The tokens that it saves on the wire.
    pub wire_tokens: usize,
    /// Whether it adds tools that were counted at their largest, so that it may save more.
    pub lower_bound: bool,
}

/// A step that edits definitions one at a time.
struct Remedy {
    id: &'static str,
    edit: Editor,
    /// The action, given the count of the tools that it changes.
    action: fn(&str) -> String,
    how: &'static str,
    needs_guides: bool,
}

const REMEDIES: [Remedy; 6] = [
    Remedy {
        id: "guide-descriptions",
        edit: edits::short_head,
        action: |tools| {
            format!(
                "In {tools}, move the description's sentences past {HEAD_CHARS} characters to a guide."
            )
        },
        how: "With toolguide, put `<<GUIDE>>` before them. What prevents a misreading must stay.",
        needs_guides: true,
    },
    Remedy {
        id: "guide-parameters",
        edit: edits::short_parameters,
        action: |tools| {
            format!(
                "In {tools}, move each parameter's sentences past {PARAM_CHARS} characters to a guide."
            )
        },
        how: "With toolguide, put `<<GUIDE>>` in the parameter's doc. What a correct call needs must stay.",
        needs_guides: true,
    },
    Remedy {
        id: "generated-keywords",
        edit: edits::without_generated_keywords,
        action: |tools| {
            format!(
                "In {tools}, drop `$schema`, titles, number formats and the `null` of optional parameters."
            )
        },
        how: "toolguide writes input schemas without them, and `toolguide migrate` converts an rmcp server.",
        needs_guides: false,
    },
    Remedy {
        id: "unused-definitions",
        edit: edits::without_unused_definitions,
        action: |tools| format!("In {tools}, drop the definitions that nothing refers to."),
        how: "They are under `$defs` or `definitions`, and no call changes.",
        needs_guides: false,
    },
    Remedy {
        id: "output-schemas",
        edit: edits::without_output_schema,
        action: |tools| format!("Leave out the output schemas of {tools}."),
        how: "With toolguide, `without_output_schemas()` puts them in the guides. Clients that generate code read them.",
        needs_guides: false,
    },
    Remedy {
        id: "icons",
        edit: edits::without_icons,
        action: |tools| format!("Leave out the icons of {tools}."),
        how: "An icon can be a link, or be given once for the server.",
        needs_guides: false,
    },
];

/// What each of the [`REMEDIES`] saves on the tools so far, and on how many.
#[derive(Default)]
pub(super) struct Tally([(usize, Cost); REMEDIES.len()]);

impl Tally {
    /// Tries every edit on `tool`, whose canonical JSON is `json`.
    pub fn add(&mut self, tool: &Tool, json: &str, sizes: &Sizes, counter: &mut JsonCounter) {
        for (remedy, (tools, total)) in REMEDIES.iter().zip(&mut self.0) {
            let Some(edit) = (remedy.edit)(tool, json) else {
                continue;
            };
            let saved = sizes.cost() - cost_after(&edit, tool, counter);
            if saved.wire > 0 {
                *tools += 1;
                *total = *total + saved;
            }
        }
    }

    /// Takes in the tools of `other`.
    pub fn merge(&mut self, other: Self) {
        for ((tools, total), (more, saved)) in self.0.iter_mut().zip(other.0) {
            *tools += more;
            *total = *total + saved;
        }
    }

    /// The steps worth taking: the best for a model, then those that save only on the wire.
    pub fn steps(self, manifest: &Manifest, sizes: &[ToolSize], findings: &[Finding]) -> Vec<Step> {
        let has_guide_tool = manifest
            .listed()
            .iter()
            .any(|tool| tool.name() == GUIDE_TOOL);
        let edited = REMEDIES.iter().zip(self.0).map(|(remedy, (tools, saved))| {
            let adds_a_tool = remedy.needs_guides && !has_guide_tool;
            let added = Cost::both(if adds_a_tool { GUIDE_TOOL_TOKENS } else { 0 });
            let action = (remedy.action)(&counted(tools, "tool"));
            Step {
                lower_bound: adds_a_tool,
                ..Step::new(remedy.id, action, remedy.how, saved - added)
            }
        });
        let mut steps: Vec<_> = edited.chain([repeats(findings)]).collect();
        steps.extend(
            manifest
                .on_demand
                .is_none()
                .then(|| on_demand(&manifest.tools, sizes)),
        );

        let whole: Cost = sizes.iter().map(|tool| tool.sizes.cost()).sum();
        let is_much = |saved, whole| saved >= LEAST_TOKENS && saved * 100 >= whole * LEAST_PERCENT;
        steps.retain(|step| match step.model_tokens {
            0 => is_much(step.wire_tokens, whole.wire) && !step.lower_bound,
            saved => is_much(saved, whole.model),
        });
        steps.sort_by_key(|step| Reverse((step.model_tokens, step.wire_tokens)));
        let for_a_model = steps.partition_point(|step| step.model_tokens > 0);
        steps.drain(for_a_model.min(MOST_STEPS)..for_a_model);
        steps
    }
}

impl Step {
    fn new(id: &'static str, action: String, how: &'static str, saved: Cost) -> Self {
        Self {
            id,
            action,
            how,
            model_tokens: saved.model,
            wire_tokens: saved.wire,
            lower_bound: false,
        }
    }
}

/// The cost of `tool` once edited.
fn cost_after(edit: &Edit, tool: &Tool, counter: &mut JsonCounter) -> Cost {
    let members = || {
        tool.definition().iter().filter_map(|(key, value)| {
            match edit.iter().find(|(edited, _)| edited == key) {
                Some((_, new)) => Some((key, new.as_ref()?)),
                None => Some((key, value)),
            }
        })
    };
    Cost {
        model: counter.count(&model_json(members())),
        wire: counter.count(&wire_json(members())),
    }
}

fn repeats(findings: &[Finding]) -> Step {
    let savings = || findings.iter().filter_map(|finding| finding.tokens_saved);
    let sentences = counted(savings().count(), "sentence");
    Step::new(
        "repeated-sentences",
        format!("Say once the {sentences} that several tools repeat."),
        "Put them in the server's instructions or, with toolguide, in a topic. The findings quote them.",
        Cost::both(savings().sum()),
    )
}

/// Each server would list the tools that ask to be always loaded, and those that find the others.
fn on_demand(tools: &[Tool], sizes: &[ToolSize]) -> Step {
    let mut servers = HashMap::<_, (usize, Cost)>::new();
    for (tool, ToolSize { sizes, .. }) in tools.iter().zip(sizes) {
        let meta = tool.definition().get("_meta");
        if meta.is_none_or(|meta| meta["anthropic/alwaysLoad"] != true) {
            let (count, cost) = servers.entry(&tool.server).or_default();
            *count += 1;
            *cost = *cost + sizes.cost();
        }
    }
    servers.retain(|_, (_, cost)| cost.model >= LONG_LIST_TOKENS);
    let unlisted = counted(servers.values().map(|(count, _)| count).sum(), "tool");
    let saved = |&(_, cost): &(usize, Cost)| cost - Cost::both(ON_DEMAND_TOKENS);
    Step {
        lower_bound: true,
        ..Step::new(
            "on-demand",
            format!("Let a model search for {unlisted} in place of listing them."),
            "With toolguide, `on_demand()`. A model then pays for each tool that it finds. Claude Code, Codex and Cursor defer tools by themselves, and do better with the plain list.",
            servers.values().map(saved).sum(),
        )
    }
}
