#[derive(serde::Deserialize, schemars::JsonSchema)]
struct $Name {
    /// $doc_target
    $target: String,
    /// $doc_filter
    $filter: Option<String>,
    /// $doc_limit
    #[serde(default = "super::default_limit")]
    limit: u32,
    /// $doc_flag
    $flag: Option<bool>,
    /// $doc_detail
    detail: super::Detail,
}

