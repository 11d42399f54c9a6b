//! A whole server in one crate. `build.rs` pins its budget.

mod tools;

fn main() -> toolguide::Result<()> {
    toolguide::server!().run()
}
