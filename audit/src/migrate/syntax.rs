//! Ways to read a syntax tree that every stage needs.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    Attribute, Block, Expr, ExprLit, GenericArgument, ImplItem, ImplItemFn, Item, ItemImpl, Lit,
    Macro, Meta, Pat, Path, PathArguments, PathSegment, Signature, Stmt, Token, Type,
};

/// What a walk reports. A node comes after what is in it.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Pat(&'a Pat),
    Path(&'a Path),
    Macro,
}

/// What stands around a node.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub block: Option<&'a ItemImpl>,
    pub function: Option<(&'a Signature, &'a Block)>,
    pub in_test: bool,
}

/// Reports every node of a file, those in the arguments of macros too.
pub fn walk_file(file: &syn::File, in_test: bool, mut each: impl FnMut(Node, Scope)) {
    let scope = Scope {
        in_test,
        ..Scope::default()
    };
    Walk {
        each: &mut each,
        scope,
    }
    .visit_file(file);
}

/// Reports every node of a function's body.
pub fn walk_body(body: &Block, mut each: impl FnMut(Node, Scope)) {
    let scope = Scope::default();
    Walk {
        each: &mut each,
        scope,
    }
    .visit_block(body);
}

struct Walk<'a, 'e> {
    each: &'e mut dyn FnMut(Node, Scope),
    scope: Scope<'a>,
}

impl<'a> Walk<'a, '_> {
    fn enter(&mut self, attrs: &[Attribute], sig: &'a Signature, body: &'a Block) {
        self.scope.function = Some((sig, body));
        self.scope.in_test |= is_for_tests(attrs);
    }
}

impl<'a> Visit<'a> for Walk<'a, '_> {
    fn visit_item(&mut self, item: &'a Item) {
        let outer = self.scope;
        match item {
            Item::Impl(block) => {
                self.scope.block = Some(block);
                self.scope.in_test |= is_for_tests(&block.attrs);
            }
            Item::Mod(module) => self.scope.in_test |= is_for_tests(&module.attrs),
            Item::Fn(function) => self.enter(&function.attrs, &function.sig, &function.block),
            _ => {}
        }
        visit::visit_item(self, item);
        self.scope = outer;
    }

    fn visit_impl_item_fn(&mut self, method: &'a ImplItemFn) {
        let outer = self.scope;
        self.enter(&method.attrs, &method.sig, &method.block);
        visit::visit_impl_item_fn(self, method);
        self.scope = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        visit::visit_expr(self, expr);
        (self.each)(Node::Expr(expr), self.scope);
    }

    fn visit_pat(&mut self, pat: &'a Pat) {
        visit::visit_pat(self, pat);
        (self.each)(Node::Pat(pat), self.scope);
    }

    fn visit_path(&mut self, path: &'a Path) {
        visit::visit_path(self, path);
        (self.each)(Node::Path(path), self.scope);
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        for expr in &expressions(call.tokens.clone()) {
            let (each, scope) = (&mut *self.each, self.scope);
            Walk { each, scope }.visit_expr(expr);
        }
        (self.each)(Node::Macro, self.scope);
    }
}

/// The expressions among a macro's arguments, whatever stands between them.
fn expressions(tokens: TokenStream) -> Vec<Expr> {
    let find = |input: ParseStream| {
        let mut found = Vec::new();
        while !input.is_empty() {
            let ahead = input.fork();
            // An expression is accepted with tokens left over in its groups, so read it twice.
            let expr = ahead.parse::<Expr>().ok();
            if let Some(expr) = expr.filter(|_| is_whole(input, &ahead)) {
                input.advance_to(&ahead);
                found.push(expr);
            } else if let TokenTree::Group(group) = input.parse()? {
                found.extend(expressions(group.stream()));
            }
        }
        Ok(found)
    };
    find.parse2(tokens).unwrap_or_default()
}

fn is_whole(from: ParseStream, to: ParseStream) -> bool {
    let mut tokens = TokenStream::new();
    let mut cursor = from.cursor();
    while let Some((token, next)) = cursor.token_tree().filter(|_| cursor < to.cursor()) {
        tokens.extend([token]);
        cursor = next;
    }
    syn::parse2::<Expr>(tokens).is_ok()
}

pub fn is_for_tests(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| match last(attr.path()).as_str() {
        "cfg" => mentions(attr, "test") && !mentions(attr, "not") && !mentions(attr, "any"),
        name => name == "test",
    })
}

