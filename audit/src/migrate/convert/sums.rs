//! Reads an expression as a sum of the routers that `#[tool_router]` writes.

use std::collections::BTreeSet;
use std::ops::Range;

use syn::{BinOp, Expr, Stmt};

use super::index::{Function, Index, callee};
use super::server::Server;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Scope, expr_path, is_variable, mentions, tail, variable};

/// The names of those routers.
pub type Parts = BTreeSet<String>;

pub struct Sums<'r, 'a> {
    pub index: &'r Index<'a>,
    pub server: &'r Server<'a>,
    /// Each function that gives a known sum.
    known: Vec<(String, Parts)>,
    /// Where those are that the author wrote, such as `fn all() { Self::a() + Self::b() }`.
    pub written: Vec<(&'a Source, Range<usize>)>,
}

impl<'r, 'a> Sums<'r, 'a> {
    pub fn new(index: &'r Index<'a>, server: &'r Server<'a>) -> Self {
        let names = server.blocks.iter().filter_map(|block| block.router_name());
        let known = names.map(|name| (name.clone(), [name].into())).collect();
        let mut sums = Self {
            index,
            server,
            known,
            written: Vec::new(),
        };
        let gives_router =
            |it: &&Function| it.sig.inputs.is_empty() && mentions(&it.sig.output, "ToolRouter");
        let is_ours = |it: &&Function| match it.owner {
            Some(_) => sums.is_server(it.source, it.owner.clone()),
            None => mentions(&it.sig.output, &server.name),
        };
        let mut left: Vec<_> = index
            .all_functions()
            .filter(gives_router)
            .filter(is_ours)
            .collect();
        // One may call another.
        while let Some((at, parts)) = left
            .iter()
            .enumerate()
            .find_map(|(at, it)| Some((at, sums.returned_by(it)?)))
        {
            let function = left.swap_remove(at);
            sums.known.push((function.sig.ident.to_string(), parts));
            sums.written
                .push((function.source, function.source.range(&function.whole)));
        }
        sums
    }

    pub fn is_server(&self, source: &Source, name: Option<String>) -> bool {
        name.is_some_and(|name| self.server.is(self.index, source, &name))
    }

    pub fn functions(&self) -> impl Iterator<Item = String> {
        self.known.iter().map(|(name, _)| name.clone())
    }

    fn returned_by(&self, function: &Function) -> Option<Parts> {
        let Function {
            source,
            block,
            sig,
            body,
            ..
        } = *function;
        let scope = Scope {
            block,
            function: Some((sig, body)),
            in_test: false,
        };
        let (parts, statements) = self.value(source, tail(body)?, scope)?;
        (statements.len() + 1 == body.stmts.len()).then_some(parts)
    }

    /// The routers that `expr` adds up, if that is all that it does.
    pub fn of(&self, source: &Source, expr: &Expr, scope: Scope) -> Option<Parts> {
        match expr {
            Expr::Paren(it) => self.of(source, &it.expr, scope),
            Expr::Binary(it) if matches!(it.op, BinOp::Add(_)) => {
                Some(&self.of(source, &it.left, scope)? | &self.of(source, &it.right, scope)?)
            }
            Expr::Call(call) => match callee(expr_path(&call.func)?, scope) {
                (Some(owner), name) if owner == "ToolRouter" && name == "new" => Some(Parts::new()),
                (Some(owner), _) if owner == "Arc" => self.of(source, call.args.first()?, scope),
                (owner @ Some(_), _) if !self.is_server(source, owner.clone()) => None,
                (_, name) => Some(self.known.iter().find(|it| it.0 == name)?.1.clone()),
            },
            _ => None,
        }
    }

    /// The same for a variable too, with the statements of its function that build it up.
    pub fn value<'s>(
        &self,
        source: &Source,
        expr: &Expr,
        scope: Scope<'s>,
    ) -> Option<(Parts, Vec<&'s Stmt>)> {
        let Some(name) = variable(expr) else {
            return Some((self.of(source, expr, scope)?, Vec::new()));
        };
        let mut found: Option<(Parts, Vec<_>)> = None;
        for statement in &scope.function?.1.stmts {
            let added = match statement {
                Stmt::Local(it) if mentions(&it.pat, &name) && found.is_some() => return None,
                // It would be added only in some builds.
                _ if mentions(statement, "cfg") => continue,
                Stmt::Local(it) if mentions(&it.pat, &name) => &it.init.as_ref()?.expr,
                Stmt::Expr(Expr::MethodCall(it), _)
                    if it.method == "merge" && is_variable(&it.receiver, &name) =>
                {
                    it.args.first()?
                }
                Stmt::Expr(Expr::Binary(it), _) if is_variable(&it.left, &name) => &it.right,
                _ => continue,
            };
            let (parts, statements) = found.get_or_insert_default();
            parts.extend(self.of(source, added, scope)?);
            statements.push(statement);
        }
        found
    }
}
