use toolguide::mcp_tool;
use toolguide::rmcp::model::{ListToolsResult, PaginatedRequestParams, Tool};
use toolguide::rmcp::service::RequestContext;
use toolguide::rmcp::{ErrorData, RoleServer, ServerHandler};
use toolguide::serde_json;

/// Returns the text.
#[mcp_tool(read_only)]
async fn echo(text: String) -> String {
    text
}

/// Like a proxy, it has no `get_tool`.
struct Listed(Vec<Tool>);

impl ServerHandler for Listed {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.clone()))
    }
}

/// Wraps the tools of a manifest. Their text is `static`, as rmcp's macros make it, or `owned`.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, manifest, text] = &Vec::from_iter(std::env::args())[..] else {
        return Err("name a manifest, and `static` or `owned`".into());
    };
    let file = std::io::BufReader::new(std::fs::File::open(manifest)?);
    let mut tools = serde_json::from_reader::<_, ListToolsResult>(file)?.tools;
    for tool in tools.iter_mut().filter(|_| text == "static") {
        for text in tool.description.iter_mut().chain([&mut tool.name]) {
            *text = (&*std::mem::take(text).into_owned().leak()).into();
        }
    }
    Ok(toolguide::server!().wrap(Listed(tools)).on_demand().run()?)
}
