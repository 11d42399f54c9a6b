//! How often a search finds the right tool, and what its result costs, on catalogs that are given.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::servers::Searcher;
use super::{Target, row};
use crate::options::Options;
use crate::project::folder;
use crate::table::Table;
use crate::tokens;

/// A server is stopped after two minutes, so each gets only this many.
const QUERIES_A_SERVER: usize = 100;

pub fn run(table: &mut Table, options: &Options) {
    if let (Some(queries), Some(path)) = (&options.queries, options.catalogs.first()) {
        for (top, target) in [(1, Target::None), (5, Target::AtLeast(0.62))] {
            row(table, &format!("recall, top {top}"), target, || {
                let (catalog, queries) = (Catalog::read(path)?, read_queries(queries)?);
                (Searcher::BOTH
                    .iter()
                    .map(|&it| catalog.recall(it, &queries, top)))
                .collect()
            });
        }
    }
    for path in &options.catalogs {
        let file = path.file_name().unwrap_or_default().display();
        row(
            table,
            &format!("own name first, {file}"),
            Target::AtLeast(1.0),
            || {
                let catalog = Catalog::read(path)?;
                let names = catalog.tools.iter().map(|tool| tool["name"].clone());
                let queries =
                    Vec::from_iter(names.map(|name| json!({"query": name, "tool": name})));
                (Searcher::BOTH
                    .iter()
                    .map(|&it| catalog.recall(it, &queries, 1)))
                .collect()
            },
        );
        let label = format!("signatures, share of the schemas' tokens, {file}");
        row(table, &label, Target::AtMost(0.65), || {
            Ok(vec![Catalog::read(path)?.signature_share()?])
        });
    }
}

fn read_queries(path: &Path) -> Result<Vec<Value>> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let queries = serde_json::Deserializer::from_str(&text).into_iter();
    Ok(queries.collect::<Result<_, _>>()?)
}

struct Catalog {
    tools: Vec<Value>,
    /// The tools as the result of `tools/list`.
    manifest: PathBuf,
}

impl Catalog {
    fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| path.display().to_string())?;
        let file: Value = serde_json::from_slice(&bytes)?;
        let tools = file.get("tools").unwrap_or(&file).as_array();
        let tools = tools.context("it is not a list of tools")?.clone();
        let manifest = folder("manifests")?.join("catalog.json");
        fs::write(&manifest, json!({"tools": tools}).to_string())?;
        Ok(Self { tools, manifest })
    }

    fn recall(&self, searcher: Searcher, queries: &[Value], top: usize) -> Result<f64> {
        let mut hits = 0;
        for queries in queries.chunks(QUERIES_A_SERVER) {
            let mut client = searcher.start(&self.manifest)?;
            for query in queries {
                let text = query["query"].as_str().context("a line has no `query`")?;
                let found = searcher.found(&mut client, text)?;
                let is_right = |tool: &Value| tool["name"] == query["tool"];
                hits += usize::from(found.iter().take(top).any(is_right));
            }
        }
        Ok(hits as f64 / queries.len() as f64)
    }

    fn signature_share(&self) -> Result<f64> {
        let searcher = Searcher::BOTH[0];
        let mut client = searcher.start(&self.manifest)?;
        let (mut signatures, mut schemas) = (0, 0);
        for tool in &self.tools {
            let name = tool["name"].as_str().context("a tool has no name")?;
            let found = searcher.found(&mut client, name)?;
            // As it is sent: JSON text, with its escapes.
            signatures += tokens::of(&found.first().context("it is not found")?["parameters"]);
            schemas += tokens::of(&tool["inputSchema"]);
        }
        Ok(signatures as f64 / schemas as f64)
    }
}
