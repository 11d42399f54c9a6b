//! Tells a hand-written `call_tool` or `list_tools` that only routes from one that does more.

use syn::{Block, Expr, ImplItemFn};

use super::index::Index;
use crate::migrate::syntax::{Node, expr_path, last, walk_body};

/// The methods through which a handler asks its router.
const ROUTING: [&str; 3] = ["call", "get", "list_all"];

/// Functions and methods that build or pass on a value, and decide nothing.
const INERT: [&str; 13] = [
    "Ok",
    "Some",
    "clone",
    "cloned",
    "default",
    "into",
    "new",
    "pin",
    "ready",
    "reject_cursor",
    "with_all_items",
    "with_cache_scope",
    "with_ttl_ms",
];

/// The router that `method` passes its request to, if it does nothing else.
pub fn router(index: &Index, method: &ImplItemFn) -> Option<Expr> {
    let mut routers = Vec::new();
    let is_inert = is_inert(&method.block, &mut |expr| match expr {
        Expr::MethodCall(call) if ROUTING.iter().any(|name| call.method == name) => {
            routers.push((*call.receiver).clone());
            true
        }
        Expr::Call(call) => expr_path(&call.func).is_some_and(|path| {
            let helper = index.function(None, &last(path));
            helper.is_some_and(|helper| is_inert(helper.body, &mut |_| false))
        }),
        _ => false,
    });
    routers.pop().filter(|_| is_inert && routers.is_empty())
}

fn is_inert(body: &Block, is_allowed: &mut dyn FnMut(&Expr) -> bool) -> bool {
    let mut inert = true;
    walk_body(body, |node, _| {
        let is_known = |name: String| INERT.contains(&&*name);
        inert &= match node {
            Node::Macro => false,
            Node::Expr(expr) => match expr {
                Expr::MethodCall(it) if it.method == "map" => last_word(it.args.first()) == "into",
                Expr::MethodCall(it) => is_known(it.method.to_string()) || is_allowed(expr),
                Expr::Call(it) => is_known(last_word(Some(&it.func))) || is_allowed(expr),
                Expr::Async(_) | Expr::Await(_) | Expr::Field(_) | Expr::Lit(_) | Expr::Path(_) => {
                    true
                }
                Expr::Reference(_) | Expr::Struct(_) | Expr::Try(_) => true,
                _ => false,
            },
            _ => true,
        };
    });
    inert
}

fn last_word(expr: Option<&Expr>) -> String {
    expr.and_then(expr_path).map(last).unwrap_or_default()
}
