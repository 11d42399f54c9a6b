//! One `#[tool]` method: its new signature, or the reason that it keeps the old one.

use syn::{Attribute, Expr, FnArg, ImplItemFn, Item, Member, Pat, PatType, ReceiverKind, Type};

use super::entry::Selector;
use super::index::Index;
use super::output::{self, Output};
use super::server::{Block, Server};
use super::{Reason, arguments, keys};
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{
    Node, attribute, is_variable, last, mentions, type_parts, value, walk_body, words,
};

pub struct Tool<'a> {
    pub block: Block<'a>,
    pub method: &'a ImplItemFn,
    pub attr: &'a Attribute,
    /// Why it stays with rmcp, if it does.
    pub reason: Option<Reason>,
    pub output: Output,
    /// Which of the arguments after `self` is its `Parameters`.
    pub parameters_at: Option<usize>,
    /// Whether it takes something from the request, which only a server can then give it.
    pub takes_context: bool,
    is_lenient: bool,
    edits: Vec<Edit>,
    /// Statements that give the body the variables that it had.
    preamble: Vec<String>,
}

impl<'a> Tool<'a> {
    pub fn read_all(index: &Index, server: &Server<'a>) -> Vec<Self> {
        let mut tools = Vec::new();
        for &block in &server.blocks {
            for (method, attr) in block.tools() {
                let mut tool = Self {
                    block,
                    method,
                    attr,
                    reason: None,
                    output: Output::default(),
                    parameters_at: None,
                    takes_context: false,
                    is_lenient: false,
                    edits: Vec::new(),
                    preamble: Vec::new(),
                };
                tool.reason = tool.read(index).err();
                tools.push(tool);
            }
        }
        tools
    }

    pub fn converts(&self) -> bool {
        self.reason.is_none()
    }

    pub fn stay(&mut self, reason: &str) {
        self.reason = Some(reason.into());
    }

