//! What a report is about, for someone who opens it later.

use std::time::SystemTime;

use serde::Serialize;

use crate::Manifest;
use crate::escape::{markdown_code, shorten};

/// A server chooses its own name, and could fill a page with it.
const LONGEST_NAME: usize = 200;

/// Where the tools of a report came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The file, URL or program. A manifest does not know it, so whoever read one sets it.
    pub source: Option<String>,
    /// The server's name and version, if it gave them.
    pub server: Option<String>,
}

impl Origin {
    pub(crate) fn of(manifest: &Manifest) -> Self {
        let server = manifest.server.as_ref().map(ToString::to_string);
        Self {
            source: None,
            server: server.map(|name| shorten(&name, LONGEST_NAME).into_owned()),
        }
    }

    /// An item of a list, unless nothing is known.
    pub(crate) fn to_markdown(&self, label: &str) -> Option<String> {
        let known = [&self.server, &self.source].into_iter().flatten();
        let known: Vec<_> = known.map(|name| markdown_code(name)).collect();
        (!known.is_empty()).then(|| format!("- {label}: {}\n", known.join(" from ")))
    }
}

/// The date of a report that is written now.
pub(crate) fn date() -> String {
    httpdate::fmt_http_date(SystemTime::now())
}
