#[mcp_tool(description = "$head <<GUIDE>> $guide")]
async fn $name(
    /// $doc_target
    $target: String,
    /// $doc_filter
    $filter: Option<String>,
    /// $doc_limit
    #[arg(default = 20)]
    limit: u32,
    /// $doc_flag
    $flag: Option<bool>,
    /// $doc_detail
    detail: Detail,
) -> String {
    $body
}

