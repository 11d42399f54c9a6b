use toolguide::rmcp::handler::server::wrapper::Parameters;
use toolguide::{State, mcp_tool, mcp_tools};

#[mcp_tool(description = "Text.")]
fn generic<T: Default>(_value: T) {}

#[mcp_tool(description = "Text.")]
fn anonymous(_value: impl Into<String>) {}

#[mcp_tool(description = "Text.")]
fn pattern((_a, _b): (u8, u8), _state: State<u8>) {}

#[mcp_tool(description = "Text.")]
unsafe fn risky() {}

#[mcp_tool(description = "Text.")]
fn as_in_rmcp(_arguments: Parameters<u8>) {}

struct Db;

impl Db {
    #[mcp_tool(description = "Text.")]
    fn forgotten(&self) {}
}

#[mcp_tools]
impl Db {
    #[mcp_tool(description = "Text.")]
    fn exclusive(&mut self) {}
}

struct Cache<T>(T);

#[mcp_tools]
impl<T> Cache<T> {
    #[mcp_tool(description = "Text.")]
    fn size(&self) {}
}

#[mcp_tools(U = u8)]
impl<T> Cache<T> {}

macro_rules! method {
    () => {
        #[mcp_tool(description = "Text.")]
        fn made(&self) {}
    };
}

#[mcp_tools]
impl Db {
    method!();
}

#[mcp_tool(description = "Text.")]
fn conditional(#[cfg_attr(unix, arg(max = 9))] _count: u8) {}

fn main() {}
