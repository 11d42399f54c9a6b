//! What a report says of tokens: how many there are, where they go, and what would save some.

use std::cmp::Reverse;

use super::label;
use crate::audit::{Report, Size, Sizes, Step};
use crate::render::Column::{self, Left, Right};
use crate::render::{counted, number};

pub const PARTS: [Column; 5] = [
    Left("Part"),
    Right("Tokens"),
    Right("Of model"),
    Right("Of wire"),
    Right("Bytes"),
];
/// The first figure is the sum of the next three, and the last is that plus the two before it.
pub const TOOLS: [Column; 8] = [
    Left("Tool"),
    Right("Model"),
    Right("Descr."),
    Right("Params"),
    Right("Schema"),
    Right("Output"),
    Right("Meta"),
    Right("Wire"),
];
pub const STEPS: &str = "What would save most";

impl Report {
    /// The two figures. An on-demand server has them for its list, and then for its catalog.
    pub(in crate::audit) fn headlines(&self) -> Vec<String> {
        let summary = &self.summary;
        let figures = |lead: &str, tools, sizes: &Sizes| {
            format!(
                "{lead}{}: {}{} for a model, {} on the wire",
                counted(tools, "tool"),
                self.at_least(),
                counted(sizes.for_model.tokens, "token"),
                number(sizes.total.tokens),
            )
        };
        let whole = |lead| figures(lead, summary.tools, &summary.sizes);
        match &summary.listed {
            Some(listed) => vec![
                figures("Listed, ", listed.tools, &listed.sizes),
                whole("Whole catalog, "),
            ],
            None if summary.lower_bound => vec![whole("At least ")],
            None => vec![whole("")],
        }
    }

    pub(in crate::audit) fn parts(&self) -> [[String; 5]; 7] {
        let sizes = &self.summary.sizes;
        let row = |part: &str, size: Size, reaches_a_model: bool| {
            [
                part.into(),
                number(size.tokens),
                match reaches_a_model {
                    true => share(size.tokens, sizes.for_model.tokens),
                    false => String::new(),
                },
                share(size.tokens, sizes.total.tokens),
                number(size.bytes),
            ]
        };
        let [descriptions, parameters, schemas, output, metadata] = sizes.parts();
        [
            row("tool descriptions", descriptions, true),
            row("parameter descriptions", parameters, true),
            row("names and input schemas", schemas, true),
            row("= for a model", sizes.for_model, true),
            row("output schemas", output, false),
            row("metadata", metadata, false),
            row("= on the wire", sizes.total, false),
        ]
    }

    /// Names the key behind the metadata when one is a tenth of all bytes, as inline icons can be.
    pub(crate) fn metadata_note(&self) -> Option<String> {
        let key = self.summary.largest_other_key.as_ref()?;
        (key.bytes * 10 >= self.summary.sizes.total.bytes).then(|| {
            format!(
                "Of the metadata, {} are under the key \"{}\".",
                counted(key.bytes, "byte"),
                key.key
            )
        })
    }

    /// A row for each tool, by its cost to a model.
    pub(in crate::audit) fn largest_tools(&self) -> impl Iterator<Item = [String; 8]> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| Reverse((tool.sizes.for_model.tokens, tool.sizes.total.tokens)));
        tools.into_iter().map(|tool| {
            let tokens = |size: Size| number(size.tokens);
            let [description, parameters, schema, output, metadata] =
                tool.sizes.parts().map(tokens);
            [
                label(&tool.server, &tool.name),
                tokens(tool.sizes.for_model),
                description,
                parameters,
                schema,
                output,
                metadata,
                tokens(tool.sizes.total),
            ]
        })
    }

    /// What `step` saves, as a sentence.
    pub(crate) fn saving(&self, step: &Step) -> String {
        let sizes = &self.summary.sizes;
        let of = |saved, whole: Size| format!("({})", share(saved, whole.tokens));
        let (model, wire) = (step.model_tokens, step.wire_tokens);
        let saves = if step.lower_bound {
            "Saves at least"
        } else {
            "Saves"
        };
        match model {
            0 => format!(
                "{saves} {} on the wire {}, and none for a model.",
                counted(wire, "token"),
                of(wire, sizes.total),
            ),
            _ => format!(
                "{saves} {} for a model {}, and {} on the wire {}.",
                counted(model, "token"),
                of(model, sizes.for_model),
                number(wire),
                of(wire, sizes.total),
            ),
        }
    }

    /// What the reader must know of the steps.
    pub(crate) fn steps_note(&self) -> Option<&'static str> {
        match self.steps.len() {
            0 => Some("No step would save much."),
            1 => None,
            _ => Some("Each step is measured by itself, so the savings do not add up."),
        }
    }
}

fn share(part: usize, whole: usize) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}
