//! The rules on what the official TypeScript and Python clients reject.
//!
//! Each restates one of their validators. `tests/interop/lists.mjs` compares it with the original.

mod compile;
mod headers;
mod members;
mod patterns;

use super::Rule;
use super::finding::{Findings, quoted};
use crate::subschemas::Place;
use crate::{Manifest, Tool};
use patterns::Patterns;

type Clients = &'static [&'static str];

const TYPESCRIPT_1: &str = "TypeScript SDK 1.x";
const TYPESCRIPT_2: &str = "TypeScript SDK 2.x";
const PYTHON: &str = "Python SDK";
const TYPESCRIPT: Clients = &[TYPESCRIPT_1, TYPESCRIPT_2];
const ALL: Clients = &[TYPESCRIPT_1, TYPESCRIPT_2, PYTHON];

pub(super) fn check(manifest: &Manifest, findings: &mut Findings) {
    members::check_result(
        &manifest.flaws,
        &mut Sink {
            tool: None,
            findings,
        },
    );
    let mut patterns = Patterns::default();
    for tool in manifest.every_tool() {
        let sink = &mut Sink {
            tool: Some(tool),
            findings,
        };
        members::check_tool(tool, sink);
        if let Some(root) = tool.input_schema() {
            headers::check(root, sink);
            patterns.check_input(root, sink);
        }
        if let Some(root) = tool.output_schema() {
            compile::check(root, sink);
            patterns.check_output(root, sink);
        }
    }
}

/// Takes the findings about one tool, or about the result around the tools.
struct Sink<'a> {
    tool: Option<&'a Tool>,
    findings: &'a mut Findings,
}

impl Sink<'_> {
    fn add(&mut self, rule: Rule, clients: Clients, place: &Place, message: String) {
        let place = place.path();
        self.findings.add(rule, self.tool, &place, message).clients = clients;
    }
}
