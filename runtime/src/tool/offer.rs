//! What `#[mcp_prompt]` and `#[mcp_resource]` expand to, and the types that they can return.
//!
//! An *offer* is a prompt or a resource. It is checked and run as a read-only tool is.

use std::borrow::Cow;
use std::error::Error;
use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    ContentBlock, GetPromptResponse, GetPromptResult, InputRequiredResult, PromptMessage,
    ReadResourceResponse, ReadResourceResult, ResourceContents, Role,
};
use serde::Serialize;
use toolguide_rules::{Mistake, UriTemplate, same};

use super::causes::Chain;
use super::descriptor::{Param, Returned, Tool};
use super::made::Made;
use super::output::{Convert, Json, Output, Returns, ToolOutput, failed, failure};
use super::parameter::Source;

pub struct Offer {
    pub tool: Tool,
    /// A prompt has none.
    pub uri: Option<&'static str>,
    pub mime_type: Option<&'static str>,
}

inventory::collect!(Offer);

/// `uri` is well formed, and its variables are the parameters that a caller sends.
pub const fn check_uri(uri: &'static str, params: &[Param]) -> Result<(), Mistake<'static>> {
    let mut template = match UriTemplate::parse(uri) {
        Ok(template) => template,
        Err(mistake) => return Err(mistake),
    };
    let mut rest = params;
    while let [param, tail @ ..] = rest {
        if is_sent(param) && !param.flatten && !template.has(param.name) {
            return Err(Mistake::NoVariable(param.name));
        }
        rest = tail;
    }
    while let Some(piece) = template.next_piece() {
        if let Some(name) = piece.variable()
            && !may_take(params, name)
        {
            return Err(Mistake::NoParameter(name));
        }
    }
    Ok(())
}

const fn is_sent(param: &Param) -> bool {
    matches!(param.source, Source::Argument(_))
}

/// Only the catalog knows the names that a flattened parameter brings.
const fn may_take(mut params: &[Param], name: &str) -> bool {
    while let [param, rest @ ..] = params {
        if is_sent(param) && (param.flatten || same(param.name, name)) {
            return true;
        }
        params = rest;
    }
    false
}

#[diagnostic::on_unimplemented(
    message = "a prompt cannot return `{Self}`",
    label = "this is not a message",
    note = "return text, rmcp's `ContentBlock` or `PromptMessage`, a `Vec` of either, or `GetPromptResult`",
    note = "a `Result` of any of those works too, if its error implements `Display`"
)]
pub trait PromptOutput {
    fn convert(self) -> Output;
}

#[diagnostic::on_unimplemented(
    message = "a resource cannot return `{Self}`",
    label = "a client cannot read this",
    note = "return text, bytes, `toolguide::Json<T>` where `T: Serialize`, rmcp's `ResourceContents`, \
            a `Vec` of those contents, or `ReadResourceResult`",
    note = "an `Option` of any of those works too, and a `Result` if its error implements `Display`"
)]
pub trait ResourceOutput {
    fn convert(self) -> Output;
}

macro_rules! outputs {
    ($trait:ident, $by:ident, $with_causes:ident: $($($type:ty),+ => $convert:expr;)+) => {
        pub const fn $by<R: $trait>(with_causes: Convert<R>) -> Returned<R> {
            Returned::new(with_causes, R::convert, None)
        }

        impl<T: $trait, E: Error + 'static> Returns<Result<T, E>> {
            pub const $with_causes: Convert<Result<T, E>> = Some(|result| {
                result.map_or_else(|error| Output::Ready(failed(&error, &Chain(&error))), T::convert)
            });
        }

        #[diagnostic::do_not_recommend]
        impl<T: $trait, E: Display + 'static> $trait for Result<T, E> {
            fn convert(self) -> Output {
                self.map_or_else(|error| Output::Ready(failed(&error, &error)), T::convert)
            }
        }

        $($(
            #[diagnostic::do_not_recommend]
            impl $trait for $type {
                fn convert(self) -> Output {
                    let convert: fn(Self) -> Output = $convert;
                    convert(self)
                }
            }
        )+)+
    };
}

outputs! {
    PromptOutput, by_prompt, PROMPT:
    GetPromptResult => |result| Output::Offered(Made::Prompt(result));
    Vec<PromptMessage> => |messages| GetPromptResult::new(messages).convert();
    PromptMessage => |message| vec![message].convert();
    Vec<ContentBlock> => |blocks| Vec::from_iter(blocks.into_iter().map(from_user)).convert();
    ContentBlock => |block| from_user(block).convert();
    String, &'static str, Cow<'static, str>, Box<str> => |text| ContentBlock::text(text).convert();
    InputRequiredResult => ToolOutput::into_output;
    GetPromptResponse => |response| match response {
        GetPromptResponse::Complete(result) => result.convert(),
        GetPromptResponse::InputRequired(asked) => asked.into_output(),
        _ => unknown_response(),
    };
}

outputs! {
    ResourceOutput, by_resource, RESOURCE:
    ReadResourceResult => |result| Output::Offered(Made::Resource(result));
    Vec<ResourceContents> => |contents| ReadResourceResult::new(contents).convert();
    ResourceContents => |contents| vec![contents].convert();
    String, &'static str, Cow<'static, str>, Box<str> =>
        |text| typed(ResourceContents::text(text, ""), "text/plain");
    Vec<u8>, &'static [u8], Cow<'static, [u8]>, Box<[u8]> => blob;
    InputRequiredResult => ToolOutput::into_output;
    ReadResourceResponse => |response| match response {
        ReadResourceResponse::Complete(result) => result.convert(),
        ReadResourceResponse::InputRequired(asked) => asked.into_output(),
        _ => unknown_response(),
    };
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> ResourceOutput for Json<T> {
    fn convert(self) -> Output {
        match serde_json::to_string(&self.0) {
            Ok(text) => typed(ResourceContents::text(text, ""), "application/json"),
            Err(error) => Output::Ready(failure(format!("The resource is not JSON: {error}"))),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: ResourceOutput> ResourceOutput for Option<T> {
    fn convert(self) -> Output {
        self.map_or(Output::Offered(Made::NotFound), T::convert)
    }
}

fn from_user(block: ContentBlock) -> PromptMessage {
    PromptMessage::new(Role::User, block)
}

fn blob(bytes: impl AsRef<[u8]>) -> Output {
    let contents = ResourceContents::blob(BASE64_STANDARD.encode(bytes), "");
    typed(contents, "application/octet-stream")
}

fn typed(contents: ResourceContents, mime_type: &str) -> Output {
    Output::Offered(Made::Contents(contents.with_mime_type(mime_type)))
}

fn unknown_response() -> Output {
    Output::Ready(failure(
        "This kind of response is newer than toolguide.".into(),
    ))
}
