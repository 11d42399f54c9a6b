mod tools;

fn main() -> toolguide::Result<()> {
    toolguide::server!().run()
}
