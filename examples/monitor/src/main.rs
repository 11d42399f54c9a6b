//! Serves the monitor on stdio: `monitor [--lite] [--full-descriptions] [--on-demand]`.

fn main() -> toolguide::Result<()> {
    match monitor::from_flags(std::env::args().skip(1)) {
        Ok(server) => server.run(),
        Err(mistake) => {
            eprintln!("monitor: {mistake}");
            std::process::exit(2)
        }
    }
}
