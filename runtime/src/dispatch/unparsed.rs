//! Checks a `Json` result that is about to be cut one piece at a time. All of it as a tree would
//! take ten times its size, and only a hook has any use for that.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use super::Dispatcher;
use crate::answer::{Document, Kind as Found, Node};
use crate::catalog::{Entry, Runner};
use crate::check::{self, Problems};
use crate::schema::{Definitions, Kind, Record, Rest, Shape};
use crate::tool::output::Output;

/// A value of at most this many bytes, or within so many others, is parsed whole.
const PIECE: usize = 16 << 10;
const DEEPEST: usize = 16;

/// The structured content of a result whose text has not been parsed. A `Json` is never this.
const STAND_IN: Value = Value::Null;

impl Dispatcher {
    /// Turns a valid `Json` that is past its limit into a result that
    /// [`is_unparsed`](Self::is_unparsed). Anything else is left for the usual check.
    pub(super) fn without_parsing(&self, entry: &Entry, output: Output) -> Output {
        let (shape, limit, text) = match (self.unhooked_shape(entry), output) {
            (Some(shape), Output::Structured(Ok(text))) => {
                match self.catalog.style().limit(Some(entry)) {
                    Some(limit) if text.len() > limit.bytes => (shape, limit, text),
                    _ => return Output::Structured(Ok(text)),
                }
            }
            (_, output) => return output,
        };
        let (document, definitions) = (Document::json(text), &self.catalog.definitions);
        let is_valid = fits(definitions, shape, document.root(), 0);
        let mut text = document.into_string();
        if !is_valid || text.len() <= limit.bytes {
            return Output::Structured(Ok(text));
        }
        if !definitions.is_object(shape) {
            text.insert_str(0, r#"{"result":"#);
            text.push('}');
        }
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content = Some(STAND_IN);
        Output::Ready(Ok(result.into()))
    }

    /// Whether the one text of `result` is to be its structured content too.
    pub(super) fn is_unparsed(&self, entry: &Entry, result: &CallToolResult) -> bool {
        result.structured_content == Some(STAND_IN) && self.unhooked_shape(entry).is_some()
    }

    fn unhooked_shape<'e>(&self, entry: &'e Entry) -> Option<&'e Shape> {
        match &entry.runner {
            Runner::Declared { output, .. } if self.settings.hooks.is_empty() => output.as_deref(),
            _ => None,
        }
    }
}

fn fits(definitions: &Definitions, shape: &Shape, value: Node<'_>, depth: usize) -> bool {
    let shape = definitions.resolve(shape);
    let part_fits = |shape: &Shape, part: Node<'_>| fits(definitions, shape, part, depth + 1);
    let can_divide = shape.allowed.is_none() && shape.rules.is_empty() && depth < DEEPEST;
    match (&shape.kind, value.kind()) {
        _ if value.size() <= PIECE || !can_divide => fits_whole(definitions, shape, value),
        (Kind::Any, _) => true,
        (Kind::Array(list), Found::Array) if !list.unique => {
            list.count.admits(value.len() as u64)
                && (value.entries(0)).all(|item| part_fits(list.item(item.ordinal), item.value))
        }
        (Kind::Object(record), Found::Object) => members_fit(record, value, part_fits),
        // As in an `Option`. Trying several variants could repeat the work at each level.
        (Kind::Union(union), _) => match &union.variants[..] {
            [some, none] if none.kind == Kind::Null => part_fits(some, value),
            _ => fits_whole(definitions, shape, value),
        },
        _ => fits_whole(definitions, shape, value),
    }
}

fn members_fit(record: &Record, object: Node<'_>, fits: impl Fn(&Shape, Node<'_>) -> bool) -> bool {
    let mut required = record.fields.iter().filter(|field| field.required);
    record.count.admits(object.len() as u64)
        && required.all(|field| object.child(&field.name).is_some())
        && object
            .entries(0)
            .all(|member| match record.member(&member.name()) {
                Some(shape) => fits(shape, member.value),
                None => record.rest != Rest::Denied,
            })
}

fn fits_whole(definitions: &Definitions, shape: &Shape, value: Node<'_>) -> bool {
    let mut problems = Problems::default();
    value.raw().parse::<Value>().is_ok_and(|mut value| {
        !check::validate(definitions, shape, &mut value, &mut problems) && problems.is_empty()
    })
}
