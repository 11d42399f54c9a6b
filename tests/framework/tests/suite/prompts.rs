//! `#[mcp_prompt]`, and what prompts and resources share with tools.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolguide::rmcp::ErrorData;
use toolguide::rmcp::model::{ErrorCode, PromptMessage, Reference, Role};
use toolguide::testing::Client;
use toolguide::{Context, Identity, Kind, Server, State, mcp_prompt, mcp_tool, mcp_tools};

use crate::wrap::Old;
use crate::{assert_says, client, names, refusal};

/// How to say it. <<GUIDE>> Only tools have guides.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Tone {
    Blunt,
    Brief,
    Kind,
}

/// Reviews a slow query.
#[mcp_prompt(title = "Review")]
fn review(
    /// The SQL text.
    query: &str,
    #[arg(default = 3, max = 5)] hints: u8,
    tone: Option<Tone>,
    tables: Option<Vec<String>>,
    avoid: Option<Vec<Tone>>,
) -> String {
    let lists = tables.unwrap_or_default().len() + avoid.unwrap_or_default().len();
    format!("{query} {hints} {tone:?} {lists}")
}

/// Has a prompt's name.
#[mcp_tool(name = "review")]
fn review_tool() {}

struct Team(&'static str);

#[mcp_tools]
impl Team {
    /// Holds a conversation.
    #[mcp_prompt(tags = ["social"], scopes = ["chat"])]
    async fn chat(&self, same: State<Team>, _context: Context) -> Vec<PromptMessage> {
        vec![
            PromptMessage::new_text(Role::User, self.0),
            PromptMessage::new_text(Role::Assistant, same.0),
        ]
    }
}

#[derive(Debug)]
struct Unsaved(std::io::Error);

impl std::fmt::Display for Unsaved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("not saved")
    }
}

impl std::error::Error for Unsaved {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0)
    }
}

/// Goes wrong.
#[mcp_prompt]
async fn faulty(how: &str) -> Result<String, Unsaved> {
    match how {
        "panic" => panic!("a secret"),
        "stall" => std::future::pending().await,
        _ => Err(Unsaved(std::io::Error::other("the disk is full"))),
    }
}

fn server() -> Server {
    here!().state(Team("Hello."))
}

async fn listed(client: &Client) -> Vec<String> {
    let prompts = client.prompts().await.unwrap();
    prompts.into_iter().map(|prompt| prompt.name).collect()
}

async fn text(client: &Client, name: &str, arguments: Value) -> Result<String, ErrorData> {
    let messages = client.prompt(name, arguments).await?;
    Ok(messages[0].content.as_text().unwrap().text.clone())
}

