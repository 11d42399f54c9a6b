//! The handler methods that returned a result, and now return a response that may hold one.

use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, ReturnType};

use crate::migrate::project::Project;
use crate::migrate::source::Source;
use crate::migrate::syntax::{impl_blocks, implements, last, methods, tail, wrapped};

pub fn run(project: &Project, source: &Source) {
    let handlers = impl_blocks(&source.ast).filter(|block| implements(block, "ServerHandler"));
    for method in handlers.flat_map(methods) {
        let stem = match method.sig.ident.to_string().as_str() {
            "call_tool" => "CallTool",
            "get_prompt" => "GetPrompt",
            "read_resource" => "ReadResource",
            _ => continue,
        };
        let mut result = Finder {
            name: format!("{stem}Result"),
            found: None,
        };
        result.visit_return_type(&method.sig.output);
        let response = format!("rmcp::model::{stem}Response");
        match (result.found, &method.sig.output) {
            (Some(path), _) if project.rmcp_name(source, path).is_some() => {
                source.replace(path, response);
            }
            (_, ReturnType::Type(_, ty)) if method.sig.asyncness.is_some() => {
                source.replace(ty, format!("Result<{response}, rmcp::ErrorData>"));
            }
            _ => source.note(&method.sig.ident, format!("this now gives a `{response}`")),
        }
        match (method.sig.asyncness, tail(&method.block)) {
            (Some(_), _) => convert_body(source, &method.block),
            (None, Some(future)) => convert_future(source, future),
            (None, None) => {}
        }
    }
}

struct Finder<'a> {
    name: String,
    found: Option<&'a syn::Path>,
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_path(&mut self, path: &'a syn::Path) {
        if last(path) == self.name {
            self.found = Some(path);
        }
        visit::visit_path(self, path);
    }
}

fn convert_future(source: &Source, future: &Expr) {
    match (
        wrapped(future, "pin").unwrap_or(future),
        wrapped(future, "ready"),
    ) {
        (Expr::Async(body), _) => convert_body(source, &body.block),
        (_, Some(value)) => convert(source, value),
        _ => source.note(
            future,
            "this now gives a response; call `.into()` on its result",
        ),
    }
}

fn convert_body(source: &Source, body: &Block) {
    struct Returns<'a>(&'a Source);
    impl Visit<'_> for Returns<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Closure(_) | Expr::Async(_) => return,
                Expr::Return(it) => it.expr.iter().for_each(|value| convert(self.0, value)),
                _ => {}
            }
            visit::visit_expr(self, expr);
        }

        fn visit_item(&mut self, _: &Item) {}
    }
    Returns(source).visit_block(body);
    convert_tail(source, body);
}

fn convert_tail(source: &Source, block: &Block) {
    tail(block)
        .into_iter()
        .for_each(|value| convert(source, value));
}

/// Makes a response of the result in `value`, in each of its branches.
fn convert(source: &Source, value: &Expr) {
    match value {
        Expr::Block(it) => convert_tail(source, &it.block),
        Expr::Match(it) => it.arms.iter().for_each(|arm| convert(source, &arm.body)),
        Expr::If(it) => {
            convert_tail(source, &it.then_branch);
            it.else_branch
                .iter()
                .for_each(|(_, value)| convert(source, value));
        }
        Expr::Return(_) | Expr::Macro(_) | Expr::Loop(_) => {}
        _ if wrapped(value, "Err").is_some() => {}
        _ => match wrapped(value, "Ok") {
            Some(result) => source.append(result, ".into()"),
            None => source.append(value, ".map(Into::into)"),
        },
    }
}
