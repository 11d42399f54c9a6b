//! The layout of a guide, and its size before it is laid out.

use std::fmt;

use crate::text::chars;

const GAP: &str = "\n\n";
const PARAMS: &str = "Parameters:";
const RESULT: &str = "Result:";
const NOTE_START: &str = "\n- `";
const NOTE_MIDDLE: &str = "`: ";

/// The parts of a tool's guide. `Display` gives the text that is served.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// What follows the marker in the tool's description.
    pub text: String,
    /// Notes on parameters, each under its name or path.
    pub params: Vec<(String, String)>,
    /// Notes on the fields of the result, each under its path.
    pub result: Vec<(String, String)>,
}

impl fmt::Display for Guide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        let mut started = !self.text.is_empty();
        for (heading, notes) in [(PARAMS, &self.params), (RESULT, &self.result)] {
            if !notes.is_empty() {
                write!(f, "{}{heading}", if started { GAP } else { "" })?;
                started = true;
            }
            for (name, note) in notes {
                write!(f, "{NOTE_START}{name}{NOTE_MIDDLE}{note}")?;
            }
        }
        Ok(())
    }
}

/// The characters that one note adds to its section.
pub(crate) const fn note_chars(name: &str, note: &str) -> usize {
    NOTE_START.len() + chars(name) + NOTE_MIDDLE.len() + chars(note)
}

/// The characters of a guide with `text` characters of its own and `notes` on parameters.
pub(crate) const fn guide_chars(text: usize, notes: usize) -> usize {
    match (text, notes) {
        (_, 0) => text,
        (0, _) => PARAMS.len() + notes,
        _ => text + GAP.len() + PARAMS.len() + notes,
    }
}
