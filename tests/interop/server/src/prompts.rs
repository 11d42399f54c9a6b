//! The prompts that the suite asks for.

use rmcp::model::{
    ContentBlock, GetPromptResponse, GetPromptResult, InputRequiredResult, PromptMessage, Role,
};
use toolguide::{Context, mcp_prompt};

use crate::content::test_image_content;
use crate::rounds::elicitation;
use crate::wire;

/// Is one sentence.
#[mcp_prompt]
fn test_simple_prompt() -> &'static str {
    "This is a simple prompt for testing."
}

/// Repeats its arguments.
#[mcp_prompt]
fn test_prompt_with_arguments(arg1: &str, arg2: &str) -> String {
    format!("arg1='{arg1}', arg2='{arg2}'")
}

/// Embeds a resource.
#[mcp_prompt]
fn test_prompt_with_embedded_resource(
    #[arg(rename = "resourceUri")] uri: &str,
) -> Vec<ContentBlock> {
    vec![
        ContentBlock::embedded_text(uri, "Embedded text."),
        ContentBlock::text("Read the resource above."),
    ]
}

/// Holds an image.
#[mcp_prompt]
fn test_prompt_with_image() -> Vec<ContentBlock> {
    vec![test_image_content(), ContentBlock::text("Describe it.")]
}

/// Asks the user first.
#[mcp_prompt]
fn test_input_required_result_prompt(context: Context) -> GetPromptResponse {
    let answers = context.input_responses();
    let Some(answer) = answers.and_then(|answers| answers.get("user_context")) else {
        let requests = wire!({ "user_context": elicitation("context") });
        return InputRequiredResult::new(Some(requests), None).into();
    };
    let text = answer["content"]["context"].to_string();
    GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into()
}
