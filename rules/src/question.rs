//! The template of a `confirm` question, such as `Delete task {task_id}?`.

use crate::text::same;
use crate::{Mistake, check_param_name, check_whole};

/// One part of a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text that is shown as it stands. A doubled brace has become a single one.
    Text(&'a str),
    /// The name of a parameter whose value is shown here.
    Name(&'a str),
}

/// A template whose braces are all paired or doubled. It iterates over its pieces.
///
/// ```
/// use toolguide_rules::{Piece, Question};
///
/// let pieces: Vec<_> = Question::parse("Delete {id}?")?.collect();
/// assert_eq!(pieces, [Piece::Text("Delete "), Piece::Name("id"), Piece::Text("?")]);
/// # Ok::<(), toolguide_rules::Mistake>(())
/// ```
#[derive(Clone, Debug)]
pub struct Question<'a> {
    rest: &'a str,
}

impl<'a> Question<'a> {
    /// Checks the form of `template`, whatever names it holds.
    pub const fn parse(template: &'a str) -> Result<Self, Mistake<'a>> {
        match check_question(template, None) {
            Ok(()) => Ok(Self { rest: template }),
            Err(mistake) => Err(mistake),
        }
    }
}

impl<'a> Iterator for Question<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let (piece, rest) = first_piece(self.rest).ok()?;
        self.rest = rest;
        Some(piece)
    }
}

/// `template` is well formed, and names only `params` where those are known.
pub const fn check_question<'a>(
    mut template: &'a str,
    params: Option<&[&str]>,
) -> Result<(), Mistake<'a>> {
    if let Err(mistake) = check_whole(template) {
        return Err(mistake);
    }
    while !template.is_empty() {
        template = match (first_piece(template), params) {
            (Err(mistake), _) => return Err(mistake),
            (Ok((Piece::Name(name), _)), Some(params)) if !is_among(name, params) => {
                return Err(Mistake::NotAParameter(name));
            }
            (Ok((_, rest)), _) => rest,
        };
    }
    Ok(())
}

/// Splits text that is not empty into its first piece and the rest.
const fn first_piece(text: &str) -> Result<(Piece<'_>, &str), Mistake<'_>> {
    match text.as_bytes() {
        [b'{', b'{', ..] | [b'}', b'}', ..] => {
            Ok((Piece::Text(text.split_at(1).0), text.split_at(2).1))
        }
        [b'{', ..] => {
            let (name, rest) = until_brace(text.split_at(1).1);
            match (check_param_name(name), rest.as_bytes()) {
                (Ok(()), [b'}', ..]) => Ok((Piece::Name(name), rest.split_at(1).1)),
                _ => Err(Mistake::StrayBrace(text)),
            }
        }
        [b'}', ..] => Err(Mistake::StrayBrace(text)),
        _ => {
            let (plain, rest) = until_brace(text);
            Ok((Piece::Text(plain), rest))
        }
    }
}

const fn until_brace(text: &str) -> (&str, &str) {
    let mut at = 0;
    while at < text.len() && !matches!(text.as_bytes()[at], b'{' | b'}') {
        at += 1;
    }
    text.split_at(at)
}

const fn is_among(name: &str, mut names: &[&str]) -> bool {
    while let [first, rest @ ..] = names {
        if same(name, first) {
            return true;
        }
        names = rest;
    }
    false
}
