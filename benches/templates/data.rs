//! What the fixed tools take, do and return, in every framework.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub struct Order {
    customer: String,
    lines: Vec<Line>,
}

#[derive(Deserialize, JsonSchema)]
struct Line {
    sku: String,
    quantity: u32,
    gift: bool,
}

impl Order {
    pub fn summary(&self) -> String {
        let gifts = self.lines.iter().filter(|line| line.gift && !line.sku.is_empty());
        let gifts: u32 = gifts.map(|line| line.quantity).sum();
        format!("{}: {gifts} gifts", self.customer)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    rows: Vec<Row>,
}

/// 128 bytes of JSON, with its comma.
#[derive(Serialize, JsonSchema)]
struct Row {
    number: u32,
    title: String,
    seconds: f64,
    owner: Option<String>,
}

pub fn report(count: u32) -> Report {
    let row = |index| Row {
        number: 1_000_000 + index,
        title: format!("The nightly export of the orders table finished without warnings {index:05}"),
        seconds: 1.25,
        owner: None,
    };
    Report { rows: (0..count).map(row).collect() }
}
