//! Struct literals of rmcp's types, most of which only rmcp 3 itself may write.

use proc_macro2::TokenTree;
use syn::{Expr, ExprStruct, FieldValue, Member, Pat};

use super::renames::Renames;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Scope, expr_path, last, tail, tokens, variable, wrapped};

/// The fields that a closed type's `new` takes, which are none if it has only a default.
fn constructor(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "ServerConfig" | "InitializeResult" => &["capabilities"],
        "Implementation" => &["name", "version"],
        "Resource" => &["uri", "name"],
        "ResourceTemplate" => &["uri_template", "name"],
        "ReadResourceResult" => &["contents"],
        "ReadResourceRequestParams"
        | "ResourceUpdatedNotificationParam"
        | "SubscribeRequestParams"
        | "UnsubscribeRequestParams" => &["uri"],
        "GetPromptResult" => &["messages"],
        "PromptMessage" => &["role", "content"],
        "PromptArgument" | "CallToolRequestParams" | "GetPromptRequestParams" => &["name"],
        "ProgressNotificationParam" => &["progress_token", "progress"],
        "TextContent" => &["text"],
        "ImageContent" => &["data", "mime_type"],
        "Icon" => &["src"],
        "CompleteResult" => &["completion"],
        "Annotations"
        | "CallToolResult"
        | "ClientCapabilities"
        | "ClientConfig"
        | "CompletionContext"
        | "CompletionInfo"
        | "InitializeRequestParams"
        | "PaginatedRequestParams"
        | "Prompt"
        | "PromptsCapability"
        | "ResourcesCapability"
        | "ServerCapabilities"
        | "StreamableHttpServerConfig"
        | "Tool"
        | "ToolAnnotations"
        | "ToolsCapability" => &[],
        _ => return None,
    })
}

pub fn expression(renames: &Renames, expr: &Expr, scope: Scope) {
    let Expr::Struct(literal) = expr else { return };
    let source = renames.source;
    let name = renames.type_name(&literal.path).unwrap_or_default();
    let is_list = ["Tools", "Prompts", "Resources", "ResourceTemplates"]
        .iter()
        .any(|items| name == format!("List{items}Result"));
    let has_meta = matches!(
        last(&literal.path).as_str(),
        "TextResourceContents" | "BlobResourceContents" | "LoggingMessageNotificationParam"
    );
    if let Some(arguments) = constructor(&name) {
        rebuild(source, literal, &name, arguments);
        if scope
            .function
            .and_then(|(_, body)| tail(body))
            .is_some_and(|it| std::ptr::eq(it, expr))
        {
            unwrap_block(source, literal);
        }
    } else if is_list {
        add_last(source, literal, "..Default::default()");
    } else if has_meta && !literal.fields.iter().any(|field| name_of(field) == "meta") {
        add_last(source, literal, "meta: None");
    }
}

pub fn pattern(renames: &Renames, pat: &Pat) {
    if let Pat::Struct(pat) = pat
        && let (None, Some(field)) = (&pat.rest, pat.fields.last())
        && let Some(name) = renames.type_name(&pat.path)
        && constructor(&name).is_some()
    {
        match pat.fields.trailing_punct() {
            true => renames.source.append(&pat.fields, " .."),
            false => renames.source.append(field, ", .."),
        }
    }
}

fn add_last(source: &Source, literal: &ExprStruct, text: &str) {
    if let (None, Some(field)) = (&literal.rest, literal.fields.last()) {
        let comma = if literal.fields.trailing_punct() {
            ""
        } else {
            ","
        };
        let gap = source.gap(source.range(field).start);
        source.append(&literal.fields, format!("{comma}{gap}{text}"));
    }
}

/// A function's value needs no braces of its own.
fn unwrap_block(source: &Source, literal: &ExprStruct) {
    let mut text = source.take(literal);
    if let Some(inside) = text.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
        let spans_lines = |token: &TokenTree| matches!(token, TokenTree::Literal(it) if source.code(it).contains('\n'));
        text = match tokens(literal).iter().any(spans_lines) {
            true => inside.trim().into(),
            false => inside.trim().replace("\n    ", "\n"),
        };
    }
    source.replace(literal, text);
}

