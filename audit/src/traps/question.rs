//! One asking of a trap: the prompt, and how a reply to it is read.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use super::file::same;
use super::{Error, Trap};
use crate::escape::shorten;
use crate::params::{SCHEMA_HOLDERS, SCHEMA_MAPS};
use crate::{Manifest, Tool};

/// What may come before a model's choice. The first that a reply has is the one that counts.
const ANSWER_LABELS: [&str; 3] = ["answer:", "answer is", "choice is"];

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

    /// The choice that `reply` makes and its reason, or `None` if it does not clearly make one.
    pub(super) fn read(&self, reply: &str) -> Option<(&str, String)> {
        let reply = reply
            .rsplit("</think>")
            .next()
            .filter(|rest| !rest.contains("<think>"))?
            .trim();
        let json = reply
            .find('{')
            .zip(reply.rfind('}'))
            .and_then(|(start, end)| reply.get(start..=end));
        if let Some(json) = json.and_then(|json| serde_json::from_str::<Value>(json).ok())
            && let Some(answer) = json["answer"].as_str()
        {
            return Some((
                self.choice(answer)?,
                json["reason"].as_str().unwrap_or_default().into(),
            ));
        }

        let reply = reply.replace("**", "");
        let labels = reply.to_ascii_lowercase();
        let line_at = |at: usize| reply[at..].trim_start().lines().next().unwrap_or_default();
        let Some(label) = ANSWER_LABELS
            .into_iter()
            .find(|label| labels.contains(label))
        else {
            // With no label the choice comes first, unless the model is reciting them all.
            let (first, rest) = reply.split_once('\n').unwrap_or((&reply, ""));
            let choice = self
                .choice(first)
                .filter(|_| rest.lines().all(|line| self.choice(line).is_none()))?;
            return Some((
                choice,
                shorten(rest.trim().trim_start_matches("Reason:").trim(), 600).into_owned(),
            ));
        };
        let mut answers = labels
            .rmatch_indices(label)
            .map(|(at, _)| (at, self.choice(line_at(at + label.len()))));
        let (at, choice) = answers.next()?;
        // A reply that makes two different choices has made none.
        let choice = choice
            .filter(|_| answers.all(|(_, earlier)| earlier.is_none() || earlier == choice))?;
        let reason = match labels.find("reason:").map(|start| start + "reason:".len()) {
            Some(start) => &reply[start..if start <= at { at } else { reply.len() }],
            None => &reply[..reply[..at].rfind(['\n', '.']).map_or(0, |end| end + 1)],
        };
        Some((choice, shorten(reason.trim(), 600).into_owned()))
    }

    /// Reads `B`, `(b)`, the text of B, or the letter and then that text.
    fn choice(&self, answer: &str) -> Option<&str> {
        let is_mark = |c: char| c.is_whitespace() || "()[]<>.:*`\"'-".contains(c);
        let by_text = self.choices.iter().find(|choice| same(choice, answer));
        let by_letter = || {
            let mut chars = answer.trim_start_matches(is_mark).chars();
            let letter = chars.next()?.to_ascii_uppercase();
            let (choice, _) = self
                .choices
                .iter()
                .zip('A'..)
                .find(|&(_, own)| own == letter)?;
            let rest = chars.as_str();
            let text = rest.trim_matches(is_mark);
            let repeats_it = rest.starts_with(is_mark) && same(text, choice.trim_matches(is_mark));
            (text.is_empty() || repeats_it).then_some(choice)
        };
        by_letter().or(by_text).map(String::as_str)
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
        definition.values_mut().for_each(strip_descriptions);
    }
    definition.into()
}

/// Removes the `description` keyword, and leaves a parameter of that name.
fn strip_descriptions(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(strip_descriptions),
        Value::Object(keywords) => {
            keywords.shift_remove("description");
            for (key, value) in keywords {
                match value {
                    Value::Object(members) if SCHEMA_MAPS.contains(&key.as_str()) => {
                        members.values_mut().for_each(strip_descriptions);
                    }
                    _ if SCHEMA_HOLDERS.contains(&key.as_str()) => strip_descriptions(value),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Option<(String, String)> {
        let choices = ["A fast query ran.", "Nothing ran", "cannot tell"]
            .map(String::from)
            .into();
        let question = Question {
            trap: String::new(),
            prompt: String::new(),
            choices,
            answer: String::new(),
        };
        question
            .read(reply)
            .map(|(choice, reason)| (choice.to_owned(), reason))
    }

    #[test]
    fn a_choice_is_read_however_models_write_it() {
        for (reply, reason) in [
            ("Reason: It is empty.\nAnswer: B", "It is empty."),
            ("**Answer:** (b)\n**Reason:** It is empty.", "It is empty."),
            (
                "It is empty. Final answer:\nB) Nothing ran.",
                "It is empty.",
            ),
            ("<think>Answer: A</think>Answer: nothing ran", ""),
            (
                "```json\n{\"reason\": \"Empty\", \"answer\": \"B\"}\n```",
                "Empty",
            ),
            ("B.", ""),
            ("B) Nothing ran\n\nReason: It is empty.", "It is empty."),
            ("My choice is B) Nothing ran.", ""),
            (
                "Reason: An empty answer: no rows.\nAnswer: B",
                "An empty answer: no rows.",
            ),
        ] {
            assert_eq!(
                read(reply),
                Some(("Nothing ran".into(), reason.into())),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_reply_that_makes_no_one_choice_is_not_guessed_at() {
        for reply in [
            "",
            "A query may have run.",
            "Answer: A or B",
            "Answer: A) Nothing ran",
            "Answer: A\nAnswer: B",
            "Answer: D",
            "A) A fast query ran.\nB) Nothing ran",
            "Answer: the letter of your choice",
            "<think>Answer: A",
            "} é {",
        ] {
            assert_eq!(read(reply), None, "{reply}");
        }
    }
}
