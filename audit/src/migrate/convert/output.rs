//! Whether a client gets the same from a tool's return type under toolguide.

use syn::{Item, ReturnType, Type};

use super::Reason;
use super::index::Index;
use crate::migrate::source::Source;
use crate::migrate::syntax::{last, type_parts, words};

/// How far aliases are followed, since they may lead in a circle.
const MOST_ALIASES: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Output {
    pub is_json: bool,
    /// Whether it is a `Result` whose error is rmcp's `ErrorData`.
    pub has_protocol_error: bool,
}

pub fn read(index: &Index, source: &Source, output: &ReturnType) -> Result<Output, Reason> {
    let mut found = Output::default();
    if let ReturnType::Type(_, ty) = output {
        if words(ty).any(|word| word == "impl" || word.ends_with("Future")) {
            return Err(
                "it returns a future or an `impl`; write `async fn` with a named type".into(),
            );
        }
        found.add(index, source, ty, false, MOST_ALIASES)?;
    }
    Ok(found)
}

impl Output {
    fn add(
        &mut self,
        index: &Index,
        source: &Source,
        ty: &Type,
        is_error: bool,
        depth: usize,
    ) -> Result<(), Reason> {
        let Some((path, inner)) = type_parts(ty).filter(|_| depth > 0) else {
            return Ok(());
        };
        let in_rmcp = index.project.rmcp_name(source, path);
        let name = in_rmcp.clone().unwrap_or_else(|| last(path));
        if index.implements(&name, &["IntoContents", "IntoCallToolResult"]) {
            return Err(format!(
                "`{name}` makes its own result; return a `CallToolResult` instead"
            ));
        }
        match (name.as_str(), &inner[..]) {
            ("Json" | "CallToolResult" | "ContentBlock", _) if is_error => {
                return Err(format!(
                    "its error is a `{name}`; return `Ok(CallToolResult::error(…))`"
                ));
            }
            ("Json", [value]) if !is_object(index, source, value) => {
                let value = source.code(value);
                return Err(format!(
                    "a `Json<{value}>` would move under `result`; convert it by hand"
                ));
            }
            ("Json", _) => self.is_json = true,
            ("ErrorData", _) => self.has_protocol_error |= is_error,
            ("Result", [value, error]) => {
                self.add(index, source, value, false, depth)?;
                self.add(index, source, error, true, depth)?;
            }
            _ => {
                for (home, item) in index.types(source, &name) {
                    if let Item::Type(alias) = item {
                        self.add(index, home, &alias.ty, is_error, depth - 1)?;
                        for value in &inner {
                            self.add(index, source, value, false, depth - 1)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn is_object(index: &Index, source: &Source, ty: &Type) -> bool {
    let Some((path, _)) = type_parts(ty) else {
        return false;
    };
    let name = last(path);
    let is_other = name.starts_with(char::is_lowercase)
        || matches!(&*name, "Vec" | "Value" | "String" | "Option");
    !is_other || !index.types(source, &name).is_empty()
}

/// Whether it names `Json`, by itself or through an alias.
pub fn is_json(index: &Index, source: &Source, output: &ReturnType) -> bool {
    words(output).any(|word| word == "Json")
        || read(index, source, output).is_ok_and(|it| it.is_json)
}
