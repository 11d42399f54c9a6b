//! Stage three: the arguments become the tool's values, or the words of a refusal.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use rmcp::model::JsonObject;

use super::record::{Ending, Record};
use super::{Dispatcher, refusal};
use crate::catalog::{Entry, GUIDE_KEY, Runner};
use crate::tool::descriptor::Argument;
use crate::tool::output::PANICKED;

pub struct Checked {
    /// The arguments as the tool gets them, if hooks, a question or a wrapped handler will read them.
    pub arguments: Option<JsonObject>,
    /// One for each parameter, with gaps for those that the server supplies. Or why it cannot run.
    pub values: Result<Values, (Ending, String)>,
}

/// A tool's values need not be `Sync`. The lock is never taken, and lets a hook borrow its
/// [`Call`](super::Call) across an `await`.
#[derive(Default)]
pub struct Values(Mutex<Vec<Option<Argument>>>);

impl Values {
    pub fn into_inner(self) -> Vec<Option<Argument>> {
        self.0.into_inner().expect("the lock is never taken")
    }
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
                values: Ok(Values::default()),
            };
        };
        let is_read = !self.settings.hooks.is_empty() || entry.question().is_some();
        let mut seen = is_read.then(JsonObject::new);
        let mut arguments = arguments.unwrap_or_default();
        let has_read_guide = entry.guide_key.as_ref().is_none_or(|key| {
            let sent = arguments.shift_remove(GUIDE_KEY);
            sent.is_some_and(|sent| sent == **key)
        });
        // An author's `Deserialize` runs here.
        let checked = catch_unwind(AssertUnwindSafe(|| {
            signature.check(
                arguments,
                &self.settings.ignored,
                &self.catalog.definitions,
                seen.as_mut(),
            )
        }));
        Checked {
            arguments: seen,
            values: match checked {
                Ok(checked) if !has_read_guide => {
                    record.blame([GUIDE_KEY].into_iter());
                    let reason =
                        refusal::of_unread_guide(&self.catalog, entry, checked.err().as_ref());
                    Err((Ending::Refused, reason))
                }
                Ok(Ok(values)) => Ok(Values(values.into())),
                Ok(Err(problems)) => {
                    let at_fault = Vec::from_iter(signature.at_fault(&problems));
                    record.blame(at_fault.iter().copied());
                    let reason = refusal::of_arguments(&self.catalog, entry, &problems, &at_fault);
                    Err((Ending::Refused, reason))
                }
                Err(_) => Err((Ending::Failed, PANICKED.into())),
            },
        }
    }
}
