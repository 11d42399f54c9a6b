//! A whole server in one crate. `build.rs` pins its budget.

mod tools;

fn main() -> toolguide::Result<()> {
    toolguide::server!().answer_limit(32 * 1024).run()
}
