//! The project's types and functions by name, and from them a guess at an expression's type.

use std::collections::HashMap;

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Item, ItemImpl, Local, Member, Pat, ReturnType, Signature, Type};

use crate::migrate::names::type_name;
use crate::migrate::project::Project;
use crate::migrate::source::Source;
use crate::migrate::syntax::{
    Scope, expr_path, is_variable, items, last, mentions, methods, tail, type_parts,
};

/// Types and constructors that stand for the value inside them.
const WRAPPERS: [&str; 7] = ["Arc", "Box", "Ok", "Option", "Rc", "Result", "Some"];

/// The name given to an `impl Trait` or a `dyn Trait`.
pub const OPAQUE: &str = "impl";

pub struct Index<'a> {
    pub project: &'a Project,
    pub impls: Vec<(&'a Source, &'a ItemImpl)>,
    types: HashMap<String, Vec<(&'a Source, &'a Item)>>,
    functions: HashMap<String, Vec<Function<'a>>>,
}

pub struct Function<'a> {
    pub source: &'a Source,
    /// The type that it is a method of.
    pub owner: Option<String>,
    pub block: Option<&'a ItemImpl>,
    pub sig: &'a Signature,
    pub body: &'a Block,
    /// All of it, with its attributes.
    pub whole: &'a dyn ToTokens,
}

impl<'a> Index<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut index = Self {
            project,
            impls: Vec::new(),
            types: HashMap::new(),
            functions: HashMap::new(),
        };
        for source in &project.sources {
            for item in items(&source.ast) {
                index.add(source, item);
            }
        }
        index
    }

    fn add(&mut self, source: &'a Source, item: &'a Item) {
        let mut add_function =
            |block: Option<_>, sig: &'a Signature, body, whole: &'a dyn ToTokens| {
                let owner = block.and_then(owner);
                let function = Function {
                    source,
                    owner,
                    block,
                    sig,
                    body,
                    whole,
                };
                self.functions
                    .entry(sig.ident.to_string())
                    .or_default()
                    .push(function);
            };
        match item {
            Item::Fn(function) => add_function(None, &function.sig, &function.block, function),
            Item::Impl(block) => {
                for method in methods(block) {
                    add_function(Some(block), &method.sig, &method.block, method);
                }
                self.impls.push((source, block));
            }
            _ => {}
        }
        if let Some(name) = type_name(item) {
            self.types
                .entry(name.to_string())
                .or_default()
                .push((source, item));
        }
    }

    /// The definitions that `name` may mean in `user`: its own, or else all that it can reach.
    pub fn types(&self, user: &Source, name: &str) -> Vec<(&'a Source, &'a Item)> {
        let name = user.names.import(name).map_or(name, |import| import.name());
        let mut found = self.types.get(name).cloned().unwrap_or_default();
        let is_own = |(source, _): &(&Source, &Item)| source.path == user.path;
        match found.iter().any(is_own) {
            true => found.retain(is_own),
            false => found.retain(|(source, _)| self.project.links(user.package, source.package)),
        }
        found
    }

    pub fn functions(&self, name: &str) -> &[Function<'a>] {
        self.functions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn all_functions(&self) -> impl Iterator<Item = &Function<'a>> {
        self.functions.values().flatten()
    }

    pub fn function(&self, owner: Option<&str>, name: &str) -> Option<&Function<'a>> {
        (self.functions(name).iter()).find(|function| function.owner.as_deref() == owner)
    }

    /// Whether the project has an `impl` of one of these traits for the type `name`.
    pub fn implements(&self, name: &str, traits: &[&str]) -> bool {
        self.impls.iter().any(|(_, block)| {
            (block.trait_.as_ref()).is_some_and(|(path, _)| traits.contains(&&*last(path)))
                && owner(block).is_some_and(|owner| owner == name)
        })
    }

    /// The name of `expr`'s type. A method that the project does not define is taken to keep it.
    pub fn type_of(&self, source: &Source, expr: &Expr, scope: Scope) -> Option<String> {
        let of = |expr: &Expr| self.type_of(source, expr, scope);
        let this = scope.block.and_then(owner);
        match expr {
            Expr::Await(it) => of(&it.base),
            Expr::Try(it) => of(&it.expr),
            Expr::Paren(it) => of(&it.expr),
            Expr::Unary(it) => of(&it.expr),
            Expr::Reference(it) => of(&it.expr),
            Expr::Block(it) => of(tail(&it.block)?),
            Expr::If(it) => of(tail(&it.then_branch)?),
            Expr::Match(it) => it
                .arms
                .iter()
                .find_map(|arm| of(&arm.body))
                .or_else(|| of(&it.expr)),
            Expr::Tuple(it) if it.elems.is_empty() => Some("()".into()),
            Expr::Struct(it) => named(last(&it.path), this),
            Expr::Field(it) => {
                let owner = of(&it.base)?;
                head(self.field(source, &owner, &it.member)?, Some(owner))
            }
            Expr::MethodCall(call) => {
                let receiver = of(&call.receiver)?;
                let method = self.function(Some(&receiver), &call.method.to_string());
                method.map_or(Some(receiver), Function::returns)
            }
            Expr::Call(call) => {
                let (owner, name) = callee(expr_path(&call.func)?, scope);
                match self.function(owner.as_deref(), &name) {
                    Some(function) => function.returns(),
                    None if WRAPPERS.contains(&&**owner.as_ref().unwrap_or(&name)) => {
                        of(call.args.first()?)
                    }
                    None => owner.or_else(|| named(name, this)),
                }
            }
            Expr::Path(it) => match last(&it.path).as_str() {
                "self" => this,
                name => match binding(source, expr, scope) {
                    Some(Binding::Typed(ty)) => head(ty, this),
                    Some(Binding::Value(value)) => of(value),
                    None => named(name.into(), this),
                },
            },
            _ => None,
        }
    }

    /// Whether `expr` is an `Arc`, out of which nothing can be moved.
    pub fn is_arc(&self, source: &Source, expr: &Expr, scope: Scope) -> bool {
        let is_arc = |expr: &Expr| self.is_arc(source, expr, scope);
        let gives_arc = |function: &Function| mentions(&function.sig.output, "Arc");
        match expr {
            Expr::Await(it) => is_arc(&it.base),
            Expr::Try(it) => is_arc(&it.expr),
            Expr::Paren(it) => is_arc(&it.expr),
            Expr::Block(it) => tail(&it.block).is_some_and(is_arc),
            Expr::Field(it) => (self.type_of(source, &it.base, scope))
                .and_then(|owner| self.field(source, &owner, &it.member))
                .is_some_and(|ty| mentions(ty, "Arc")),
            Expr::MethodCall(call) => match call.method.to_string().as_str() {
                "clone" | "expect" | "to_owned" | "unwrap" => is_arc(&call.receiver),
                name => (self.type_of(source, &call.receiver, scope))
                    .and_then(|owner| self.function(Some(&owner), name))
                    .is_some_and(gives_arc),
            },
            Expr::Call(call) => expr_path(&call.func).is_some_and(|path| {
                let (owner, name) = callee(path, scope);
                owner.as_deref() == Some("Arc") && name != "unwrap_or_clone"
                    || self
                        .function(owner.as_deref(), &name)
                        .is_some_and(gives_arc)
            }),
            _ if is_variable(expr, "self") => (scope.function)
                .and_then(|(sig, _)| sig.receiver())
                .is_some_and(|it| mentions(it, "Arc")),
            _ => match binding(source, expr, scope) {
                Some(Binding::Typed(ty)) => mentions(ty, "Arc"),
                Some(Binding::Value(value)) => is_arc(value),
                None => false,
            },
        }
    }

    fn field(&self, user: &Source, owner: &str, member: &Member) -> Option<&'a Type> {
        self.types(user, owner).into_iter().find_map(|(_, item)| {
            let Item::Struct(item) = item else {
                return None;
            };
            let mut fields = item.fields.members().zip(&item.fields);
            Some(&fields.find(|(it, _)| it == member)?.1.ty)
        })
    }
}

