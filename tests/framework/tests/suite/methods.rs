//! `#[mcp_tools]` blocks that are generic, conditional or written by a macro.

use serde_json::json;
use toolguide::{mcp_tool, mcp_tools};

use crate::client;

trait Store: Send + Sync {
    type Key;
    fn get(&self, key: Self::Key) -> u8;
}

struct Doubling;

impl Store for Doubling {
    type Key = u8;
    fn get(&self, key: u8) -> u8 {
        key * 2
    }
}

struct Service<S>(S);

#[mcp_tools(S = Doubling)]
impl<S: Store> Service<S> {
    /// Reads a key.
    #[mcp_tool]
    async fn generic(&self, key: <S as Store>::Key) -> u8 {
        self.0.get(key)
    }

    /// Always.
    #[cfg_attr(test, doc = "In tests.", cfg_attr(test, mcp_tool(name = "chosen")))]
    #[cfg_attr(not(test), doc = "Elsewhere.", mcp_tool)]
    fn conditional(&self) {}

    #[cfg_attr(not(test), mcp_tool(description = "Never served."))]
    #[expect(dead_code)]
    fn left_out(&self) {}
}

macro_rules! readers {
    ($($(#[$attr:meta])* $name:ident = $key:expr;)*) => {
        #[mcp_tools]
        impl Service<Doubling> {
            $($(#[$attr])* fn $name(&self) -> u8 { self.0.get($key) })*
        }
    };
}

readers! {
    /// Reads one.
    #[mcp_tool]
    made = 1;
}

#[tokio::test]
async fn generic_conditional_and_macro_made_methods_are_served() {
    let client = client(here!().state(Service(Doubling)));
    let tools = client.tools().await.unwrap();
    let names = Vec::from_iter(tools.iter().map(|tool| &*tool.name));
    assert_eq!(names, ["chosen", "generic", "made"]);
    assert_eq!(tools[0].description.as_deref(), Some("Always.\nIn tests."));
    assert_eq!(
        client
            .call("generic", json!({ "key": 4 }))
            .await
            .unwrap()
            .text(),
        "8"
    );
    assert_eq!(client.call("made", json!({})).await.unwrap().text(), "2");
}
