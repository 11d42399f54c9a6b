#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// Names only.
    Brief,
    /// Names and main fields.
    Normal,
    /// Every field.
    Full,
}

