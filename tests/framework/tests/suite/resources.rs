//! `#[mcp_resource]`: lists, URIs and their variables.

use serde_json::{Value, json};
use toolguide::rmcp::model::*;
use toolguide::rmcp::service::RequestContext;
use toolguide::rmcp::{RoleServer, ServerHandler, ServiceExt};
use toolguide::testing::Client;
use toolguide::{Json, Server, State, mcp_resource};

use crate::{assert_says, client, refusal};

type Columns = State<Vec<&'static str>>;

/// A table's columns.
#[mcp_resource(uri = "db://{database}/{table}", tags = ["sound"])]
async fn columns(
    database: String,
    /// Without its schema.
    table: &str,
    known: Columns,
) -> Result<Option<Json<Value>>, std::io::Error> {
    Ok((table != "legacy" && table != "absent").then(|| Json(json!([database, table, *known]))))
}

/// Any file.
#[mcp_resource(uri = "file:///{+path}", tags = ["sound"])]
fn file(path: String) -> String {
    path
}

/// A page.
#[mcp_resource(uri = concat!("file:///pages/", "{number}.{draft}"), mime_type = "text/markdown", tags = ["sound"])]
fn page(#[arg(min = 1)] number: u8, draft: bool) -> String {
    format!("Page {number}, {draft}")
}

/// A note, whose path is relative.
#[mcp_resource(uri = "note://{+path}", tags = ["sound"])]
fn note(path: String) -> String {
    path
}

/// A file of a host, whose path is absolute.
#[mcp_resource(uri = "sftp://host{+path}", tags = ["sound"])]
fn remote(path: String) -> String {
    path
}

/// The logo.
#[mcp_resource(uri = "file:///logo", mime_type = "image/png", tags = ["sound"])]
fn logo() -> Vec<u8> {
    vec![0xFF, 0]
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Key {
    #[serde(rename = "id")]
    _id: u8,
}

/// Has other fields than variables.
#[mcp_resource(uri = "keys://{key}")]
fn flattened(#[arg(flatten)] _key: Key) -> &'static str {
    ""
}

/// Differs from `file` only in a name.
#[mcp_resource(uri = "file:///{+other}")]
fn twin(other: String) -> String {
    other
}

fn server() -> Server {
    here!().with_tags(["sound"]).state(vec!["id"])
}

async fn read(client: &Client, uri: &str) -> Result<Value, ErrorData> {
    Ok(json!(client.read(uri).await?[0]))
}

#[tokio::test]
async fn a_uri_without_variables_is_a_resource_and_any_other_a_template() {
    let client = client(server());
    assert_eq!(
        json!(client.resources().await.unwrap()),
        json!([{ "uri": "file:///logo", "name": "logo", "description": "The logo.", "mimeType": "image/png" }])
    );
    let templates = client.resource_templates().await.unwrap();
    assert_eq!(templates.len(), 5);
    assert_eq!(
        json!(templates[0]),
        json!({
            "uriTemplate": "db://{database}/{table}",
            "name": "columns",
            "description": "A table's columns.\ntable: Without its schema.",
        })
    );
    assert_eq!(client.prompts().await.unwrap(), []);
    let page = Reference::for_resource("file:///pages/{number}.{draft}");
    assert_eq!(client.complete(page, "draft", "t").await.unwrap(), ["true"]);
}

#[tokio::test]
async fn the_most_particular_template_serves_a_uri() {
    let client = client(server());
    for (uri, mime_type, key, value) in [
        ("file:///logo", "image/png", "blob", "/wA="),
        ("file:///logo/a", "text/plain", "text", "logo/a"),
        ("note://a%2Fb", "text/plain", "text", "a/b"),
        ("sftp://host/a", "text/plain", "text", "/a"),
        (
            "file:///pages/7.true",
            "text/markdown",
            "text",
            "Page 7, true",
        ),
        (
            "db://a%2Fb/t%2541",
            "application/json",
            "text",
            r#"["a/b","t%41",["id"]]"#,
        ),
    ] {
        let expected = json!({ "uri": uri, "mimeType": mime_type, key: value });
        assert_eq!(read(&client, uri).await.unwrap(), expected);
    }
    for uri in ["db://a/absent", "db://a/b/c", "db://a/", "other://a"] {
        let error = read(&client, uri).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::RESOURCE_NOT_FOUND);
        assert_eq!(error.data, Some(json!({ "uri": uri })));
    }
}

