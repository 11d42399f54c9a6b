//! A model reads why a tool failed, and not only the outermost message.

use std::error::Error;
use std::io;

use serde_json::json;
use toolguide::mcp_tool;

use crate::client;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("could not save")]
    Save(#[source] Box<Failure>),
    #[error("could not write: {0}")]
    Write(#[source] io::Error),
}

fn failure() -> Failure {
    Failure::Save(Failure::Write(io::Error::other("disk full")).into())
}

type Aliased<T> = Result<T, Failure>;

macro_rules! failing {
    ($($name:ident: $type:ty = $error:expr;)*) => {$(
        #[mcp_tool(description = "Fails.")]
        async fn $name() -> $type {
            Err($error)
        }
    )*};
}

failing! {
    plain: Result<(), Failure> = failure();
    aliased: Aliased<String> = failure();
    boxed: Result<(), Box<Failure>> = failure().into();
    erased: Result<(), Box<dyn Error>> = failure().into();
    sendable: Result<(), Box<dyn Error + Send>> = Box::new(failure());
    shared: Result<(), Box<dyn Error + Send + Sync>> = failure().into();
    in_io: io::Result<()> = io::Error::other(failure());
}

/// Fails on the blocking pool.
#[mcp_tool]
fn blocking() -> Result<(), Failure> {
    Err(failure())
}

#[tokio::test]
async fn each_cause_is_told_once() {
    let client = client(here!());
    let tools = client.tools().await.unwrap();
    assert_eq!(tools.len(), 8);
    for tool in tools {
        let reply = client.call(&tool.name, json!({})).await.unwrap();
        assert!(reply.is_error());
        let expected = "could not save: could not write: disk full";
        assert_eq!(reply.text(), expected, "{}", tool.name);
    }
}
