use toolguide::mcp_tool;

#[mcp_tool(description = "Text.")]
async fn holds_an_rc() -> String {
    let text = std::rc::Rc::new("text");
    std::future::ready(()).await;
    text.to_string()
}

fn main() {}
