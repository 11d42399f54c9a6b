//! One asking of a trap: its prompt, and its choices in order.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use super::{Error, Trap};
use crate::subschemas;
use crate::{Manifest, Tool};

/// What the model sees of each tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// The definition as it is served.
    Served,
    /// The definition with no description in it. This is the control.
    WithoutHeads,
}

/// A trap with its choices in one order, ready to ask.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// The trap's name.
    pub trap: String,
    /// All that the model is sent.
    pub prompt: String,
    /// The choices, in the order of their letters.
    pub choices: Vec<String>,
    /// The right choice.
    pub answer: String,
}

impl Question {
    /// Writes the prompt of each trap once for each seed, which shuffles its choices.
    pub fn all(
        traps: &[Trap],
        manifest: &Manifest,
        shown: Shown,
        seeds: &[u64],
    ) -> Result<Vec<Self>, Error> {
        let mut tools = ByName::new();
        for tool in manifest.every_tool() {
            tools.entry(tool.label()).or_default().push(tool);
            if tool.label() != tool.name() {
                tools.entry(tool.name().into()).or_default().push(tool);
            }
        }
        let rounds = traps
            .iter()
            .flat_map(|trap| seeds.iter().map(move |&seed| (trap, seed)));
        rounds
            .map(|(trap, seed)| Self::new(trap, &tools, shown, seed))
            .collect()
    }

    fn new(trap: &Trap, tools: &ByName, shown: Shown, seed: u64) -> Result<Self, Error> {
        let mut choices = trap.choices.clone();
        // Seeded by the question too, so that a new trap leaves the others' order alone.
        let mix = |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(u64::from(byte));
        fastrand::Rng::with_seed(trap.question.bytes().fold(seed, mix)).shuffle(&mut choices);

        let mut prompt = String::from("You can use these tools:\n\n");
        for name in &trap.tools {
            prompt += &format!("{}\n", definition(find(trap, name, tools)?, shown));
        }
        prompt += &format!("\nQuestion: {}\n\n", trap.question.trim());
        prompt.extend(
            choices
                .iter()
                .zip('A'..)
                .map(|(choice, letter)| format!("{letter}) {choice}\n")),
        );
        prompt += "\nDo not call a tool. Write \"Reason:\" and one sentence. Then, on a new line, write \"Answer:\" and one letter.";
        Ok(Self {
            trap: trap.name.clone(),
            prompt,
            choices,
            answer: trap.answer.clone(),
        })
    }
}

/// The tools under each name, and under each `server/name`.
type ByName<'a> = HashMap<String, Vec<&'a Tool>>;

fn find<'a>(trap: &Trap, name: &str, tools: &ByName<'a>) -> Result<&'a Tool, Error> {
    let (trap, tool) = (trap.name.clone(), name.to_owned());
    match tools.get(name).map(Vec::as_slice) {
        Some([tool]) => Ok(tool),
        Some(_) => Err(Error::AmbiguousTool { trap, tool }),
        None => Err(Error::UnknownTool { trap, tool }),
    }
}

fn definition(tool: &Tool, shown: Shown) -> Value {
    let mut definition = tool.definition().clone();
    if shown == Shown::WithoutHeads {
        definition.shift_remove("description");
        for member in definition.values_mut() {
            subschemas::edit_each(member, |keywords| {
                drop(keywords.shift_remove("description"))
            });
        }
    }
    definition.into()
}
