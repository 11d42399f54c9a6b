//! Tools that end a call to ask for input, and are called again with it, as 2026-07-28 does.

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult, RequestStateCodec,
};
use serde_json::{Map, Value, json};
use toolguide::{Context, State, mcp_tool};

use crate::requests::{form, prompt};
use crate::wire;

type Codec = State<RequestStateCodec>;
type Round = Result<CallToolResponse, ErrorData>;

/// Asks the user for one text field.
pub fn elicitation(field: &str) -> Value {
    let params = form(
        &format!("What is your {field}?"),
        json!({ field: { "type": "string" } }),
    );
    json!({ "method": "elicitation/create", "params": params })
}

fn sampling(text: &str) -> Value {
    json!({ "method": "sampling/createMessage", "params": prompt(text) })
}

fn roots() -> Value {
    json!({ "method": "roots/list", "params": {} })
}

fn ask(requests: Value, state: Option<String>) -> Round {
    Ok(InputRequiredResult::new(Some(wire!(requests)), state).into())
}

fn done(text: String) -> Round {
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into())
}

/// The value at `pointer` in the client's answer to the request named `key`.
fn answer<'a>(context: &'a Context, key: &str, pointer: &str) -> Option<&'a Value> {
    context.input_responses()?.get(key)?.pointer(pointer)
}

fn state(context: &Context, codec: &Codec) -> Result<Option<Value>, ErrorData> {
    let opened = context
        .request_state()
        .map(|sealed| codec.open_json(sealed));
    opened
        .transpose()
        .map_err(|error| ErrorData::invalid_params(error.to_string(), None))
}

fn seal(codec: &Codec, value: &Value) -> Option<String> {
    Some(codec.seal(value.to_string().as_bytes()))
}

/// Asks for the user's name.
#[mcp_tool(read_only)]
fn test_input_required_result_elicitation(context: Context) -> Round {
    match answer(&context, "user_name", "/content/name").and_then(Value::as_str) {
        Some(name) => done(format!("Hello, {name}!")),
        None => ask(json!({ "user_name": elicitation("name") }), None),
    }
}

/// Reports progress, then asks for the user's name.
#[mcp_tool(read_only)]
async fn test_streaming_elicitation(context: Context) -> Round {
    context.progress(0.0, None, None).await;
    test_input_required_result_elicitation(context)
}

/// Asks the client's model a question.
#[mcp_tool(read_only)]
fn test_input_required_result_sampling(context: Context) -> Round {
    match answer(&context, "capital_question", "/content/text") {
        Some(text) => done(format!("The model said {text}.")),
        None => ask(
            json!({ "capital_question": sampling("What is the capital of France?") }),
            None,
        ),
    }
}

/// Asks for the client's roots.
#[mcp_tool(read_only)]
fn test_input_required_result_list_roots(context: Context) -> Round {
    match answer(&context, "client_roots", "/roots") {
        Some(roots) => done(format!("The roots are {roots}.")),
        None => ask(json!({ "client_roots": roots() }), None),
    }
}

/// Asks for confirmation, and checks the state that comes back.
#[mcp_tool(read_only)]
fn test_input_required_result_request_state(context: Context, codec: Codec) -> Round {
    if state(&context, &codec)?.is_some() && answer(&context, "confirm", "/content/ok").is_some() {
        return done("state-ok".into());
    }
    let params = form("Please confirm", json!({ "ok": { "type": "boolean" } }));
    let confirm = json!({ "method": "elicitation/create", "params": params });
    ask(json!({ "confirm": confirm }), seal(&codec, &json!("asked")))
}

/// Refuses a state that was altered.
#[mcp_tool(read_only)]
fn test_input_required_result_tampered_state(context: Context, codec: Codec) -> Round {
    test_input_required_result_request_state(context, codec)
}

/// Asks for three things at once.
#[mcp_tool(read_only)]
fn test_input_required_result_multiple_inputs(context: Context, codec: Codec) -> Round {
    let keys = ["user_name", "greeting", "client_roots"];
    if state(&context, &codec)?.is_some()
        && keys.iter().all(|key| answer(&context, key, "").is_some())
    {
        return done("All three came.".into());
    }
    let requests = [
        elicitation("name"),
        sampling("Generate a greeting"),
        roots(),
    ];
    ask(
        keys.into_iter().zip(requests).collect(),
        seal(&codec, &json!("asked")),
    )
}

/// Asks for a name and then for a color. Only the state remembers the name.
#[mcp_tool(read_only)]
fn test_input_required_result_multi_round(context: Context, codec: Codec) -> Round {
    let remembered = state(&context, &codec)?.filter(Value::is_string);
    let name = remembered
        .as_ref()
        .or(answer(&context, "step1", "/content/name"));
    match (name, answer(&context, "step2", "/content/color")) {
        (Some(name), Some(color)) => done(format!("{name} likes {color}.")),
        (Some(name), None) => ask(json!({ "step2": elicitation("color") }), seal(&codec, name)),
        (None, _) => ask(
            json!({ "step1": elicitation("name") }),
            seal(&codec, &Value::Null),
        ),
    }
}

/// Asks only for what the client says that it can give.
#[mcp_tool(read_only)]
fn test_input_required_result_capabilities(context: Context) -> Round {
    let can = context.request().client_capabilities().unwrap_or_default();
    let mut requests = Map::new();
    requests.extend(
        can.elicitation
            .map(|_| ("user_name".into(), elicitation("name"))),
    );
    requests.extend(
        can.sampling
            .map(|_| ("greeting".into(), sampling("Say hello."))),
    );
    requests.retain(|key, _| answer(&context, key, "").is_none());
    match requests.is_empty() {
        true => done("Nothing is left to ask.".into()),
        false => ask(requests.into(), None),
    }
}

/// Refuses a client that cannot sample.
#[mcp_tool(read_only)]
fn test_missing_capability(context: Context) -> Round {
    match context
        .request()
        .client_capabilities()
        .and_then(|can| can.sampling)
    {
        Some(_) => done("This client can sample.".into()),
        None => Err(ErrorData::missing_required_client_capability(
            wire!({ "sampling": {} }),
        )),
    }
}
