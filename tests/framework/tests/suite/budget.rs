//! The budget as a test measures it. Build scripts are tested on scratch crates.

use std::fs;

use serde_json::Value;
use toolguide::{Json, State, mcp_tool};

use crate::wrap::Old;
use crate::{assert_says, client};

/// Héad. <<GUIDE>> Guide.
#[mcp_tool]
fn measured(
    /// A "quoted"
    /// line.
    _text: String,
    /// Anything.
    _any: Value,
    _bare: bool,
    _state: State<u8>,
) -> Json<u8> {
    Json(0)
}

fn server() -> toolguide::Server {
    here!()
        .instructions("Bé brief.")
        .wrap(Old::default().with("old", "Old. <<GUIDE>> Guide."))
}

#[tokio::test]
async fn pins_measure_what_is_served_and_need_no_state() {
    let tools = client(server().state(0_u8)).tools().await.unwrap();
    let total = serde_json::json!({ "tools": tools })
        .to_string()
        .len()
        .next_multiple_of(1_024);
    let mut expected = format!("total {total}\ninstructions 9\n");
    for tool in tools {
        let name = tool.name;
        expected += &format!(
            "tool {name} {}\n",
            tool.description.unwrap().chars().count()
        );
        let mut input = Value::from((*tool.input_schema).clone());
        for (param, schema) in input["properties"].as_object_mut().unwrap() {
            let description = schema.as_object_mut().unwrap().remove("description");
            let size = description.map_or(0, |text| text.as_str().unwrap().chars().count());
            expected += &format!("param {name}.{param} {size}\n");
        }
        let output = tool
            .output_schema
            .map_or(0, |schema| serde_json::to_string(&schema).unwrap().len());
        expected += &format!("schema {name} {}\n", input.to_string().len() + output);
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("budget.txt");
    fs::write(&path, &expected).unwrap();
    server().assert_budget(&path);

    let grown = server()
        .instructions("Be a little less brief.")
        .pin_budget(&path);
    assert_says(
        &grown.unwrap_err().to_string(),
        &[":2: `instructions` grew from 9 to 23", "update cargo test"],
    );
}

mod line_ends {
    use toolguide::{Json, mcp_tool};

    use crate::wrap::Old;
    use crate::{client, served};

    #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
    struct Row {
        #[schemars(description = "One.\r\nTwo.")]
        id: u8,
    }

    /// Echoes.
    #[mcp_tool]
    fn echo(row: Row) -> Json<Row> {
        Json(row)
    }

    #[tokio::test]
    async fn the_docs_of_types_and_of_wrapped_tools_are_served_with_lf() {
        let client = client(here!().wrap(Old::default().with("old", "One.\r\nTwo.")));
        for (name, times) in [("echo", 2), ("old", 1)] {
            let tool = served(&client, name).await.to_string();
            assert_eq!(tool.matches(r"One.\nTwo.").count(), times, "{tool}");
        }
    }
}