#[tokio::test]
async fn a_wrong_variable_is_refused() {
    let client = client(server());
    for (uri, says) in [
        ("file:///pages/0.true", "number"),
        ("file:///a/../b", "`..`"),
        ("file:///a/%2E%2e%2Fb", "`..`"),
        ("file:///a%5C..%5Cb", "`..`"),
        ("db://../b", "`..`"),
        ("file:////notes", "starts with a slash"),
        ("db://a/%2Fnotes", "starts with a slash"),
        ("db://%2Fa/notes", "starts with a slash"),
        ("note://%2Fa", "starts with a slash"),
        ("note://%5Ca", "starts with a slash"),
        ("note:///a", "starts with a slash"),
        ("sftp://host%2Fa", "starts with a slash"),
        ("file:///%FF", "UTF-8"),
        (&format!("file:///{}", "a".repeat(9_000)), "limit is 8192"),
    ] {
        let error = read(&client, uri).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::INVALID_PARAMS, "{uri}");
        assert_says(&error.message, &[says]);
    }
}

#[tokio::test]
async fn any_value_that_a_client_expands_arrives_as_it_was() {
    let (client, mut rng) = (client(server()), fastrand::Rng::with_seed(1));
    let parts = [
        "a", "é", "%", "%41", "/", "?", "#", " ", "+", ".a", "\n", "{",
    ];
    for _ in 0..300 {
        let [database, table] = [(); 2].map(|()| {
            "a".to_owned()
                + &String::from_iter((0..rng.usize(..5)).map(|_| rng.choice(parts).unwrap()))
        });
        let expanded = |value: &str| {
            String::from_iter(value.bytes().map(|byte| match byte {
                b'a' | b'.' | b'0'..=b'9' => char::from(byte).to_string(),
                _ => format!("%{byte:02X}"),
            }))
        };
        let uri = format!("db://{}/{}", expanded(&database), expanded(&table));
        let got = read(&client, &uri).await.unwrap();
        assert_eq!(got["text"], json!([database, table, ["id"]]).to_string());
    }
}

#[tokio::test]
async fn a_hidden_resource_is_as_if_it_did_not_exist() {
    let all = client(server());
    let hiding = client(server().visible_if(|it, _| !["logo", "page"].contains(&it.name())));
    assert_eq!(hiding.resources().await.unwrap(), []);
    for path in ["logo", "pages/7.true"] {
        let uri = format!("file:///{path}");
        assert_ne!(read(&all, &uri).await.unwrap()["text"], path);
        assert_eq!(read(&hiding, &uri).await.unwrap()["text"], path);
    }

    let none = || server().visible_if(|_, _| false);
    let error = read(&client(none()), "file:///logo").await.unwrap_err();
    assert_eq!(error.code, ErrorCode::RESOURCE_NOT_FOUND);
    let wrapping = client(none().wrap(Archive));
    assert_eq!(
        read(&wrapping, "file:///logo").await.unwrap()["text"],
        "theirs"
    );
    let listed = wrapping.resources().await.unwrap();
    assert!(
        listed
            .iter()
            .any(|it| it.uri == "file:///logo" && it.name == "theirs")
    );
}

#[test]
fn what_the_compiler_cannot_see_stops_the_start() {
    assert_says(
        &refusal(here!()),
        &[
            "resource `flattened`: the URI has no variable for the parameter `id`",
            "no parameter takes the URI's variable `key`",
            "resource `twin` match the same URIs",
        ],
    );
}

/// Lists two pages of resources, and reads any URI.
struct Archive;

impl ServerHandler for Archive {
    async fn list_resources(
        &self,
        params: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let is_first = params.and_then(|params| params.cursor).is_none();
        let uri = if is_first { "db://a/legacy" } else { "old://b" };
        let items = [uri, "file:///logo"].map(|uri| Resource::new(uri, "theirs"));
        let mut page = ListResourcesResult::with_all_items(items.into());
        page.next_cursor = is_first.then(|| "second".into());
        Ok(page)
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(vec![ResourceContents::text("theirs", params.uri)]).into())
    }
}

#[tokio::test]
async fn a_real_client_sees_ours_merged_with_a_wrapped_handlers() {
    let (near, far) = tokio::io::duplex(4_096);
    let handler = server().wrap(Archive).into_handler().unwrap();
    let (client, _server) = tokio::join!(().serve(near), handler.serve(far));
    let client = client.unwrap();

    let capabilities = client.peer_info().unwrap().capabilities.clone();
    assert!(capabilities.resources.is_some() && capabilities.completions.is_some());
    assert!(capabilities.prompts.is_none());
    let listed = client.list_all_resources().await.unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| (&*it.uri, &*it.name))),
        [
            ("file:///logo", "logo"),
            ("db://a/legacy", "theirs"),
            ("old://b", "theirs")
        ]
    );
    for (uri, text) in [
        ("old://b", "theirs"),
        ("db://a/legacy", "theirs"),
        ("file:///a", "a"),
    ] {
        let result = client
            .read_resource(ReadResourceRequestParams::new(uri))
            .await
            .unwrap();
        assert_eq!(json!(result.contents)[0]["text"], text);
    }
}
