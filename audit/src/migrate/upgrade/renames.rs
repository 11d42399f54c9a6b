//! The names that rmcp has changed, moved or dropped.

use syn::{Expr, FnArg, Item, Member, Path};

use crate::migrate::imports;
use crate::migrate::names::{Import, is_inward};
use crate::migrate::project::Project;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Scope, items};

/// The name in rmcp 3 of a type of `rmcp::model`.
fn model_name(old: &str) -> Option<String> {
    let new = match old {
        "Content" | "RawContent" | "PromptMessageContent" => "ContentBlock",
        "RawResource"
        | "RawResourceTemplate"
        | "RawEmbeddedResource"
        | "RawTextContent"
        | "RawImageContent"
        | "RawAudioContent" => &old["Raw".len()..],
        "PromptMessageRole" => "Role",
        "ServerInfo" => "ServerConfig",
        "ClientInfo" => "ClientConfig",
        "Meta" => "MetaObject",
        "CreateElicitationRequestParam" | "CreateElicitationRequestParams" => "ElicitRequestParams",
        "CreateElicitationResult" => "ElicitResult",
        _ if old.ends_with("RequestParam") => return Some(format!("{old}s")),
        _ => return None,
    };
    Some(new.into())
}

/// The same for any path in rmcp.
fn new_name(path: &[String]) -> Option<String> {
    match path {
        [_, name] if name == "Error" => Some("ErrorData".into()),
        [_, .., name] => model_name(name),
        _ => None,
    }
}

/// The new path of what has moved to another module.
fn new_path(path: &[String]) -> Option<&'static str> {
    match path {
        [_, .., module, name] if name == "Parameters" && module == "tool" => {
            Some("rmcp::handler::server::wrapper::Parameters")
        }
        _ => None,
    }
}

/// What to do about a word of a path that has no successor.
fn advice(word: &str) -> Option<&'static str> {
    Some(match word {
        "sse_server" | "SseServer" => {
            "rmcp 3 has no SSE server; serve `StreamableHttpService`, or toolguide's `serve_http`"
        }
        "sse_client" | "SseClientTransport" => {
            "rmcp 3 has no SSE client; use `StreamableHttpClientTransport`"
        }
        "Annotated" => "rmcp 3 has no `Annotated`; each type has `with_annotations`",
        "cached_schema_for_type" => "rmcp 3 calls this `schema_for_type`",
        "ToolBox" => "rmcp 3 has `ToolRouter` in place of `ToolBox`",
        _ => return None,
    })
}

pub struct Renames<'a> {
    pub project: &'a Project,
    pub source: &'a Source,
    /// Whether `.raw` can only be the wrapped value of rmcp's `Annotated`.
    raw_is_rmcps: bool,
}

impl<'a> Renames<'a> {
    pub fn new(project: &'a Project, source: &'a Source) -> Self {
        let has_raw = |item: &Item| matches!(item, Item::Struct(it) if it.fields.iter().any(|field| field.ident.as_ref().is_some_and(|it| it == "raw")));
        let mut others = project.sources.iter().filter(|it| it.text.contains("raw:"));
        Self {
            project,
            source,
            raw_is_rmcps: source.text.contains(".raw")
                && !others.any(|other| items(&other.ast).into_iter().any(has_raw)),
        }
    }

    /// Whether the file can use a new name without hiding something else.
    fn is_free(&self, name: &str) -> bool {
        let names = &self.source.names;
        let mut package = self.project.package_of(self.source);
        match names.import(name) {
            Some(import) => import.is_from("rmcp"),
            None if names.has_inward_glob() => !package.any(|it| it.names.defined.contains(name)),
            None => !names.defined.contains(name),
        }
    }

    /// Whether an import is renamed with its uses. Otherwise it gets its old name as an alias.
    fn goes_by_new_name(&self, import: &Import, new: &str) -> bool {
        import.local == import.name() && !import.is_public && self.is_free(new)
    }

