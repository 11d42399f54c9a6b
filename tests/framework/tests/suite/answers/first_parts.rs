//! What is served in place of each kind of answer.

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::task_manager::{TaskManager, TaskOptions};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use toolguide::mcp_tool;

use super::{LIMIT, Mirror, call, limited, notice, page, say, tasks, tools};
use crate::{assert_says, client, names, refusal, served};

fn text(text: impl ToString) -> Value {
    json!({ "type": "text", "text": text.to_string() })
}

fn lines(count: usize) -> String {
    (0..count)
        .map(|number| format!("line {number}\n"))
        .collect()
}

#[tokio::test]
async fn a_list_is_cut_by_whole_items_and_its_small_members_stay() {
    let first = call(&client(limited()), "list_tasks", json!({})).await;
    assert!((LIMIT * 8 / 10..=LIMIT).contains(&first.text().len()));
    assert_eq!(first.json().to_string(), first.text());

    let (part, whole) = (first.json(), json!(tasks(500)));
    let shown = part["tasks"].as_array().unwrap();
    assert_eq!(shown[..], whole["tasks"].as_array().unwrap()[..shown.len()]);
    assert_eq!(
        (&part["count"], &part["cursor"]),
        (&json!(500), &whole["cursor"])
    );
    let cut = json!([{ "path": "/tasks", "shown": shown.len(), "of": 500 }]);
    assert_eq!(notice(&first.text())["cut"], cut);
}

