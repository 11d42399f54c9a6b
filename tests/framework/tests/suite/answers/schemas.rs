//! Output schemas under a limit, and `without_output_schemas`.

use serde_json::json;
use toolguide::{Json, mcp_tool};

use super::{LIMIT, Mirror, Tasks, call, limited, tasks, tools};
use crate::{assert_says, client, names, served};

#[tokio::test]
async fn a_first_part_fits_the_served_schema_which_keeps_types_and_required_members() {
    let schema = async |server| served(&client(server), "list_tasks").await["outputSchema"].take();
    let mut part = call(&client(limited()), "list_tasks", json!({}))
        .await
        .json();
    assert!(!jsonschema::is_valid(
        &schema(tools::unlimited()).await,
        &part
    ));
    let relaxed = schema(limited()).await;
    assert!(jsonschema::is_valid(&relaxed, &part));
    part["tasks"][0].as_object_mut().unwrap().shift_remove("id");
    assert!(!jsonschema::is_valid(&relaxed, &part));
}

#[tokio::test]
async fn without_output_schemas_the_guide_has_the_type_and_the_head_no_pointer() {
    let schema = json!({ "type": "object", "properties": { "n": { "type": "integer" } } });
    let client = client(
        limited()
            .wrap(Mirror(Some(schema)))
            .without_output_schemas(),
    );
    for tool in client.tools().await.unwrap() {
        assert_eq!(tool.output_schema, None);
    }
    assert_eq!(
        served(&client, "list_tasks").await["description"],
        "Lists tasks."
    );
    let guide = client.guide("list_tasks").await.unwrap().unwrap();
    assert_says(
        &guide,
        &[
            "Result type: {tasks:",
            "title: string /* What is to be done. */",
        ],
    );
    assert_eq!(
        client.guide("mirror").await.unwrap().unwrap(),
        "Result type: {n?: integer}"
    );
    assert_eq!(client.guide("say").await.unwrap(), None);
    let first = call(&client, "list_tasks", json!({})).await;
    assert!(first.0.structured_content.is_some() && first.text().len() <= LIMIT);
}

/// Lists tasks. <<GUIDE>> Closed ones too.
#[mcp_tool]
fn guided(count: usize) -> Json<Tasks> {
    Json(tasks(count))
}

#[tokio::test]
async fn the_type_joins_a_written_guide_and_the_value_is_still_checked() {
    let parts = [
        "Closed ones too.",
        "What is to be done.",
        "Result type: {tasks:",
    ];
    let split = client(here!().without_output_schemas());
    assert_says(&split.guide("guided").await.unwrap().unwrap(), &parts);
    let too_few = call(&split, "guided", json!({ "count": 1 })).await;
    assert_says(&too_few.text(), &["does not fit its output schema"]);

    let joined = client(here!().without_output_schemas().full_descriptions());
    assert_eq!(names(&joined).await, ["guided", "series"]);
    assert_says(
        served(&joined, "guided").await["description"]
            .as_str()
            .unwrap(),
        &parts,
    );
}

mod checked {
    use std::collections::BTreeMap;

    use super::*;

    type Series = Option<BTreeMap<String, Vec<f64>>>;

    /// Gives a long series.
    #[mcp_tool]
    fn series(ends_in_nan: bool) -> Json<Series> {
        let mut points = vec![0.5; 9_000];
        points.extend(ends_in_nan.then_some(f64::NAN));
        Json(Some([("load".into(), points)].into()))
    }

    #[tokio::test]
    async fn what_is_cut_off_is_checked_too_with_or_without_a_hook() {
        let server = || here!().answer_limit(LIMIT);
        for server in [server(), server().around(async |call| call.run().await)] {
            let client = client(server);
            let first = call(&client, "series", json!({ "ends_in_nan": false })).await;
            assert_eq!(first.json().to_string(), first.text());
            assert_eq!(first.json()["_partial"]["cut"][0]["path"], "/result/load");
            let wrong = call(&client, "series", json!({ "ends_in_nan": true })).await;
            assert_says(&wrong.text(), &["does not fit its output schema", "[9000]"]);
        }
    }
}