    pub fn imports(&self) {
        let source = self.source;
        let all = &source.names.imports;
        let mut taken: Vec<_> = all.iter().map(|it| (it.scope, it.local.clone())).collect();
        let (mut gone, mut added) = (Vec::new(), Vec::new());
        for import in all.iter().filter(|it| it.is_from("rmcp")) {
            let has_alias = import.local != import.name();
            if let Some(advice) = import.path.iter().find_map(|word| advice(word)) {
                source.note(&import.leaf, advice);
            } else if matches!(import.name(), "AnnotateAble" | "tool_box") {
                gone.push(import);
            } else if let Some(path) = new_path(&import.path) {
                let alias = format!(" as {}", import.local);
                added.push((import, [path, if has_alias { &alias } else { "" }].concat()));
                gone.push(import);
            } else if let Some(new) = new_name(&import.path) {
                let key = (import.scope, new.clone());
                if has_alias {
                    source.replace(&import.leaf, new);
                } else if !self.goes_by_new_name(import, &new) {
                    source.replace(&import.leaf, format!("{new} as {}", import.local));
                } else if taken.contains(&key) {
                    gone.push(import);
                } else {
                    source.replace(&import.leaf, new);
                    taken.push(key);
                }
            }
        }
        imports::edit(source, &gone, &added);
    }

    pub fn path(&self, path: &Path, scope: Scope) {
        let source = self.source;
        for (index, segment) in path.segments.iter().enumerate() {
            let word = segment.ident.to_string();
            let may_change = model_name(&word).is_some() || advice(&word).is_some();
            if !(may_change || word == "Error" || word == "Parameters") {
                continue;
            }
            let Some(old) = self.project.in_rmcp(source, path, index + 1) else {
                continue;
            };
            let is_qualified = index > 0 && !is_inward(&path.segments[0].ident.to_string());
            let start = source.range(path).start;
            let so_far = start..source.range(&segment.ident).end;
            if word == "Meta" && is_parameter(source, path, scope) {
                return source.splice(so_far, "rmcp::model::RequestMetaObject");
            } else if let Some(advice) = advice(&word).filter(|_| is_qualified) {
                return source.note(path, advice);
            } else if let Some(new) = new_path(&old).filter(|_| is_qualified) {
                return source.splice(so_far, new);
            } else if let Some(new) = new_name(&old) {
                match self.spelling(&word, &new, is_qualified) {
                    Some(text) if text == new => source.replace(&segment.ident, new),
                    Some(text) => source.splice(so_far, text),
                    None => {}
                }
                return;
            }
        }
    }

    /// How to write the type that was `old`, unless that word still names it.
    fn spelling(&self, old: &str, new: &str, is_qualified: bool) -> Option<String> {
        let names = &self.source.names;
        match names.import(old) {
            _ if is_qualified => Some(new.into()),
            Some(import) if import.is_from("rmcp") => {
                self.goes_by_new_name(import, new).then(|| new.into())
            }
            None if names.has_rmcp_glob() && self.is_free(new) => Some(new.into()),
            _ => Some(format!("rmcp::model::{new}")),
        }
    }

    /// The name in rmcp 3 of the type that `path` may be.
    pub fn type_name(&self, path: &Path) -> Option<String> {
        let old = self
            .project
            .in_rmcp(self.source, path, path.segments.len())?;
        new_name(&old).or_else(|| old.last().cloned())
    }

    /// Fields and methods, which are known by their names alone.
    pub fn member(&self, expr: &Expr) {
        let source = self.source;
        let cut = |inner: &Expr| source.splice(source.range(inner).end..source.range(expr).end, "");
        match expr {
            Expr::MethodCall(call) if call.method == "no_annotation" => cut(&call.receiver),
            Expr::MethodCall(call) if call.method == "with_stateful_mode" => {
                source.replace(&call.method, "with_legacy_session_mode");
            }
            Expr::Field(field) => match &field.member {
                Member::Named(name) if name == "raw" && self.raw_is_rmcps => cut(&field.base),
                Member::Named(name) if name == "stateful_mode" => {
                    let is_own = |it: &Source| it.text.contains("stateful_mode: bool");
                    if !self.project.sources.iter().any(is_own) {
                        source.replace(name, "legacy_session_mode");
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }
}

fn is_parameter(source: &Source, path: &Path, scope: Scope) -> bool {
    let mut inputs = scope.function.into_iter().flat_map(|(sig, _)| &sig.inputs);
    inputs.any(
        |input| matches!(input, FnArg::Typed(it) if source.range(&it.ty) == source.range(path)),
    )
}
