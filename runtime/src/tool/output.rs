//! The types that a tool can return.

use std::any::Any;
use std::borrow::Cow;
use std::error::Error;
use std::fmt::Display;
use std::marker::PhantomData;

use rmcp::ErrorData;
use rmcp::model::{
    AudioContent, CallToolResponse, CallToolResult, ContentBlock, CreateTaskResult,
    EmbeddedResource, ImageContent, InputRequiredResult, Resource, TextContent,
};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;

use crate::tool::causes::Chain;
use crate::tool::made::Made;
use crate::tool::parameter::SchemaFn;

/// How a call ends: with a result, which may be `isError`, or with a protocol error.
pub type Outcome = Result<CallToolResponse, ErrorData>;

/// A structured result.
///
/// The value is sent as `structuredContent` and as text, and is checked against
/// the tool's `outputSchema` first. A value that is not an object goes under
/// `result`. `None` stays `null`.
///
/// ```
/// use toolguide::{Json, mcp_tool};
///
/// #[derive(serde::Serialize, schemars::JsonSchema)]
/// struct Disk {
///     /// Null when the disk reports no temperature.
///     celsius: Option<f64>,
/// }
///
/// /// Reads the system disk.
/// #[mcp_tool(read_only)]
/// fn disk() -> Json<Disk> {
///     Json(Disk { celsius: None })
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<T>(pub T);

pub enum Output {
    Ready(Outcome),
    /// The text of a [`Json`] value, which has yet to meet its schema.
    Structured(serde_json::Result<String>),
    /// What a prompt or a resource has returned.
    Offered(Made),
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "a model cannot read this",
    note = "return text, a number, `bool`, `()`, rmcp's content, or `toolguide::Json<T>` \
            (not rmcp's `Json`)",
    note = "that `T` needs `#[derive(serde::Serialize, schemars::JsonSchema)]`, with schemars 1 \
            and not 0.8",
    note = "a `Result` of any of those works too, if its error implements `Display`"
)]
pub trait ToolOutput: 'static {
    const SCHEMA: Option<SchemaFn> = None;

    fn into_output(self) -> Output;
}

/// The panic hook has printed the message to stderr. It may hold secrets, so the model gets none of it.
pub const PANICKED: &str =
    "The tool failed with an internal error. The server's log has the details.";

/// A failure that the model is to read.
pub fn failure(text: String) -> Outcome {
    Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into())
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema + 'static> ToolOutput for Json<T> {
    const SCHEMA: Option<SchemaFn> = Some(SchemaGenerator::subschema_for::<T>);

    fn into_output(self) -> Output {
        Output::Structured(serde_json::to_string(&self.0))
    }
}

#[diagnostic::do_not_recommend]
impl<T: ToolOutput, E: Display + 'static> ToolOutput for Result<T, E> {
    const SCHEMA: Option<SchemaFn> = T::SCHEMA;

    fn into_output(self) -> Output {
        match self {
            Ok(value) => value.into_output(),
            Err(error) => Output::Ready(failed(&error, &error)),
        }
    }
}

/// What turns a return value into an output, if that is not its own `into_output`.
pub type Convert<R> = Option<fn(R) -> Output>;

/// An error need only be `Display`, so generic code cannot ask for its source. The macro names
/// the type, and `Returns::<R>::CONVERT` is the inherent constant wherever its bounds hold.
pub struct Returns<R>(PhantomData<R>);

impl<T: ToolOutput, E: Error + 'static> Returns<Result<T, E>> {
    /// Tells the causes of the error too.
    pub const CONVERT: Convert<Result<T, E>> = Some(|result| match result {
        Ok(value) => value.into_output(),
        Err(error) => Output::Ready(failed(&error, &Chain(&error))),
    });
}

/// The constant for every other return type.
pub trait WithoutCauses<R> {
    /// Leaves it to `into_output`.
    const CONVERT: Convert<R> = None;
    /// The same, for a prompt.
    const PROMPT: Convert<R> = None;
    /// The same, for a resource.
    const RESOURCE: Convert<R> = None;
}

impl<R> WithoutCauses<R> for Returns<R> {}

pub fn failed(error: &dyn Any, text: &dyn Display) -> Outcome {
    match error.downcast_ref::<ErrorData>() {
        Some(protocol) => Err(protocol.clone()),
        None => failure(match Chain::of_boxed(error) {
            Some(chain) => chain.to_string(),
            None => format!("{text:#}"),
        }),
    }
}

macro_rules! outputs {
    ($($($type:ty),+ => $convert:expr;)+) => {$($(
        #[diagnostic::do_not_recommend]
        impl ToolOutput for $type {
            fn into_output(self) -> Output {
                let convert: fn(Self) -> Output = $convert;
                convert(self)
            }
        }
    )+)+};
}

outputs! {
    CallToolResponse => |response| Output::Ready(Ok(response));
    CallToolResult, InputRequiredResult, CreateTaskResult =>
        |result| CallToolResponse::from(result).into_output();
    Vec<ContentBlock> => |blocks| CallToolResult::success(blocks).into_output();
    () => |()| Vec::new().into_output();
    ContentBlock => |block| vec![block].into_output();
    TextContent => |text| ContentBlock::Text(text).into_output();
    ImageContent => |image| ContentBlock::Image(image).into_output();
    AudioContent => |audio| ContentBlock::Audio(audio).into_output();
    EmbeddedResource => |resource| ContentBlock::Resource(resource).into_output();
    Resource => |link| ContentBlock::resource_link(link).into_output();
    String, &'static str, Cow<'static, str>, Box<str> => |text| ContentBlock::text(text).into_output();
    bool, char, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize =>
        |value| value.to_string().into_output();
}
