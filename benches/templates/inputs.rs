//! The arguments of the fixed tools, for the peers, which take one struct a tool.

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Text {
    pub text: String,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct PlaceOrder {
    pub order: crate::data::Order,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Count {
    pub count: u32,
}
