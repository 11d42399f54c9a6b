use toolguide::mcp_tool;

const TITLE: &str = "A <<GUIDE>> title";

#[mcp_tool(description = "Text.", title = "A <<GUIDE>> title")]
fn literal() {}

#[mcp_tool(description = "Text.", title = TITLE)]
fn constant() {}

toolguide::topic! {
    const TOPIC = {
        name: "topic",
        summary: "A <<GUIDE>> summary.",
        guide: concat!("A <<guide>> ", "guide."),
    };
}

fn main() {}
