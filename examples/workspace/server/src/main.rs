//! Serves the tools of another crate. `build.rs` pins their budget.

fn main() -> toolguide::Result<()> {
    toolguide::server!()
        .state(notes_tools::Notebook::default())
        .run()
}
