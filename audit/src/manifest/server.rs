//! What a server calls itself.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// What a server calls itself. It displays as its name, then its version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ServerInfo {
    /// Its name.
    pub name: String,
    /// Its version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl ServerInfo {
    /// Reads it from a result of either era, or from a saved list.
    pub(crate) fn find(result: &Value) -> Option<Self> {
        let info = result.get("serverInfo");
        let info = info.unwrap_or(&result["_meta"]["io.modelcontextprotocol/serverInfo"]);
        Some(Self {
            name: info["name"].as_str()?.to_owned(),
            version: info["version"].as_str().map(str::to_owned),
        })
    }
}

impl fmt::Display for ServerInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.version
            .iter()
            .try_for_each(|version| write!(f, " {version}"))
    }
}
