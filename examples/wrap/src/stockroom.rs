//! A server in rmcp's own macros. Its only change is the markers in its descriptions.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{Json, ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Stockroom(Mutex<BTreeMap<String, u32>>);

#[derive(Deserialize, JsonSchema)]
struct Movement {
    /// The item's code. <<GUIDE>> Codes that differ in letter case are different items.
    item: String,
    /// Units that came in, or a negative number for units that went out.
    units: i32,
}

#[derive(Deserialize, JsonSchema)]
struct Threshold {
    /// Lists items with fewer units than this. The default is 10.
    below: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Levels {
    units: BTreeMap<String, u32>,
}

#[tool_router]
impl Stockroom {
    #[tool(
        description = "Records units in or out, and returns the new level. Calling twice \
                          counts twice. <<GUIDE>> A new code starts at zero. Taking more than is \
                          in stock is refused whole. Undo a mistake with the opposite movement."
    )]
    fn move_stock(&self, Parameters(movement): Parameters<Movement>) -> Result<String, String> {
        let Movement { item, units } = movement;
        let mut levels = self.levels();
        let old = levels.get(&item).copied().unwrap_or(0);
        let new = old.checked_add_signed(units);
        let new =
            new.ok_or_else(|| format!("{item} has {old} units, and cannot move by {units}."))?;
        levels.insert(item, new);
        Ok(new.to_string())
    }

    /// Lists the items that are running out. One that was never stocked is not listed.
    ///
    /// <<GUIDE>>
    ///
    /// An item that has sold out stays, with zero units. Levels are lost on restart.
    #[tool(annotations(read_only_hint = true))]
    fn running_low(&self, Parameters(threshold): Parameters<Threshold>) -> Json<Levels> {
        let mut units = self.levels().clone();
        units.retain(|_, units| *units < threshold.below.unwrap_or(10));
        Json(Levels { units })
    }

    /// Counts the distinct codes.
    #[tool(annotations(read_only_hint = true))]
    fn count_items(&self) -> String {
        self.levels().len().to_string()
    }

    fn levels(&self) -> MutexGuard<'_, BTreeMap<String, u32>> {
        self.0.lock().expect("no tool panics under this lock")
    }
}

#[tool_handler(instructions = "Keeps the stock levels of one room.")]
impl ServerHandler for Stockroom {}