#[tokio::test]
async fn an_answer_that_fits_is_untouched_and_one_that_would_is_made_compact() {
    let client = client(limited());
    for fitting in ["é".repeat(LIMIT / 2), "{ \"a\": 1.50 }\n".into()] {
        assert_eq!(say(&client, &fitting).await.text(), fitting);
    }
    notice(&say(&client, "é".repeat(LIMIT / 2) + "!").await.text());
    let indented = format!("{{\n{}\"a b\": [1.50, \" \"]}}", " ".repeat(LIMIT));
    assert_eq!(say(&client, indented).await.text(), r#"{"a b":[1.50," "]}"#);
}

#[tokio::test]
async fn structured_content_is_cut_from_one_byte_over_the_limit() {
    let client = client(limited().wrap(Mirror(None)));
    let with = |padding| json!({ "a": [-10, 0.25, null, false, "\u{1}\"é", {}, []], "b": "x".repeat(padding) });
    let room = LIMIT - with(0).to_string().len();
    for (padding, is_whole) in [(room, true), (room + 1, false)] {
        let result = json!({ "content": [], "structuredContent": with(padding) });
        assert_eq!(
            call(&client, "mirror", result).await.json() == with(padding),
            is_whole
        );
    }
}

#[tokio::test]
async fn numbers_keep_their_digits() {
    let (client, numbers) = (
        client(limited()),
        "123456789012345678901234567890,1.10,1E+999",
    );
    let first = say(&client, format!("[{}]", vec![numbers; 200].join(",")))
        .await
        .text();
    assert_says(&first, &[&format!(r#""result":[{numbers},"#)]);
}

#[tokio::test]
async fn text_is_cut_at_a_line_end_and_newest_last_keeps_its_end() {
    let (client, log) = (client(limited()), lines(2_000));
    let first = say(&client, &log).await.text();
    let (_, start) = first.split_once('\n').unwrap();
    assert!(log.starts_with(start) && start.ends_with('\n') && start.len() > LIMIT * 8 / 10);
    let cut = json!([{ "path": "", "shown": start.len(), "of": log.len() }]);
    assert_eq!(notice(&first)["cut"], cut);

    let last = call(&client, "append", json!({ "text": log })).await.text();
    let (_, end) = last.split_once('\n').unwrap();
    assert!(log.ends_with(end) && end.starts_with("line "));
    let list = json!({ "text": json!(Vec::from_iter(0..5_000)).to_string() });
    assert!(
        call(&client, "append", list)
            .await
            .text()
            .ends_with(",4999]}")
    );
}

#[tokio::test]
async fn many_cuts_are_named_by_the_path_that_encloses_them() {
    let files = Value::from_iter((0..20).map(|at| (format!("file {at}"), lines(200))));
    let first = say(&client(limited()), json!({ "files": files })).await;
    assert_eq!(notice(&first.text())["cut"][0]["path"], "/files");
}

#[tokio::test]
async fn media_and_short_texts_pass_beside_a_long_one() {
    let client = client(limited().wrap(Mirror(None)));
    let image = json!({ "type": "image", "mimeType": "image/png", "data": "A".repeat(3 * LIMIT) });
    let content = json!([image, text("Found 500."), text(json!(tasks(500)))]);
    let reply = call(&client, "mirror", json!({ "content": content })).await;
    let served = json!(reply.0.content);
    assert_eq!((&served[0], &served[2]), (&content[0], &content[1]));
    assert!(reply.text().len() <= LIMIT + 1);
    assert_eq!(
        page(&client, &reply, json!({ "count": 0 })).await["of"],
        500
    );
}

#[tokio::test]
async fn many_blocks_become_one_list_or_one_text() {
    let client = client(limited().wrap(Mirror(None)));
    let link = |at| json!({ "type": "resource_link", "uri": format!("a:{at}"), "name": "A" });
    let last = async |content: Value, from: i64| {
        let first = call(&client, "mirror", json!({ "content": content })).await;
        assert!(first.0.content.len() == 1 && first.text().len() <= LIMIT);
        page(&client, &first, json!({ "from": from })).await
    };
    let records = (0..900).map(|id| text(json!({ "id": id }))).collect();
    assert_eq!(last(records, -1).await["items"], json!([{ "id": 899 }]));
    assert_eq!(
        last((0..900).map(link).collect(), -1).await["items"],
        json!([link(899)])
    );
    assert_eq!(
        last((0..2_000).map(text).collect(), -9).await["text"],
        "1998\n1999"
    );
}

#[tokio::test]
async fn a_text_resource_is_cut_and_keeps_its_address() {
    let client = client(limited().wrap(Mirror(None)));
    let resource =
        json!({ "type": "resource", "resource": { "uri": "a:b", "text": lines(2_000) } });
    let reply = call(&client, "mirror", json!({ "content": [resource] })).await;
    let served = json!(reply.0.content)[0]["resource"].take();
    assert_eq!(served["uri"], "a:b");
    assert_eq!(
        notice(served["text"].as_str().unwrap())["cut"][0]["of"],
        lines(2_000).len()
    );
}

#[tokio::test]
async fn text_and_structured_content_that_differ_are_each_kept() {
    let client = client(limited().wrap(Mirror(None)));
    let result = json!({ "content": [text(lines(2_000))], "structuredContent": tasks(500) });
    let first = call(&client, "mirror", result).await;
    assert_eq!(
        page(&client, &first, json!({ "from": -5 })).await["text"],
        "1999\n"
    );
    let query = json!({ "answer": first.json()["_partial"]["answer"], "count": 0 });
    assert_eq!(call(&client, "read_answer", query).await.json()["of"], 500);
}

#[tokio::test]
async fn errors_are_cut_and_stay_errors() {
    let client = client(limited().wrap(Mirror(None)));
    let failed = json!({ "content": [text(lines(2_000))], "isError": true });
    let first = call(&client, "mirror", failed).await;
    assert!(first.is_error() && first.text().len() <= LIMIT);
    assert_eq!(
        page(&client, &first, json!({ "from": -5 })).await["text"],
        "1999\n"
    );

    let error = json!({ "code": -32603, "message": lines(2_000), "data": tasks(500) });
    let error = client.call("mirror", error).await.unwrap_err();
    for text in [error.message.to_string(), error.data.unwrap().to_string()] {
        assert!(text.len() <= LIMIT && notice(&text)["answer"].is_string());
    }
}

#[tokio::test]
async fn hooks_see_the_whole_answer_and_what_they_remove_is_not_kept() {
    let client = client(limited().around(async |call| {
        let is_page = call.tool().name() == "read_answer";
        match call.run().await? {
            CallToolResponse::Complete(result) if !is_page => {
                let redacted = result
                    .structured_content
                    .unwrap()
                    .to_string()
                    .replace("Grace", "x");
                Ok(CallToolResult::structured(redacted.parse().unwrap()).into())
            }
            other => Ok(other),
        }
    }));
    let first = call(&client, "list_tasks", json!({})).await;
    let page = page(&client, &first, json!({ "find": "Grace" })).await;
    assert_eq!((&page["of"], &page["matched"]), (&json!(500), &json!(0)));
}

#[tokio::test]
async fn the_result_of_a_task_is_cut() {
    struct Jobs(TaskManager);

    impl ServerHandler for Jobs {
        fn get_info(&self) -> ServerConfig {
            ServerConfig::new(ServerCapabilities::builder().enable_tasks().build())
        }

        async fn call_tool(
            &self,
            _: CallToolRequestParams,
            _: RequestContext<RoleServer>,
        ) -> Result<CallToolResponse, ErrorData> {
            let result = CallToolResult::structured(json!(tasks(500)));
            let task = self
                .0
                .spawn(TaskOptions::new(), |_| Box::pin(async { Ok(result) }));
            Ok(CreateTaskResult::new(task).into())
        }

        async fn get_task(
            &self,
            asked: GetTaskParams,
            _: RequestContext<RoleServer>,
        ) -> Result<GetTaskResult, ErrorData> {
            self.0.get_task(&asked.task_id).map(GetTaskResult::new)
        }
    }

    let (ours, theirs) = tokio::io::duplex(LIMIT);
    let server = limited()
        .wrap(Jobs(TaskManager::new()))
        .into_handler()
        .unwrap();
    let capabilities = ClientCapabilities::builder().enable_tasks().build();
    let config = ClientConfig::new(capabilities, Implementation::default());
    let (_server, client) = tokio::join!(server.serve(ours), config.serve(theirs));
    let client = client.unwrap();
    let started = client
        .call_tool_once(CallToolRequestParams::new("export"))
        .await;
    let CallToolResponse::Task(started) = started.unwrap() else {
        panic!("the call did not become a task");
    };
    let result = loop {
        let reply = client
            .get_task(GetTaskParams::new(&started.task.task_id))
            .await;
        if let TaskPayload::Completed { result } = reply.unwrap().task.payload {
            break result;
        }
    };
    assert_eq!(
        notice(&result["structuredContent"].to_string())["cut"][0]["of"],
        500
    );
}

#[tokio::test]
async fn without_a_limit_nothing_changes() {
    let client = client(tools::unlimited());
    assert_eq!(names(&client).await, ["append", "list_tasks", "say"]);
    assert_eq!(
        call(&client, "list_tasks", json!({})).await.json(),
        json!(tasks(500))
    );
    assert!(
        client
            .call("read_answer", json!({ "answer": "" }))
            .await
            .is_err()
    );
}

#[test]
fn a_limit_that_leaves_no_room_does_not_start() {
    assert_says(
        &refusal(limited().answer_limit(2_047)),
        &["2047 bytes", "at least 2048"],
    );
}

mod own_limits {
    use super::*;

    /// Has a low limit.
    #[mcp_tool(answer_limit = 2048)]
    fn brief() -> String {
        lines(20_000)
    }

    /// Has a high limit.
    #[mcp_tool(answer_limit = 100_000)]
    fn lengthy() -> String {
        lines(20_000)
    }

    #[tokio::test]
    async fn a_tool_has_its_own_limit_with_or_without_the_servers() {
        for (server, page_limit) in [(here!(), 50_000), (here!().answer_limit(LIMIT), LIMIT)] {
            let client = client(server);
            for (tool, limit) in [("brief", 2_048), ("lengthy", 100_000)] {
                let first = call(&client, tool, json!({})).await;
                assert!((limit * 8 / 10..=limit).contains(&first.text().len()));
                let page = page(&client, &first, json!({})).await.to_string();
                let limit = limit.min(page_limit);
                assert!((limit * 8 / 10..=limit).contains(&page.len()));
            }
            let raised = json!({ "anthropic/maxResultSizeChars": 100_000 });
            assert_eq!(served(&client, "lengthy").await["_meta"], raised);
            assert_eq!(served(&client, "brief").await["_meta"], Value::Null);
        }
    }
}

mod taken_name {
    use super::*;

    /// Is the author's.
    #[mcp_tool]
    fn read_answer() {}

    #[tokio::test]
    async fn the_name_is_taken_only_under_a_limit() {
        assert_eq!(names(&client(here!())).await, ["read_answer"]);
        assert_says(
            &refusal(here!().answer_limit(LIMIT)),
            &["`read_answer` (built in)", "rename"],
        );
    }
}
