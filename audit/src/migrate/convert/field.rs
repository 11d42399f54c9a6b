//! The field that holds a server's router, and the places that fill it.

use std::ops::Range;

use syn::{Expr, FieldValue, Item, Pat, Stmt};

use super::Reason;
use super::entry::HIDDEN;
use super::sums::{Parts, Sums};
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, Scope, is_variable, mentions, variable, walk_body};

pub struct Field<'a> {
    pub name: String,
    /// The routers in it, outside tests.
    pub parts: Option<Parts>,
    /// Its definition, and the code that fills it.
    pub pieces: Vec<Piece<'a>>,
    /// For each call that takes a tool out of the router, one that lists the tool as hidden.
    removals: Vec<(&'a Source, Edit)>,
}

pub struct Piece<'a> {
    pub source: &'a Source,
    pub range: Range<usize>,
    /// What does the same for the list of hidden tools, and the comma that would follow it.
    twin: Option<(String, &'static str)>,
}

impl<'a> Field<'a> {
    pub fn read(sums: &Sums<'_, 'a>) -> Result<Option<Self>, Reason> {
        let (index, server) = (sums.index, sums.server);
        let found =
            index
                .types(server.home, &server.name)
                .into_iter()
                .find_map(|(source, item)| {
                    let Item::Struct(item) = item else {
                        return None;
                    };
                    let item = item
                        .fields
                        .iter()
                        .find(|field| mentions(&field.ty, "ToolRouter"))?;
                    let twin = Some((format!("{HIDDEN}: Vec<String>"), ","));
                    Some(Self {
                        name: item.ident.as_ref()?.to_string(),
                        parts: None,
                        pieces: vec![Piece {
                            source,
                            range: source.range(item),
                            twin,
                        }],
                        removals: Vec::new(),
                    })
                });
        let Some(mut field) = found else {
            return Ok(None);
        };
        let (name, mut trouble) = (field.name.clone(), None);
        for source in index
            .project
            .sources
            .iter()
            .filter(|it| it.text.contains(&name))
        {
            source.walk(|node, scope| {
                if let Node::Expr(expr @ Expr::Struct(literal)) = node
                    && let Some(value) =
                        literal.fields.iter().find(|it| mentions(&it.member, &name))
                    && sums.is_server(source, index.type_of(source, expr, scope))
                    && field.fill(sums, source, value, scope).is_none()
                {
                    trouble = Some(source.place(value));
                }
            });
        }
        match trouble {
            Some(place) => Err(format!(
                "the router in {place} is not one fixed sum of routers; \
                 make it one, and choose tools with `tags`"
            )),
            None => Ok(Some(field)),
        }
    }

    /// Reads one place that fills the field, unless it does more than is understood here.
    fn fill(
        &mut self,
        sums: &Sums,
        source: &'a Source,
        value: &FieldValue,
        scope: Scope,
    ) -> Option<()> {
        let mut twin = format!("{HIDDEN}: Vec::new()");
        match (&value.expr, sums.value(source, &value.expr, scope)) {
            (Expr::MethodCall(it), _) if it.method == "clone" && mentions(it, &self.name) => {
                twin = source.code(value).replace(&self.name, HIDDEN);
            }
            (_, None) => scope.in_test.then_some(())?,
            (expr, Some((parts, statements))) => {
                if !scope.in_test && *self.parts.get_or_insert(parts.clone()) != parts {
                    return None;
                }
                let mut removals = match variable(expr) {
                    Some(name) => removals(source, &name, scope, statements.len())?,
                    None => Vec::new(),
                };
                let mut first = None;
                if !removals.is_empty() {
                    removals.extend(spare_mut(source, &statements));
                    twin = HIDDEN.into();
                    first = Some((format!("let mut {HIDDEN} = Vec::new();"), ""));
                }
                self.removals
                    .extend(removals.into_iter().map(|edit| (source, edit)));
                for statement in statements {
                    self.pieces.push(Piece {
                        source,
                        range: source.range(statement),
                        twin: first.take(),
                    });
                }
            }
        }
        self.pieces.push(Piece {
            source,
            range: source.range(value),
            twin: Some((twin, ",")),
        });
        Some(())
    }

    /// Whether tools are taken out of the router at run time.
    pub fn hides_tools(&self) -> bool {
        !self.removals.is_empty()
    }

    pub fn rewrite(&self, is_spent: bool) {
        self.removals
            .iter()
            .for_each(|(source, edit)| source.queue([edit.clone()]));
        for Piece {
            source,
            range,
            twin,
        } in &self.pieces
        {
            match (twin.as_ref().filter(|_| self.hides_tools()), is_spent) {
                (Some((twin, _)), true) => source.splice(range.clone(), twin),
                (Some((twin, comma)), false) => {
                    source.insert(
                        range.start,
                        format!("{twin}{comma}{}", source.gap(range.start)),
                    );
                }
                (None, true) => source.queue([source.last_removal(range.clone())]),
                (None, false) => {}
            }
        }
    }
}

/// Edits the calls that take a tool out of the variable `name`, if it has `own` other uses.
fn removals(source: &Source, name: &str, scope: Scope, own: usize) -> Option<Vec<Edit>> {
    let (mut uses, mut edits) = (0, Vec::new());
    walk_body(scope.function?.1, |node, _| match node {
        Node::Expr(Expr::MethodCall(call))
            if (call.method == "remove_route" || call.method == "disable_route")
                && is_variable(&call.receiver, name) =>
        {
            let tool = source.code(&call.args).trim_start_matches(['*', '&']);
            edits.push(Edit::new(
                source.range(call),
                format!("{HIDDEN}.push({tool}.to_string())"),
            ));
        }
        Node::Expr(expr) => uses += usize::from(is_variable(expr, name)),
        _ => {}
    });
    (uses == own + edits.len()).then_some(edits)
}

/// Removes the `mut` of a router to which nothing is added.
fn spare_mut(source: &Source, statements: &[&Stmt]) -> Option<Edit> {
    let [Stmt::Local(local)] = statements else {
        return None;
    };
    let Pat::Ident(pat) = &local.pat else {
        return None;
    };
    Some(source.removal(source.range(&pat.mutability?)))
}
