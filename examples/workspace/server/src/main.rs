//! Serves the tools of another crate. `build.rs` pins their budget.

fn main() -> toolguide::Result<()> {
    toolguide::server!()
        .answer_limit(32 * 1024)
        .state(notes_tools::Notebook::default())
        .run()
}
