//! One Rust file: its text, its syntax tree, and the edits that wait for the end of a stage.

use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Item, ItemImpl};

use super::edits::{Edit, Patch, line_of, with_endings_of};
use super::names::Names;
use super::syntax::{Node, Scope, is_for_tests, items, tokens, walk_file};
use super::{Change, Error, Note};

pub struct Source {
    pub path: PathBuf,
    /// The index of its package's manifest.
    pub package: usize,
    /// Whether it is among the package's tests or benchmarks.
    pub is_test: bool,
    pub original: String,
    pub text: String,
    pub ast: syn::File,
    pub names: Names,
    edits: RefCell<Vec<Edit>>,
    history: Vec<Patch>,
    marks: RefCell<Vec<Mark>>,
}

/// A note, at a position in the text that the first `stage` patches gave.
struct Mark {
    stage: usize,
    at: usize,
    tool: Option<String>,
    text: String,
}

impl Source {
    pub fn parse(
        path: PathBuf,
        text: String,
        package: usize,
        is_test: bool,
    ) -> Result<Self, Error> {
        let ast = syn::parse_file(&text).map_err(|error| {
            let reason = match text.parse::<TokenStream>() {
                Ok(_) => error.to_string(),
                Err(_) => "a bracket, a quote or a comment has no partner".into(),
            };
            Error::Syntax(path.clone(), error.span().start().line, reason)
        })?;
        Ok(Self {
            path,
            package,
            is_test,
            original: text.clone(),
            text,
            names: Names::of(&ast),
            ast,
            edits: RefCell::default(),
            history: Vec::new(),
            marks: RefCell::default(),
        })
    }