/// Every item of a file, at any depth.
pub fn items(file: &syn::File) -> Vec<&Item> {
    struct Items<'a>(Vec<&'a Item>);
    impl<'a> Visit<'a> for Items<'a> {
        fn visit_item(&mut self, item: &'a Item) {
            self.0.push(item);
            visit::visit_item(self, item);
        }
    }
    let mut items = Items(Vec::new());
    items.visit_file(file);
    items.0
}

pub fn impl_blocks(file: &syn::File) -> impl Iterator<Item = &ItemImpl> {
    items(file).into_iter().filter_map(|item| match item {
        Item::Impl(block) => Some(block),
        _ => None,
    })
}

pub fn methods(block: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}

pub fn implements(block: &ItemImpl, name: &str) -> bool {
    block
        .trait_
        .as_ref()
        .is_some_and(|(path, _)| last(path) == name)
}

/// The name that a path ends in.
pub fn last(path: &Path) -> String {
    let segment = path.segments.last();
    segment.map(|it| it.ident.to_string()).unwrap_or_default()
}

/// The path of a type, and the types between its angle brackets.
pub fn type_parts(ty: &Type) -> Option<(&Path, Vec<&Type>)> {
    let Type::Path(ty) = ty else { return None };
    Some((&ty.path, type_arguments(ty.path.segments.last()?)))
}

pub fn type_arguments(segment: &PathSegment) -> Vec<&Type> {
    let mut types = Vec::new();
    if let PathArguments::AngleBracketed(generics) = &segment.arguments {
        for argument in &generics.args {
            if let GenericArgument::Type(ty) = argument {
                types.push(ty);
            }
        }
    }
    types
}

pub fn expr_path(expr: &Expr) -> Option<&Path> {
    match expr {
        Expr::Path(expr) => Some(&expr.path),
        _ => None,
    }
}

/// The name of an expression that is one word.
pub fn variable(expr: &Expr) -> Option<String> {
    Some(expr_path(expr)?.get_ident()?.to_string())
}

pub fn is_variable(expr: &Expr, name: &str) -> bool {
    expr_path(expr).is_some_and(|path| path.is_ident(name))
}

/// The `x` of `wrapper(x)`.
pub fn wrapped<'a>(expr: &'a Expr, wrapper: &str) -> Option<&'a Expr> {
    match expr {
        Expr::Call(call) if call.args.len() == 1 && last(expr_path(&call.func)?) == wrapper => {
            call.args.first()
        }
        _ => None,
    }
}

/// The expression that gives a block its value.
pub fn tail(block: &Block) -> Option<&Expr> {
    match block.stmts.last()? {
        Stmt::Expr(expr, None) => Some(expr),
        _ => None,
    }
}

pub fn string(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

pub fn attribute<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| last(attr.path()) == name)
}

/// The keys between the parentheses of `meta`, unless something else stands there.
pub fn try_keys(meta: &Meta) -> Option<Vec<Meta>> {
    let Meta::List(list) = meta else {
        return Some(Vec::new());
    };
    let keys = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    Some(keys.ok()?.into_iter().collect())
}

pub fn key(attr: &Attribute, name: &str) -> Option<Meta> {
    try_keys(&attr.meta)?
        .into_iter()
        .find(|key| key.path().is_ident(name))
}

/// What follows `name =` in an attribute.
pub fn value(attr: &Attribute, name: &str) -> Option<Expr> {
    match key(attr, name)? {
        Meta::NameValue(pair) => Some(pair.value),
        _ => None,
    }
}

/// Every token of a node, with the contents of each group after the group.
pub fn tokens(node: &impl ToTokens) -> Vec<TokenTree> {
    fn add(stream: TokenStream, all: &mut Vec<TokenTree>) {
        for token in stream {
            all.push(token.clone());
            if let TokenTree::Group(group) = token {
                add(group.stream(), all);
            }
        }
    }
    let mut all = Vec::new();
    add(node.to_token_stream(), &mut all);
    all
}

pub fn words(node: &impl ToTokens) -> impl Iterator<Item = String> {
    tokens(node).into_iter().filter_map(|token| match token {
        TokenTree::Ident(word) => Some(word.to_string()),
        _ => None,
    })
}

pub fn mentions(node: &impl ToTokens, word: &str) -> bool {
    words(node).any(|other| other == word)
}
