//! Clients drop a tool whose `x-mcp-header` is wrong, so a server with one does not start.

use schemars::JsonSchema;
use serde::Deserialize;
use toolguide::mcp_tool;

use crate::{assert_says, refusal};

macro_rules! headers {
    ($($name:ident($type:ty) = $header:literal;)*) => {$(
        #[derive(Deserialize, JsonSchema)]
        #[schemars(extend("x-mcp-header" = $header))]
        struct $name(#[expect(dead_code)] $type);
    )*};
}

headers! {
    Region(String) = "Region";
    Ratio(f64) = "Ratio";
    Spaced(String) = "bad name";
}

#[mcp_tool(description = "Has a float.")]
fn float(_ratio: Ratio) {}

#[mcp_tool(description = "Has a space.")]
fn spaced(_name: Spaced) {}

#[mcp_tool(description = "Has one twice.")]
fn twice(_from: Region, _to: Region) {}

#[mcp_tool(description = "Has one in a list.")]
fn listed(_regions: Vec<Region>) {}

#[mcp_tool(description = "Has an alias.")]
fn aliased(#[arg(alias = "zone")] _region: Region) {}

#[test]
fn each_mistake_is_named_at_start() {
    let says = [
        r#"`_ratio`: `x-mcp-header` "Ratio" needs a string, an integer or a boolean"#,
        r#"`_name`: `x-mcp-header` "bad name" is no header name"#,
        r#"`_to`: `x-mcp-header` "Region" is used twice"#,
        "`_regions`: `x-mcp-header` \"Region\" must be on a parameter or on a field",
        "`_region`: an alias would skip the check",
    ];
    assert_says(&refusal(here!()), &says);
}
