//! Asks a model trap questions, to see whether the served text alone is read correctly.
//!
//! [`parse`] the file, make a [`Question`] of each trap, and [`ask`] them of an [`Endpoint`].

mod completion;
mod endpoint;
mod file;
mod question;
mod reply;
mod report;

pub use endpoint::Endpoint;
use endpoint::Failure;
pub use file::{Trap, parse};
pub use question::{Question, Shown};
pub use report::{Answer, Report, Verdict};

use crate::Progress;
use crate::escape::shorten;

/// The choice that every trap has, since hedging is the usual misreading.
pub const CANNOT_TELL: &str = "cannot tell";

/// Why traps could not be asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file has a mistake.
    #[error("line {line}: {problem}")]
    File {
        /// The line, from 1.
        line: usize,
        /// The mistake.
        problem: String,
    },
    /// The file is empty.
    #[error(
        "there are no traps; each is a [[trap]] with `tools`, `question`, `choices` and `answer`"
    )]
    NoTraps,
    /// A trap names a tool that is not served.
    #[error(
        "`{trap}` names the tool `{tool}`, which is not served; `toolguide list` shows those that are"
    )]
    UnknownTool {
        /// The trap's name.
        trap: String,
        /// The name that it gives.
        tool: String,
    },
    /// A trap names a tool that is served more than once.
    #[error("`{trap}` names `{tool}`, and several tools have that name; write `SERVER/{tool}`")]
    AmbiguousTool {
        /// The trap's name.
        trap: String,
        /// The name that it gives.
        tool: String,
    },
    /// The endpoint cannot answer any question.
    #[error("the endpoint cannot be used: {0}")]
    Endpoint(String),
}

/// Asks each question in a conversation of its own. One that gets no readable reply is
/// [`Verdict::Unanswered`], never a pass.
pub fn ask(
    questions: &[Question],
    endpoint: &Endpoint,
    shown: Shown,
    progress: Progress,
) -> Result<Report, Error> {
    let mut answers: Vec<Answer> = Vec::new();
    for question in questions {
        progress("asking", answers.len(), Some(questions.len()));
        let (chosen, reason) = match endpoint.ask(&question.prompt) {
            Ok(reply) => match question.read(&reply) {
                Some((choice, reason)) => (Some(choice.to_owned()), reason),
                None => (
                    None,
                    format!(
                        "the reply makes no one choice: \"{}\"",
                        shorten(reply.trim(), 300)
                    ),
                ),
            },
            Err(Failure::Always(reason)) if answers.is_empty() => {
                return Err(Error::Endpoint(reason));
            }
            // The answers so far were paid for, so they are still reported.
            Err(Failure::Once(reason) | Failure::Always(reason)) => (None, reason),
        };
        let verdict = match &chosen {
            Some(choice) if *choice == question.answer => Verdict::Right,
            Some(_) => Verdict::Misread,
            None => Verdict::Unanswered,
        };
        answers.push(Answer {
            trap: question.trap.clone(),
            verdict,
            chosen,
            expected: question.answer.clone(),
            reason,
        });
    }
    Ok(Report {
        without_heads: shown == Shown::WithoutHeads,
        answers,
    })
}
