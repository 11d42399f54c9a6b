//! The tools of a notebook server, in a crate of their own.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use schemars::JsonSchema;
use serde::Serialize;
use toolguide::{Json, Nullable, mcp_tool, mcp_tools};

toolguide::topic! {
    const LIFETIME = {
        name: "lifetime",
        summary: "How long notes are kept.",
        guide: "Notes are kept in memory, so a restart loses them all. An empty search does not \
                prove that a note was never written.",
    };
}

/// The notes, by title.
#[derive(Default)]
pub struct Notebook(Mutex<BTreeMap<String, Note>>);

#[derive(Clone, Default, Serialize, JsonSchema)]
struct Note {
    title: String,
    text: String,
    /// Null when the note is in no folder.
    folder: Option<String>,
}

#[mcp_tools]
impl Notebook {
    /// Writes a note, or edits the one with this title. Notes are lost on restart.
    #[mcp_tool(idempotent, topics = [LIFETIME], head_says = ["lost on restart"])]
    async fn write_note(
        &self,
        /// The note's title. <<GUIDE>> Titles that differ in letter case are different notes.
        #[arg(min = 1, max = 80)]
        title: String,
        /// The new text. Leave it out to keep the old one.
        text: Option<String>,
        /// The new folder, or null for none. Leave it out to keep the old one.
        folder: Nullable<String>,
    ) -> Json<Note> {
        let mut notes = self.notes();
        let note = notes.entry(title.clone()).or_default();
        note.title = title;
        if let Some(text) = text {
            note.text = text;
        }
        folder.apply_to(&mut note.folder);
        Json(note.clone())
    }

    /// Finds the notes whose text contains a phrase, in order of title.
    ///
    /// <<GUIDE>>
    ///
    /// Letter case is ignored. Titles and folders are not searched.
    #[mcp_tool(read_only, topics = [LIFETIME])]
    async fn search_notes(
        &self,
        /// What to look for.
        phrase: &str,
    ) -> Json<Vec<Note>> {
        let phrase = phrase.to_lowercase();
        let notes = self.notes();
        let found = notes
            .values()
            .filter(|note| note.text.to_lowercase().contains(&phrase));
        Json(found.cloned().collect())
    }

    fn notes(&self) -> MutexGuard<'_, BTreeMap<String, Note>> {
        self.0.lock().expect("no tool panics under this lock")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use toolguide::testing::Client;

    #[tokio::test]
    async fn null_clears_a_folder_and_absence_keeps_it() {
        let client = Client::new(toolguide::server!().state(super::Notebook::default())).unwrap();
        let write = async |arguments| client.call("write_note", arguments).await.unwrap().json();
        write(json!({ "title": "a", "folder": "work" })).await;
        assert_eq!(write(json!({ "title": "a" })).await["folder"], "work");
        assert!(write(json!({ "title": "a", "folder": null })).await["folder"].is_null());
    }
}
