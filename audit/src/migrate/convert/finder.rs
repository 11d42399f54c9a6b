//! Finds which server a value is, and the edit that makes toolguide's handler of it.

use std::ops::Range;

use syn::{Expr, ReturnType, Signature};

use super::entry::METHOD;
use super::index::{Binding, Index, binding};
use super::server::Server;
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, Scope, mentions, type_parts, walk_body, words};

pub const EXPECT: &str = ".expect(\"the tools are declared correctly\")";

pub type Found<'a> = Option<(&'a Server<'a>, Vec<Edit>)>;

/// Looks at one function of one file.
pub struct Finder<'f, 'a> {
    pub index: &'f Index<'a>,
    pub servers: &'a [Server<'a>],
    pub source: &'a Source,
    pub scope: Scope<'f>,
}

impl<'a> Finder<'_, 'a> {
    /// The server that `value` is. Where its type is not known, the only one that it can be.
    pub fn server(&self, value: &Expr) -> Option<&'a Server<'a>> {
        let (index, source) = (self.index, self.source);
        let is_linked = |it: &&Server| index.project.links(source.package, it.home.package);
        let mut servers = self
            .servers
            .iter()
            .filter(|it| it.handler.is_some())
            .filter(is_linked);
        match index.type_of(source, value, self.scope) {
            Some(name) => servers.find(|server| server.is(index, source, &name)),
            None => servers.next().filter(|_| servers.next().is_none()),
        }
    }

    /// The same, unless toolguide has it already.
    pub fn unconverted(&self, value: &Expr) -> Option<&'a Server<'a>> {
        self.server(value).filter(|_| !self.is_converted(value))
    }

    fn is_converted(&self, value: &Expr) -> bool {
        match (value, binding(self.source, value, self.scope)) {
            _ if mentions(value, METHOD) => true,
            (_, Some(Binding::Value(value))) => self.is_converted(value),
            (Expr::MethodCall(call), _) => self.is_converted(&call.receiver),
            _ => false,
        }
    }

    pub fn value(&self, value: &Expr) -> Found<'a> {
        let server = self.unconverted(value)?;
        let end = if self.can_return_error(value) {
            "?"
        } else {
            EXPECT
        };
        Some((server, self.convert(value, end)))
    }

    pub fn convert(&self, value: &Expr, end: &str) -> Vec<Edit> {
        let Range { start, end: at } = self.source.range(value);
        let calls = format!(".{METHOD}().into_handler(){end}");
        match value {
            Expr::Unary(_) | Expr::Match(_) | Expr::If(_) => {
                vec![
                    Edit::new(start..start, "("),
                    Edit::new(at..at, format!("){calls}")),
                ]
            }
            _ => vec![Edit::new(at..at, calls)],
        }
    }

    /// Whether `?` at `value` leaves a function that takes any error.
    pub fn can_return_error(&self, value: &impl syn::spanned::Spanned) -> bool {
        let Some((sig, body)) = self.scope.function else {
            return false;
        };
        let at = self.source.range(value).start;
        let mut is_nested = false;
        walk_body(body, |node, _| {
            if let Node::Expr(inner @ (Expr::Async(_) | Expr::Closure(_))) = node {
                let inner = self.source.range(inner);
                is_nested |= inner.start < at && at < inner.end;
            }
        });
        !is_nested && takes_any_error(self.source, sig)
    }
}

fn takes_any_error(source: &Source, sig: &Signature) -> bool {
    let has = |word| mentions(&sig.output, word);
    let is_catch_all = |name: &str| matches!(name, "anyhow" | "eyre" | "color_eyre");
    let imported = source
        .names
        .import("Result")
        .filter(|it| is_catch_all(&it.path[0]));
    let ReturnType::Type(_, ty) = &sig.output else {
        return false;
    };
    let is_bare =
        type_parts(ty).is_some_and(|(path, inner)| path.segments.len() == 1 && inner.len() == 1);
    words(ty).any(|word| is_catch_all(&word))
        || has("Box") && has("dyn")
        || imported.is_some() && is_bare
}
