//! The closures that make a handler for each HTTP session.

use syn::{Expr, Item, ReturnType};

use super::entry::METHOD;
use super::finder::{EXPECT, Finder, Found};
use super::index::{Binding, binding, callee};
use super::server::Server;
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{attribute, expr_path, tail, wrapped};

impl<'a> Finder<'_, 'a> {
    /// A closure that makes a handler for each session, in a `Result` or bare.
    pub fn factory(&self, factory: &Expr, is_fallible: bool) -> Found<'a> {
        let source = self.source;
        let closure = match factory {
            Expr::Closure(closure) => closure,
            Expr::Block(it) => return self.factory(tail(&it.block)?, is_fallible),
            Expr::Call(it) if it.args.len() == 1 => return self.factory(&it.args[0], is_fallible),
            _ => match binding(source, factory, self.scope) {
                Some(Binding::Value(value)) => return self.factory(value, is_fallible),
                _ if !is_fallible => return self.constructor(factory),
                _ => return None,
            },
        };
        let mut made = &*closure.body;
        while let Expr::Block(it) = made {
            made = tail(&it.block)?;
        }
        let value = wrapped(made, "Ok");
        let server = self.unconverted(value.unwrap_or(made))?;
        let to_io = ".map_err(std::io::Error::other)";
        let mut edits = match value {
            Some(value) if std::ptr::eq(made, &*closure.body) && self.is_shared(server, value) => {
                // The clones share all that can change, so one handler serves every session.
                let end = if self.can_return_error(closure) {
                    "?"
                } else {
                    EXPECT
                };
                let whole = source.range(closure);
                let indent = source.indent(whole.start);
                let handler = format!("{}.{METHOD}().into_handler(){end}", source.code(value));
                let text = format!(
                    "{{\n{indent}    let handler = {handler};\n\
                     {indent}    move || Ok(handler.clone())\n{indent}}}"
                );
                return Some((server, vec![Edit::new(whole, text)]));
            }
            Some(value) => {
                let (outer, inner) = (source.range(made), source.range(value));
                let mut edits = self.convert(value, to_io);
                edits.extend(
                    [outer.start..inner.start, inner.end..outer.end].map(|it| Edit::new(it, "")),
                );
                edits
            }
            None if !is_fallible => self.convert(made, EXPECT),
            None => {
                let end = source.range(made).end;
                let text = format!(".and_then(|it| it.{METHOD}().into_handler(){to_io})");
                vec![Edit::new(end..end, text)]
            }
        };
        if let ReturnType::Type(_, ty) = &closure.output {
            edits.push(Edit::new(
                source.range(ty),
                "std::io::Result<toolguide::Handler>",
            ));
        }
        Some((server, edits))
    }

    /// A factory such as `Counter::new`.
    fn constructor(&self, path: &Expr) -> Found<'a> {
        let owner = callee(expr_path(path)?, self.scope).0?;
        let server = self.named(&owner)?;
        let text = format!(
            "|| {}().{METHOD}().into_handler(){EXPECT}",
            self.source.code(path)
        );
        Some((server, vec![Edit::new(self.source.range(path), text)]))
    }

    /// Whether `value` is a derived clone of one value.
    fn is_shared(&self, server: &Server, value: &Expr) -> bool {
        let derives = |(_, item): &(&Source, &Item)| matches!(item, Item::Struct(it) if attribute(&it.attrs, "derive").is_some());
        matches!(value, Expr::MethodCall(it) if it.method == "clone")
            && self
                .index
                .types(server.home, &server.name)
                .iter()
                .all(derives)
            && !self.index.implements(&server.name, &["Clone"])
    }
}
