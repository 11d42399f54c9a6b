//! A migration as a diff, and as a list of what is left.

use std::path::Path;

use similar::TextDiff;

use super::{Migration, Note};
use crate::escape;
use crate::render::{HEADING, counted};

/// How many tools that stay for one reason are listed each with it.
const FEW: usize = 2;

impl Migration {
    /// The changes as a unified diff, which `git apply` takes in the migrated folder.
    pub fn diff(&self) -> String {
        let mut text = String::new();
        for change in &self.changes {
            let name = self.name(&change.path);
            let diff = TextDiff::from_lines(&change.old, &change.new);
            let mut diff = diff.unified_diff();
            text += &diff
                .header(&format!("a/{name}"), &format!("b/{name}"))
                .to_string();
        }
        text
    }

    /// What is converted and what is not. Lines are those of the files as they are on disk.
    pub fn summary(&self, is_written: bool) -> String {
        let place = |note: &Note| {
            let line = if is_written {
                note.new_line
            } else {
                note.old_line
            };
            format!("{}:{line}", self.name(&note.path))
        };
        let (staying, by_hand): (Vec<_>, Vec<_>) =
            self.notes.iter().partition(|it| it.tool.is_some());
        let mut text = String::new();
        for (heading, notes) in [("Stays with rmcp", &staying), ("To do by hand", &by_hand)] {
            if !notes.is_empty() {
                let lines = escape::terminal_lines(&list(notes, place));
                text += &format!("{HEADING}{heading}{HEADING:#}\n{}\n\n", lines.trim_end());
            }
        }
        if let Some(dependency) = &self.added {
            let from = dependency.to_string();
            text += &format!("toolguide comes from {}\n", escape::terminal(&from));
        }
        let tools = counted(self.converted + staying.len(), "tool");
        let (converted, files) = (self.converted, counted(self.changes.len(), "file"));
        text + &match (self.changes.is_empty(), is_written) {
            (true, _) => "Nothing to change.".into(),
            (false, true) => format!(
                "Converted {converted} of {tools}, and changed {files}. \
                 Next: `cargo fmt`, `cargo test` and `toolguide diff`."
            ),
            (false, false) => format!(
                "Would convert {converted} of {tools}, and change {files}. Pass `--write` to do it."
            ),
        }
    }

    fn name(&self, path: &Path) -> String {
        let path = pathdiff::diff_paths(path, &self.root).unwrap_or_else(|| path.into());
        path.display()
            .to_string()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// One line a note. A text that many share is said once, above their places.
fn list(mut notes: &[&Note], place: impl Fn(&Note) -> String) -> String {
    let subject = |note: &Note| match &note.tool {
        Some(tool) => format!("{}: `{tool}`", place(note)),
        None => place(note),
    };
    let mut text = String::new();
    let mut said = Vec::new();
    while let [note, rest @ ..] = notes {
        let alike: Vec<_> = notes.iter().filter(|it| it.text == note.text).collect();
        if said.contains(&&note.text) {
        } else if alike.len() > FEW {
            said.push(&note.text);
            text += &format!("  {}:\n", note.text);
            text.extend(alike.iter().map(|it| format!("    {}\n", subject(it))));
        } else {
            text += &format!("  {}: {}\n", subject(note), note.text);
        }
        notes = rest;
    }
    text
}
