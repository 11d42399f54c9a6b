//! The traps file.

use serde::Deserialize;
use toml::Spanned;

use super::{CANNOT_TELL, Error};
use crate::escape::shorten;

/// Choices are lettered, and one letter goes to "cannot tell".
const MOST_CHOICES: usize = 25;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, alias = "traps")]
    trap: Vec<Spanned<Trap>>,
}

/// A question that a model gets wrong unless the served text is good.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Trap {
    /// What reports call it. Without one, it is `trap 1` and so on.
    #[serde(default)]
    pub name: String,
    /// The tools whose definitions the model sees.
    pub tools: Vec<String>,
    /// The question.
    pub question: String,
    /// The choices, [`CANNOT_TELL`] among them.
    pub choices: Vec<String>,
    /// The right one of `choices`.
    pub answer: String,
}

/// Reads the traps in a TOML file.
pub fn parse(text: &str) -> Result<Vec<Trap>, Error> {
    let at = |offset: usize, problem: String| {
        let line = text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        Error::File { line, problem }
    };
    // The parser's own report would quote the line, and this may be the wrong file.
    let file: File = toml::from_str(text).map_err(|error| {
        at(
            error.span().map_or(0, |span| span.start),
            shorten(error.message(), 200).into_owned(),
        )
    })?;
    if file.trap.is_empty() {
        return Err(Error::NoTraps);
    }
    let read = |(trap, number): (Spanned<Trap>, usize)| {
        let offset = trap.span().start;
        trap.into_inner()
            .checked(number)
            .map_err(|problem| at(offset, problem))
    };
    file.trap.into_iter().zip(1..).map(read).collect()
}

impl Trap {
    fn checked(mut self, number: usize) -> Result<Self, String> {
        if self.name.trim().is_empty() {
            self.name = format!("trap {number}");
        }
        for choice in &mut self.choices {
            *choice = choice.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if !self.choices.iter().any(|choice| same(choice, CANNOT_TELL)) {
            self.choices.push(CANNOT_TELL.into());
        }
        let choices = &self.choices;
        let repeats =
            |(at, choice): (usize, &String)| choices[..at].iter().any(|c| same(c, choice));
        let problem = if self.tools.is_empty() {
            "`tools` is empty; name the tools that the model should see"
        } else if self.question.trim().is_empty() {
            "`question` is blank"
        } else if !(2..=MOST_CHOICES + 1).contains(&choices.len()) {
            "`choices` needs 1 to 25 choices besides \"cannot tell\""
        } else if choices.iter().any(String::is_empty) || choices.iter().enumerate().any(repeats) {
            "`choices` has a blank or repeated choice"
        } else if let Some(answer) = choices.iter().find(|choice| same(choice, &self.answer)) {
            self.answer = answer.clone();
            return Ok(self);
        } else {
            "`answer` must repeat the text of one of the `choices`, or be \"cannot tell\""
        };
        Err(problem.into())
    }
}

/// Whether two choices differ only in case, spacing or a final stop.
pub(super) fn same(a: &str, b: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.trim()
            .trim_end_matches('.')
            .split_whitespace()
            .map(str::to_lowercase)
            .collect()
    };
    words(a) == words(b)
}
