//! Stage three: the arguments become the tool's values, or the words of a refusal.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rmcp::model::JsonObject;
use toolguide_rules::POINTER;

use super::Dispatcher;
use super::record::{Ending, Record};
use crate::catalog::{Entry, Runner};
use crate::check::Problems;
use crate::tool::descriptor::Argument;
use crate::tool::output::PANICKED;

pub struct Checked {
    /// The arguments as the tool gets them, if hooks, a question or a wrapped handler will read them.
    pub arguments: Option<JsonObject>,
    /// One for each parameter, with gaps for those that the server supplies. Or why it cannot run.
    pub values: Result<Vec<Option<Argument>>, (Ending, String)>,
}

impl Dispatcher {
    pub(super) fn check(
        &self,
        entry: &Entry,
        arguments: Option<JsonObject>,
        record: &Record,
    ) -> Checked {
        let Runner::Declared { signature, .. } = &entry.runner else {
            return Checked {
                arguments,
                values: Ok(Vec::new()),
            };
        };
        let is_read = !self.settings.hooks.is_empty() || entry.question().is_some();
        let mut seen = is_read.then(JsonObject::new);
        // An author's `Deserialize` runs here.
        let checked = catch_unwind(AssertUnwindSafe(|| {
            signature.check(
                arguments.unwrap_or_default(),
                &self.settings.ignored,
                &self.catalog.definitions,
                seen.as_mut(),
            )
        }));
        Checked {
            arguments: seen,
            values: match checked {
                Ok(Ok(values)) => Ok(values),
                Ok(Err(problems)) => {
                    record.blame(signature.at_fault(&problems));
                    Err((Ending::Refused, refusal(entry, &problems)))
                }
                Err(_) => Err((Ending::Failed, PANICKED.into())),
            },
        }
    }
}

fn refusal(entry: &Entry, problems: &Problems) -> String {
    let name = entry.info.name();
    let mut text =
        format!("`{name}` did not run. Fix these arguments and call it again:{problems}");
    if entry.guide.is_some() {
        text.extend(["\n", POINTER.trim_start()]);
    }
    text
}
