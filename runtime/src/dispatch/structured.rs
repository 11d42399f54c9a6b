//! Holds a `Json` result to its schema, before any hook sees it.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use crate::Outcome;
use crate::catalog::{Catalog, Entry, Runner};
use crate::check::{self, Problems};
use crate::tool::output::{Output, failure};

/// Clients reject a result that breaks its schema, in ways that tell nobody why. This does tell.
pub fn checked(catalog: &Catalog, entry: &Entry, output: Output) -> Outcome {
    let text = match output {
        Output::Ready(outcome) => return outcome,
        Output::Structured(text) => text,
        Output::Offered(_) => unreachable!("the record keeps these"),
    };
    let Runner::Declared {
        output: Some(shape),
        ..
    } = &entry.runner
    else {
        unreachable!("every `Json` has a schema");
    };
    let definitions = &catalog.definitions;
    let mut problems = Problems::default();
    let mut parsed = text.and_then(|text| Ok((text.parse::<Value>()?, text)));
    match &mut parsed {
        Ok((value, text)) => {
            if check::validate(definitions, shape, value, &mut problems) {
                *text = value.to_string();
            }
        }
        Err(error) => problems.add("", error),
    }
    match parsed {
        Ok((mut value, mut text)) if problems.is_empty() => {
            if !definitions.is_object(shape) {
                value = Value::from_iter([("result", value)]);
                text = format!(r#"{{"result":{text}}}"#);
            }
            let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
            result.structured_content = Some(value);
            Ok(result.into())
        }
        _ => failure(format!(
            "`{}` ran, but its result does not fit its output schema. This is a fault in the \
             server (NaN and infinity become null):{problems}",
            entry.info.name(),
        )),
    }
}
