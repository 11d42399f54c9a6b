//! Finds which server a value is, and the edit that makes toolguide's handler of it.

use std::ops::Range;

use syn::{Expr, FnArg, ReturnType, Signature};

use super::entry::METHOD;
use super::index::{Binding, Index, OPAQUE, binding};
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
        match self.index.type_of(self.source, value, self.scope) {
            Some(name) => self.named(&name),
            None if self.takes_any_handler() => None,
            None => {
                let mut servers = self.linked();
                servers.next().filter(|_| servers.next().is_none())
            }
        }
    }

    /// The same, unless toolguide has it already or could not take it.
    pub fn unconverted(&self, value: &Expr) -> Option<&'a Server<'a>> {
        let is_arc = || self.index.is_arc(self.source, value, self.scope);
        self.server(value)
            .filter(|_| !self.is_converted(value) && !is_arc())
    }

    /// The servers that this file can use.
    pub fn linked(&self) -> impl Iterator<Item = &'a Server<'a>> {
        let (project, package) = (self.index.project, self.source.package);
        let servers = self.servers.iter();
        servers.filter(move |it| it.handler.is_some() && project.links(package, it.home.package))
    }

    /// The server that a type's name means here.
    pub fn named(&self, name: &str) -> Option<&'a Server<'a>> {
        let server = self
            .linked()
            .find(|it| it.is(self.index, self.source, name));
        server.filter(|_| !self.is_generic(name))
    }

    /// The name of the type of `value`, if that is known and is one type.
    pub fn concrete_type(&self, value: &Expr) -> Option<String> {
        let name = self.index.type_of(self.source, value, self.scope);
        name.filter(|name| !self.is_generic(name))
    }

    fn is_generic(&self, name: &str) -> bool {
        let block = self.scope.block.map(|it| &it.generics);
        let function = self.scope.function.map(|(sig, _)| &sig.generics);
        let mut params = block
            .into_iter()
            .chain(function)
            .flat_map(|it| it.type_params());
        name == OPAQUE || params.any(|it| it.ident == name)
    }

    /// Whether this function has a parameter that is any handler, or a factory of them.
    pub fn takes_any_handler(&self) -> bool {
        (self.scope.function)
            .is_some_and(|(sig, _)| sig.inputs.iter().any(|it| handler_bound(sig, it).is_some()))
    }

    pub fn is_converted(&self, value: &Expr) -> bool {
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

/// Whether `param` is any handler. If it is a factory of them, also whether that can fail.
pub fn handler_bound(sig: &Signature, param: &FnArg) -> Option<Option<bool>> {
    let (FnArg::Typed(param), generics) = (param, &sig.generics) else {
        return None;
    };
    let mut bounds: Vec<String> = words(&param.ty).collect();
    // A factory's bound names the handler's type, which has a bound of its own.
    for _ in 0..2 {
        for it in generics
            .type_params()
            .filter(|it| bounds.contains(&it.ident.to_string()))
            .collect::<Vec<_>>()
        {
            bounds.extend(words(&it.bounds));
        }
        for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
            if words(predicate)
                .next()
                .is_some_and(|name| bounds.contains(&name))
            {
                bounds.extend(words(predicate));
            }
        }
    }
    let has = |word: &str| bounds.iter().any(|it| it == word);
    (has("ServerHandler") || has("Service") && has("RoleServer"))
        .then(|| has("Fn").then(|| has("Result")))
}
