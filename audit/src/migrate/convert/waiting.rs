//! Finds the `waiting()` that follows rmcp's `serve`, which `serve_stdio` does by itself.

use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprMethodCall, Pat, Stmt};

use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{mentions, variable};

/// What removes the wait, if the running service has no other use.
pub fn removal(source: &Source, serve: &ExprMethodCall, body: &Block) -> Option<Vec<Edit>> {
    struct Blocks<'a>(Vec<&'a Block>);
    impl<'a> Visit<'a> for Blocks<'a> {
        fn visit_block(&mut self, block: &'a Block) {
            self.0.push(block);
            visit::visit_block(self, block);
        }
    }
    let mut blocks = Blocks(Vec::new());
    blocks.visit_block(body);
    let starts = |value| {
        chain(value).any(|it| matches!(it, Expr::MethodCall(it) if std::ptr::eq(it, serve)))
    };
    let mut statements = blocks
        .0
        .iter()
        .flat_map(|it| (0..it.stmts.len()).map(|at| &it.stmts[at..]));
    statements.find_map(|statements| match statements {
        [Stmt::Expr(value, Some(_)), ..] if starts(value) => {
            let running = &waiting(value)?.receiver;
            Some(vec![Edit::new(
                source.range(running).end..source.range(value).end,
                "",
            )])
        }
        [
            Stmt::Local(local),
            wait @ Stmt::Expr(value, Some(_)),
            rest @ ..,
        ] => {
            let running = &local.init.as_ref().filter(|it| starts(&it.expr))?.expr;
            let Pat::Ident(pat) = &local.pat else {
                return None;
            };
            let name = variable(&waiting(value)?.receiver).filter(|name| pat.ident == name)?;
            let binding = source.range(&local.let_token).start..source.range(running).start;
            let wait = source.range(local).end..source.range(wait).end;
            let comments = source.text[wait.start..source.range(value).start].trim_end();
            let edits = vec![Edit::new(binding, ""), Edit::new(wait, comments)];
            (!rest.iter().any(|it| mentions(it, &name))).then_some(edits)
        }
        _ => None,
    })
}

fn waiting(value: &Expr) -> Option<&ExprMethodCall> {
    chain(value).find_map(|link| match link {
        Expr::MethodCall(call) if call.method == "waiting" => Some(call),
        _ => None,
    })
}

/// An expression, then what it is called on or awaits, and so on.
fn chain(value: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(value), |link| match link {
        Expr::Await(it) => Some(&*it.base),
        Expr::Try(it) => Some(&*it.expr),
        Expr::MethodCall(it) => Some(&*it.receiver),
        _ => None,
    })
}
