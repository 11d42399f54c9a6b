//! The text of an error, with its causes. Few errors but `anyhow`'s print those under `{:#}`.

use std::any::Any;
use std::error::Error;
use std::fmt::{self, Display};
use std::iter;

/// An error and its causes, as `anyhow` prints them.
pub struct Chain<'a>(pub &'a dyn Error);

impl<'a> Chain<'a> {
    /// A boxed `dyn Error` is no `Error` itself, but has a type that can be recognized.
    pub fn of_boxed(error: &'a dyn Any) -> Option<Self> {
        let shared = error.downcast_ref::<Box<dyn Error + Send + Sync>>();
        let sent = error.downcast_ref::<Box<dyn Error + Send>>();
        let local = error.downcast_ref::<Box<dyn Error>>();
        (shared.map(|error| Self(&**error)))
            .or(sent.map(|error| Self(&**error)))
            .or(local.map(|error| Self(&**error)))
    }
}

impl Display for Chain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = format!("{:#}", self.0);
        // A wrong `source` can lead in a circle.
        for cause in iter::successors(self.0.source(), |cause| (*cause).source()).take(64) {
            let cause = cause.to_string();
            // Many errors print their cause and return it too.
            if !text.contains(&cause) {
                text.extend([": ", &cause]);
            }
        }
        f.write_str(&text)
    }
}
