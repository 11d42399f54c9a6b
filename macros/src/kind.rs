//! The three things that a function can declare, and the keys of each.

use syn::Meta;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tool,
    Prompt,
    Resource,
}

impl Kind {
    /// What this attribute declares, if it is one of ours.
    pub fn of(meta: &Meta) -> Option<Self> {
        match meta.path().segments.last()?.ident.to_string().as_str() {
            "mcp_tool" => Some(Self::Tool),
            "mcp_prompt" => Some(Self::Prompt),
            "mcp_resource" => Some(Self::Resource),
            _ => None,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
        }
    }

    pub fn keys(self) -> &'static str {
        match self {
            Self::Tool => {
                "description, name, title, read_only, destructive, idempotent, open_world, \
                 topics, head_says, tags, scopes, confirm, answer_limit, newest_last, \
                 guide_first, always_load, lenient, meta, icons, input_schema"
            }
            Self::Prompt => "description, name, title, tags, scopes, meta, icons",
            Self::Resource => "uri, mime_type, description, name, title, tags, scopes, meta, icons",
        }
    }
}