    /// Reports every node of the file.
    pub fn walk(&self, each: impl FnMut(Node, Scope)) {
        walk_file(&self.ast, self.is_test, each);
    }

    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        // syn counts from the end of a byte order mark and a shebang.
        let mark = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        let skipped = mark + self.ast.shebang.as_ref().map_or(0, String::len);
        let range = node.span().byte_range();
        range.start + skipped..range.end + skipped
    }

    pub fn code(&self, node: &impl Spanned) -> &str {
        &self.text[self.range(node)]
    }

    /// The file's name and the node's line, for a reason that points somewhere else.
    pub fn place(&self, node: &impl Spanned) -> String {
        self.place_of(self.range(node).start)
    }

    pub fn place_of(&self, at: usize) -> String {
        let name = self.path.file_name().unwrap_or_default().display();
        let line = line_of(&self.original, back(&self.history, at));
        format!("{name} near line {line}")
    }

    /// The comments between a node's tokens.
    pub fn comments(&self, node: &impl ToTokens) -> Vec<&str> {
        self.comments_in(node, self.range(node))
    }

    fn comments_in(
        &self,
        node: &impl ToTokens,
        Range { mut start, end }: Range<usize>,
    ) -> Vec<&str> {
        let literals = tokens(node)
            .into_iter()
            .filter(|it| matches!(it, TokenTree::Literal(_)));
        let literals: Vec<_> = literals.map(|it| self.range(&it)).collect();
        let mut comments = Vec::new();
        while let Some(at) = self.text[start..end].find('/').map(|at| start + at) {
            let comment = comment_at(&self.text[at..end]);
            let literal = literals.iter().find(|it| it.contains(&at));
            comments.extend(comment.filter(|_| literal.is_none()));
            start = literal.map_or(at + comment.map_or(1, str::len), |it| it.end.min(end));
        }
        comments
    }

    /// Replaces a part of `node`. The comments in that part go before the new text.
    pub fn replacement(&self, node: &impl ToTokens, range: Range<usize>, text: &str) -> Edit {
        let comments = self.comments_in(node, range.clone()).into_iter();
        let kept = comments
            .filter(|it| !text.contains(it))
            .map(|it| match it.starts_with("//") {
                true => format!("{it}\n{}", self.indent(range.start)),
                false => format!("{it} "),
            });
        let text = kept.collect::<String>() + text;
        Edit::new(range, text)
    }

    /// Whether a block is compiled only for tests.
    pub fn is_for_tests(&self, block: &ItemImpl) -> bool {
        let at = self.range(&block.impl_token).start;
        let holds_it = |item: &Item| match item {
            Item::Mod(it) => is_for_tests(&it.attrs) && self.range(it).contains(&at),
            Item::Fn(it) => is_for_tests(&it.attrs) && self.range(it).contains(&at),
            _ => false,
        };
        self.is_test || is_for_tests(&block.attrs) || items(&self.ast).into_iter().any(holds_it)
    }

    /// The white space that starts the line of `at`.
    pub fn indent(&self, at: usize) -> &str {
        let line = &self.text[self.line_start(at)..at];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// What parts something new from the node at `at`: a line break if the node starts its line.
    pub fn gap(&self, at: usize) -> String {
        match self.starts_line(at) {
            true => format!("\n{}", self.indent(at)),
            false => " ".into(),
        }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.text[self.line_start(at)..at].trim().is_empty()
    }

    pub fn queue(&self, edits: impl IntoIterator<Item = Edit>) {
        let edits = edits.into_iter();
        let edits =
            edits.map(|edit| Edit::new(edit.range, with_endings_of(&self.text, &edit.text)));
        self.edits.borrow_mut().extend(edits);
    }

    pub fn splice(&self, range: Range<usize>, text: impl Into<String>) {
        self.queue([Edit::new(range, text)]);
    }

    pub fn replace(&self, node: &impl Spanned, text: impl Into<String>) {
        self.splice(self.range(node), text);
    }

    pub fn insert(&self, at: usize, text: impl Into<String>) {
        self.splice(at..at, text);
    }

    pub fn append(&self, node: &impl Spanned, text: impl Into<String>) {
        self.insert(self.range(node).end, text);
    }

    pub fn remove(&self, node: &impl Spanned) {
        self.queue([self.removal(self.range(node))]);
    }

    /// Removes a range with the comma after it, and with its lines if it has them to itself.
    pub fn removal(&self, range: Range<usize>) -> Edit {
        let rest = self.text[range.end..].trim_start_matches([' ', '\t']);
        let rest = rest.strip_prefix(',').unwrap_or(rest);
        let rest = rest.trim_start_matches([' ', '\t']);
        let end = |rest: &str| self.text.len() - rest.len();
        let Some(next) = after_blank_line(rest).filter(|_| self.starts_line(range.start)) else {
            return Edit::new(range.start..end(rest), "");
        };
        let start = self.line_start(range.start);
        let before = &self.text[self.line_start(start.saturating_sub(1))..start].trim();
        let parts_nothing = before.is_empty() || before.ends_with('{');
        let next = after_blank_line(next)
            .filter(|_| parts_nothing)
            .unwrap_or(next);
        Edit::new(start..end(next), "")
    }

    /// The same, and a blank line before it if it was the last in its braces.
    pub fn last_removal(&self, range: Range<usize>) -> Edit {
        let mut edit = self.removal(range);
        let before = &self.text[..edit.range.start];
        let is_last = self.text[edit.range.end..].trim_start().starts_with('}');
        if is_last && before.ends_with('\n') {
            let kept = before.trim_end().len();
            edit.range.start = kept + before[kept..].find('\n').unwrap_or(0) + 1;
        }
        edit
    }

    /// The node's text with the edits queued inside it, to move them somewhere else together.
    pub fn take(&self, node: &impl Spanned) -> String {
        let within = self.range(node);
        let inside =
            |edit: &mut Edit| within.start <= edit.range.start && edit.range.end <= within.end;
        let edits = self.edits.borrow_mut().extract_if(.., inside).collect();
        Patch::new(edits).apply(&self.text, within)
    }

    /// Lists something to do by hand.
    pub fn note(&self, node: &impl Spanned, text: impl Into<String>) {
        self.note_at(self.range(node).start, text);
    }

    pub fn note_at(&self, at: usize, text: impl Into<String>) {
        self.mark(at, None, text.into());
    }

    /// Lists a tool that is not converted.
    pub fn stays(&self, node: &impl Spanned, tool: &str, reason: impl Into<String>) {
        self.mark(self.range(node).start, Some(tool.into()), reason.into());
    }

    fn mark(&self, at: usize, tool: Option<String>, text: String) {
        let stage = self.history.len();
        self.marks.borrow_mut().push(Mark {
            stage,
            at,
            tool,
            text,
        });
    }

    /// Makes the queued edits, and reads the result.
    pub fn apply(&mut self) -> Result<(), Error> {
        let edits = self.edits.take();
        if edits.is_empty() {
            return Ok(());
        }
        let patch = Patch::new(edits);
        self.text = patch.apply(&self.text, 0..self.text.len());
        self.history.push(patch);
        self.ast = syn::parse_file(&self.text).map_err(|error| {
            Error::Rewrite(
                self.path.clone(),
                error.span().start().line,
                error.to_string(),
            )
        })?;
        self.names = Names::of(&self.ast);
        Ok(())
    }

    pub fn finish(self, notes: &mut Vec<Note>) -> Change {
        for mark in self.marks.take() {
            let (before, after) = self.history.split_at(mark.stage);
            let at = after.iter().fold(mark.at, |at, patch| patch.forward(at));
            notes.push(Note {
                path: self.path.clone(),
                old_line: line_of(&self.original, back(before, mark.at)),
                new_line: line_of(&self.text, at),
                tool: mark.tool,
                text: mark.text,
            });
        }
        Change {
            path: self.path,
            old: self.original,
            new: self.text,
        }
    }
}

fn back(patches: &[Patch], at: usize) -> usize {
    patches.iter().rfold(at, |at, patch| patch.back(at))
}

fn after_blank_line(text: &str) -> Option<&str> {
    let (line, rest) = text.split_once('\n')?;
    line.trim().is_empty().then_some(rest)
}

/// The comment that `text` starts with.
fn comment_at(text: &str) -> Option<&str> {
    if text.starts_with("//") {
        return text.lines().next();
    }
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2) {
            Some(b"/*") => (depth, at) = (depth + 1, at + 2),
            _ if depth == 0 => return (at > 0).then(|| &text[..at]),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
            None => return None,
        }
    }
}