#[tokio::test]
async fn a_prompt_is_listed_with_its_arguments_and_is_no_tool() {
    let client = client(server());
    assert_eq!(listed(&client).await, ["chat", "faulty", "review"]);
    assert_eq!(names(&client).await, ["review"]);
    assert_eq!(
        json!(client.prompts().await.unwrap()[2]),
        json!({
            "name": "review",
            "title": "Review",
            "description": "Reviews a slow query.",
            "arguments": [
                { "name": "query", "description": "The SQL text.", "required": true },
                { "name": "hints", "description": "Default: 3.", "required": false },
                { "name": "tone", "description": "How to say it. One of: blunt, brief, kind.", "required": false },
                { "name": "tables", "description": r#"A JSON list, such as ["a","b"]."#, "required": false },
                { "name": "avoid", "description": r#"A JSON list with any of ["blunt","brief","kind"]."#, "required": false },
            ],
        })
    );
    let messages = client.prompt("chat", json!({})).await.unwrap();
    assert_eq!(
        messages[1],
        PromptMessage::new_text(Role::Assistant, "Hello.")
    );
}

#[tokio::test]
async fn arguments_come_as_text_and_are_checked() {
    let client = client(server());
    let review = |arguments| text(&client, "review", arguments);
    let sent = json!({ "query": "1", "hints": "5", "tone": "kind", "tables": r#"["a","b"]"# });
    assert_eq!(review(sent).await.unwrap(), "1 5 Some(Kind) 2");
    for blank in ["", " ", "\t\n"] {
        let sent = json!({ "query": "", "hints": blank, "tone": blank, "tables": blank });
        assert_eq!(review(sent).await.unwrap(), " 3 None 0");
    }

    let error = review(json!({ "hints": "6", "extra": "" }))
        .await
        .unwrap_err();
    assert_eq!(error.code, ErrorCode::INVALID_PARAMS);
    assert_says(&error.message, &["query", "hints", "extra"]);
    assert!(!error.message.contains("guide"), "{error}");

    let error = text(&client, "reveiw", json!({})).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::INVALID_PARAMS);
    assert_says(&error.message, &["Unknown prompt", "`review`"]);
}

#[tokio::test]
async fn an_error_a_panic_and_a_timeout_are_protocol_errors() {
    let client = client(server().timeout(Duration::from_millis(20)));
    for (how, says) in [
        ("fail", "not saved: the disk is full"),
        ("panic", "internal error"),
        ("stall", "timed out"),
    ] {
        let error = text(&client, "faulty", json!({ "how": how }))
            .await
            .unwrap_err();
        assert_eq!(error.code, ErrorCode::INTERNAL_ERROR);
        assert!(
            error.message.contains(says) && !error.message.contains("secret"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn an_enum_completes() {
    let client = client(server());
    let complete =
        |name, argument, typed| client.complete(Reference::for_prompt(name), argument, typed);
    assert_eq!(
        complete("review", "tone", "B").await.unwrap(),
        ["blunt", "brief"]
    );
    assert!(complete("review", "query", "").await.unwrap().is_empty());
    let unknown = complete("absent", "tone", "").await.unwrap_err();
    assert_eq!(unknown.code, ErrorCode::INVALID_PARAMS);
}

#[tokio::test]
async fn editions_and_visibility_apply_and_hooks_do_not() {
    assert_eq!(
        listed(&client(server().with_tags(["social"]))).await,
        ["chat"]
    );
    let edition = here!()
        .without_tags(["social"])
        .without_tools(["review"])
        .read_only();
    assert_eq!(listed(&client(edition)).await, ["faulty", "review"]);

    let hiding = server().visible_if(|it, _| it.kind() == Kind::Tool || it.name() != "review");
    let client = client(hiding.around(|_| async { panic!("hooks are for tools") }));
    assert_eq!(listed(&client).await, ["chat", "faulty"]);
    for name in ["review", "reveiw"] {
        let error = text(&client, name, json!({ "query": "" }))
            .await
            .unwrap_err();
        assert_eq!(error.message, format!("Unknown prompt `{name}`."));
    }
    let complete = |name| client.complete(Reference::for_prompt(name), "tone", "");
    assert_eq!(
        complete("review").await.unwrap_err(),
        complete("absent").await.unwrap_err()
    );
    assert_eq!(text(&client, "chat", json!({})).await.unwrap(), "Hello.");
}

#[tokio::test]
async fn scopes_state_and_the_rate_limit_apply() {
    assert_says(
        &refusal(here!()),
        &["prompts.rs:", "prompt `chat` needs a", "Team"],
    );
    let unguarded = server()
        .auth_handled_elsewhere()
        .http_service()
        .err()
        .unwrap();
    assert_says(&unguarded.to_string(), &["the prompt `chat` has `scopes`"]);

    let client = client(server().rate_limit(1, Duration::from_secs(600)));
    let guest = client.clone().with_extension(Identity::new("guest"));
    let error = text(&guest, "chat", json!({})).await.unwrap_err();
    assert_eq!(error.data.unwrap()["scope"], "chat");

    let member = client.with_extension(Identity::new("member").with_scopes(["chat"]));
    text(&member, "chat", json!({})).await.unwrap();
    let error = text(&member, "chat", json!({})).await.unwrap_err();
    assert_says(&error.message, &["rate limit"]);
}

#[tokio::test]
async fn a_wrapped_handlers_prompts_follow_ours_and_other_lists_are_empty() {
    let client = client(server().wrap(Old::default()));
    assert_eq!(listed(&client).await, ["chat", "faulty", "review", "greet"]);
    assert_eq!(client.resources().await.unwrap(), []);
    assert_eq!(client.resource_templates().await.unwrap(), []);
}