    fn read(&mut self, index: &Index) -> Result<(), Reason> {
        let (source, sig) = (self.block.source, &self.method.sig);
        self.output.is_json = output::is_json(index, source, &sig.output);
        self.output = output::read(index, source, &sig.output)?;
        self.edits = keys::convert(source, self.method, self.attr)?;
        if !self.block.item.generics.params.is_empty() || sig.generics.type_params().count() > 0 {
            return Err("it is generic, and toolguide finds a tool's receiver by its type".into());
        }
        if sig
            .receiver()
            .is_some_and(|it| !matches!(it.kind, ReceiverKind::Reference(.., None)))
        {
            return Err("it does not take `&self`".into());
        }
        let params = sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(param) => Some(param),
            FnArg::Receiver(_) => None,
        });
        for (at, param) in params.enumerate() {
            let (path, inner) = type_parts(&param.ty).unzip();
            let name = path
                .map(|path| (index.project.rmcp_name(source, path)).unwrap_or_else(|| last(path)));
            match (name.as_deref(), inner.as_deref()) {
                _ if attribute(&param.attrs, "tool").is_some() => self.plain(param),
                (Some("Parameters"), Some([ty])) if self.parameters_at.is_none() => {
                    self.parameters_at = Some(at);
                    arguments::check(index, source, ty)?;
                    self.is_lenient = arguments::needs_lenient(index, source, ty)?;
                    self.flatten(param, ty);
                }
                (Some(name), _) if is_alias_of_parameters(index, source, name) => {
                    return Err(format!(
                        "its arguments are behind the alias `{name}`; write `Parameters<T>` out"
                    ));
                }
                (name, inner) => self.context(param, name, inner.unwrap_or_default())?,
            }
        }
        Ok(())
    }

    /// A `#[tool(param)]` of rmcp 0.1, which is a parameter already.
    fn plain(&mut self, param: &PatType) {
        let source = self.block.source;
        for attr in &param.attrs {
            let range = source.range(attr);
            match (last(attr.path()).as_str(), value(attr, "description")) {
                ("tool", _) => self.edits.push(source.removal(range)),
                ("schemars", Some(text)) => {
                    self.edits
                        .push(Edit::new(range, format!("#[doc = {}]", source.code(&text))));
                }
                _ => {}
            }
        }
    }

    fn flatten(&mut self, param: &PatType, ty: &Type) {
        let source = self.block.source;
        let inner = unwrapped(&param.pat);
        let name = match (inner.unwrap_or(&param.pat), inner) {
            (pat, Some(_)) if is_name(pat) => source.code(pat).into(),
            (Pat::Wild(_), _) => "_args".into(),
            (pat, Some(_)) => {
                let name = self.fresh("args");
                self.preamble
                    .push(format!("let {} = {name};", source.code(pat)));
                name
            }
            (pat, None) => self.unwrap_uses(pat, &param.ty),
        };
        let range = source.range(&param.pat).start..source.range(&param.ty).end;
        let text = format!("#[arg(flatten)] {name}: {}", source.code(ty));
        self.edits.push(source.replacement(param, range, &text));
    }

    /// For `params: Parameters<T>`, whose body says `params.0`. Gives the new pattern.
    fn unwrap_uses(&mut self, pat: &Pat, ty: &Type) -> String {
        let source = self.block.source;
        let name = words(pat).last().unwrap_or_default();
        let mut fields = Vec::new();
        let mut uses = 0;
        walk_body(&self.method.block, |node, _| match node {
            Node::Expr(Expr::Field(it))
                if it.member == Member::from(0) && is_variable(&it.base, &name) =>
            {
                // The `0` of `params.0.1` has no span of its own.
                let start = source.range(&it.base).end;
                fields.extend(
                    source.text[start..]
                        .starts_with(".0")
                        .then_some(start..start + 2),
                );
            }
            Node::Expr(expr) => uses += usize::from(is_variable(expr, &name)),
            _ => {}
        });
        let is_shadowed = words(&self.method.block)
            .filter(|word| *word == name)
            .count()
            > uses;
        if uses == fields.len() && !is_shadowed {
            self.edits
                .extend(fields.into_iter().map(|range| Edit::new(range, "")));
            return source.code(pat).into();
        }
        let wrapper = source.code(ty).split('<').next().unwrap_or_default();
        self.preamble
            .push(format!("let {} = {wrapper}({name});", source.code(pat)));
        name
    }

    /// Something that rmcp takes from the request, and toolguide's `Context` holds.
    fn context(
        &mut self,
        param: &PatType,
        kind: Option<&str>,
        inner: &[&Type],
    ) -> Result<(), Reason> {
        let source = self.block.source;
        let mut pat = &*param.pat;
        let part = match (kind.unwrap_or_default(), inner, unwrapped(pat)) {
            ("RequestContext", ..) => "request().clone()".into(),
            ("Peer", ..) => "peer().clone()".into(),
            ("RequestMetaObject", ..) => "meta().clone()".into(),
            ("Extensions", ..) => "extensions().clone()".into(),
            ("CancellationToken", ..) => "request().ct.clone()".into(),
            ("Extension", [ty], Some(inner)) if self.output.has_protocol_error => {
                pat = inner;
                let ty = source.code(ty);
                let missing = format!("missing extension {ty}");
                format!(
                    "extensions().get::<{ty}>().cloned()\
                     .ok_or_else(|| rmcp::ErrorData::invalid_params({missing:?}, None))?"
                )
            }
            ("JsonObject", ..) => {
                return Err("it takes any arguments; name them in a `Parameters<T>`".into());
            }
            _ => {
                let ty = source.code(&param.ty);
                return Err(format!(
                    "it takes a `{ty}`; take what it needs from a `toolguide::Context`"
                ));
            }
        };
        let name = match words(pat).last().filter(|name| name != "_") {
            Some(name)
                if is_name(pat) && (name.starts_with('_') || kind == Some("RequestContext")) =>
            {
                name
            }
            _ => self.fresh(if matches!(pat, Pat::Wild(_)) {
                "_context"
            } else {
                "context"
            }),
        };
        if !name.starts_with('_') || mentions(&self.method.block, &name) {
            self.preamble
                .push(format!("let {} = {name}.{part};", source.code(pat)));
        }
        let range = source.range(&param.pat).start..source.range(&param.ty).end;
        self.edits
            .push(source.replacement(param, range, &format!("{name}: toolguide::Context")));
        self.takes_context = true;
        Ok(())
    }

    /// A name that neither the method nor an earlier edit uses.
    fn fresh(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while mentions(self.method, &name) || self.edits.iter().any(|it| it.text.contains(&name)) {
            name.push('_');
        }
        name
    }

    pub fn rewrite(&self, selector: &Selector, prefix: &str) {
        let source = self.block.source;
        source.replace(self.attr.path(), format!("{prefix}mcp_tool"));
        source.queue(self.edits.iter().cloned());
        let mut added = Vec::from_iter(self.is_lenient.then(|| "lenient".to_owned()));
        if let Selector::Tag(tag) = selector {
            added.push(format!("tags = [{tag:?}]"));
        }
        if !added.is_empty() {
            keys::add(source, self.attr, &added.join(", "));
        }
        let open = self.method.block.brace_token.span.open();
        let indent = source.indent(source.range(&self.method.sig.ident).start);
        for statement in &self.preamble {
            source.append(&open, format!("\n{indent}    {statement}"));
        }
    }
}

/// The `x` of a pattern such as `Parameters(x)`.
fn unwrapped(pat: &Pat) -> Option<&Pat> {
    match pat {
        Pat::TupleStruct(it) if it.elems.len() == 1 => it.elems.first(),
        _ => None,
    }
}

fn is_name(pat: &Pat) -> bool {
    matches!(pat, Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none())
}

fn is_alias_of_parameters(index: &Index, source: &Source, name: &str) -> bool {
    let mut meant = index.types(source, name).into_iter();
    meant.any(|(_, item)| matches!(item, Item::Type(it) if mentions(&it.ty, "Parameters")))
}