fn name_of(field: &FieldValue) -> String {
    match &field.member {
        Member::Named(name) if name == "stateful_mode" => "legacy_session_mode".into(),
        Member::Named(name) => name.to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Turns the literal into a call, and then one assignment for each field that is left.
fn rebuild(source: &Source, literal: &ExprStruct, name: &str, arguments: &[&str]) {
    let path = source.take(&literal.path);
    let is_default = |rest: &&Expr| matches!(rest, Expr::Call(call) if expr_path(&call.func).is_some_and(|it| last(it) == "default"));
    let base = literal.rest.as_deref().filter(|rest| !is_default(rest));
    let find = |name: &&str| literal.fields.iter().find(|field| name_of(field) == *name);
    let given: Option<Vec<_>> = arguments.iter().map(find).collect();
    let given = given.filter(|_| base.is_none()).unwrap_or_default();
    let start = match (base, &given[..]) {
        (Some(base), _) => source.take(base),
        (None, []) => format!("{path}::default()"),
        (None, given) => {
            let given: Vec<_> = given.iter().map(|field| argument(source, field)).collect();
            format!("{path}::new({})", given.join(", "))
        }
    };

    // The transport's options are the only ones that are not `None` by default.
    let starts_empty = base.is_none() && name != "StreamableHttpServerConfig";
    let is_set = |field: &&FieldValue| {
        let is_none = variable(&field.expr).is_some_and(|it| it == "None");
        !(starts_empty && is_none || given.iter().any(|it| it.member == field.member))
    };
    let (set, spent): (Vec<_>, Vec<_>) = literal.fields.iter().partition(is_set);
    let whole = source.range(literal);
    if set.is_empty() && source.comments(literal).is_empty() {
        return source.splice(whole, start);
    }

    let local = local_name(source, literal, name);
    let open = source.range(&literal.brace_token.span.open()).end;
    let first = literal
        .fields
        .first()
        .map_or(open, |it| source.range(it).start);
    let gap = source.gap(first);
    let binding = if set.is_empty() { "let" } else { "let mut" };
    source.splice(
        whole.start..open,
        format!("{{{gap}{binding} {local} = {start};"),
    );
    spent.iter().for_each(|field| source.remove(field));
    for pair in literal.fields.pairs().filter(|pair| is_set(pair.value())) {
        let field = *pair.value();
        let lead = source.range(&field.member).start..source.range(&field.expr).start;
        source.splice(lead, format!("{local}.{} = ", name_of(field)));
        match pair.punct() {
            Some(comma) => source.replace(comma, ";"),
            None => source.append(field, ";"),
        }
    }
    match (&literal.dot2_token, &literal.rest) {
        (Some(dots), Some(rest)) => {
            source.splice(source.range(dots).start..source.range(rest).end, local);
        }
        _ => {
            let close = whole.end - 1;
            match source.starts_line(close) {
                true => source.insert(close, format!("    {local}\n{}", source.indent(close))),
                false => source.insert(close, format!("{local} ")),
            }
        }
    }
}

/// A field's value for a constructor. Those that take text cannot infer what `.into()` gives.
fn argument(source: &Source, field: &FieldValue) -> String {
    let is_text = !matches!(
        &*name_of(field),
        "capabilities"
            | "contents"
            | "messages"
            | "role"
            | "content"
            | "progress_token"
            | "progress"
            | "completion"
    );
    match &field.expr {
        Expr::MethodCall(call) if is_text && call.method == "into" => source.take(&call.receiver),
        expr => source.take(wrapped(expr, "into").filter(|_| is_text).unwrap_or(expr)),
    }
}

/// A name for the new variable that hides none that the fields use.
fn local_name(source: &Source, literal: &ExprStruct, name: &str) -> String {
    let last_word = name.rfind(char::is_uppercase).unwrap_or(0);
    let mut local = name[last_word..].to_lowercase();
    let words = || {
        source
            .code(&literal.fields)
            .split(|c: char| !c.is_alphanumeric() && c != '_')
    };
    while words().any(|word| word == local) {
        local.insert_str(0, "new_");
    }
    local
}
