//! Holds a `Json` result to its schema, before any hook sees it.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use super::Dispatcher;
use super::record::Record;
use super::unparsed::STAND_IN;
use crate::Outcome;
use crate::catalog::{Entry, Runner};
use crate::check::{self, Problems};
use crate::schema::{Definitions, Shape};
use crate::tool::output::failure;

impl Dispatcher {
    /// Clients reject a result that breaks its schema, in ways that tell nobody why. This does tell.
    pub(super) fn structured(
        &self,
        entry: &Entry,
        record: &Record,
        text: serde_json::Result<String>,
    ) -> Outcome {
        let Runner::Declared {
            output: Some(shape),
            ..
        } = &entry.runner
        else {
            unreachable!("every `Json` has a schema");
        };
        let definitions = &self.catalog.definitions;
        let checked = match text {
            Ok(text)
                if self.can_stay_text(entry, record, &text)
                    && check::text_fits(definitions, shape, &text) =>
            {
                Ok((text, None))
            }
            text => parsed(definitions, shape, text).map(|(text, tree)| (text, Some(tree))),
        };
        let (mut text, mut tree) = match checked {
            Ok(checked) => checked,
            Err(problems) => {
                return failure(format!(
                    "`{}` ran, but its result does not fit its output schema. This is a fault in \
                     the server (NaN and infinity become null):{problems}",
                    entry.info.name(),
                ));
            }
        };
        if !definitions.is_object(shape) {
            tree = tree.map(|tree| Value::from_iter([("result", tree)]));
            text.insert_str(0, r#"{"result":"#);
            text.push('}');
        }
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content = tree.or_else(|| Some(STAND_IN.clone()));
        Ok(result.into())
    }

    /// Whether only our own code will see the result before its stand-in is replaced.
    fn can_stay_text(&self, entry: &Entry, record: &Record, text: &str) -> bool {
        let is_on_our_transport = record.slot.is_some();
        let limit = self.catalog.style().limit(Some(entry));
        self.settings.hooks.is_empty()
            && (is_on_our_transport || limit.is_some_and(|limit| text.len() > limit.bytes))
            // A `RawValue` can bring a line end, which would end the message.
            && !text.contains('\n')
            && !text.contains('\r')
    }
}

fn parsed(
    definitions: &Definitions,
    shape: &Shape,
    text: serde_json::Result<String>,
) -> Result<(String, Value), Problems> {
    let mut problems = Problems::default();
    match text.and_then(|text| Ok((text.parse()?, text))) {
        Ok((mut tree, text)) => {
            let is_changed = check::validate(definitions, shape, &mut tree, &mut problems);
            if problems.is_empty() {
                return Ok((if is_changed { tree.to_string() } else { text }, tree));
            }
        }
        Err(error) => problems.add("", error),
    }
    Err(problems)
}