impl Function<'_> {
    fn returns(&self) -> Option<String> {
        match &self.sig.output {
            ReturnType::Type(_, ty) => head(ty, self.owner.clone()),
            ReturnType::Default => None,
        }
    }
}

/// The name of the type that a block is for.
pub fn owner(block: &ItemImpl) -> Option<String> {
    type_parts(&block.self_ty).map(|(path, _)| last(path))
}

/// The type, if any, and the name of the function at `path`.
pub fn callee(path: &syn::Path, scope: Scope) -> (Option<String>, String) {
    let before = path.segments.iter().nth_back(1);
    let this = scope.block.and_then(owner);
    (
        before.and_then(|it| named(it.ident.to_string(), this)),
        last(path),
    )
}

/// The type that a word names, if it names one.
fn named(word: String, this: Option<String>) -> Option<String> {
    match word.as_str() {
        "Self" => this,
        _ => word.starts_with(char::is_uppercase).then_some(word),
    }
}

fn head(ty: &Type, this: Option<String>) -> Option<String> {
    match ty {
        Type::Reference(it) => return head(&it.elem, this),
        Type::ImplTrait(_) | Type::TraitObject(_) => return Some(OPAQUE.into()),
        _ => {}
    }
    let (path, inner) = type_parts(ty)?;
    let name = last(path);
    match inner.first() {
        Some(inner) if WRAPPERS.contains(&&*name) || name.ends_with("Result") => head(inner, this),
        _ => named(name, this),
    }
}

pub enum Binding<'a> {
    Typed(&'a Type),
    Value(&'a Expr),
}

/// Every `let` in `body`, each after those inside it.
pub fn locals(body: &Block) -> Vec<&Local> {
    struct Locals<'a>(Vec<&'a Local>);
    impl<'a> Visit<'a> for Locals<'a> {
        fn visit_local(&mut self, local: &'a Local) {
            visit::visit_local(self, local);
            self.0.push(local);
        }
    }
    let mut locals = Locals(Vec::new());
    locals.visit_block(body);
    locals.0
}

/// What the last `let` before a variable, or else its parameter, says of it.
pub fn binding<'a>(source: &Source, variable: &Expr, scope: Scope<'a>) -> Option<Binding<'a>> {
    let (sig, body) = scope.function?;
    let word = expr_path(variable)?.get_ident()?;
    let (name, at) = (word.to_string(), source.range(word).start);
    let binds = |it: &&Local| source.range(&it.semi_token).end <= at && mentions(&it.pat, &name);
    match locals(body).into_iter().rfind(binds) {
        Some(Local {
            pat: Pat::Type(it), ..
        }) => Some(Binding::Typed(&it.ty)),
        Some(Local {
            pat: Pat::Tuple(_), ..
        }) => None,
        Some(local) => Some(Binding::Value(&local.init.as_ref()?.expr)),
        None => sig.inputs.iter().find_map(|input| match input {
            FnArg::Typed(it) if mentions(&it.pat, &name) => Some(Binding::Typed(&it.ty)),
            _ => None,
        }),
    }
}
