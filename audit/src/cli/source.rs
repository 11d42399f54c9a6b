//! The arguments that name a source, and those that say how to reach a live one.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use toolguide_audit::live::{self, Client};
use toolguide_audit::{Manifest, Progress, Source};

use super::{output, progress};

/// The one source of a subcommand.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// A manifest file, `-` for standard input, or a server's Streamable HTTP URL
    source: Option<OsString>,
    #[command(flatten)]
    pub live: LiveArgs,
}

impl SourceArgs {
    pub fn source(&self) -> Result<Source> {
        let [source] = self.live.sources([&self.source])?;
        Ok(source)
    }

    /// Reads the source; a live server's guides come too.
    pub fn load(&self) -> Result<Manifest> {
        self.live.load(&self.source()?)
    }

    /// Reads the source, and calls no tool of a live server.
    pub fn load_tools(&self) -> Result<Manifest> {
        self.live.read(&self.source()?, Client::tools)
    }
}

/// How to reach a live server. Flatten it after a subcommand's own positional arguments.
#[derive(clap::Args)]
pub struct LiveArgs {
    /// A stdio server to start, in place of the last source
    #[arg(last = true)]
    pub command: Vec<OsString>,
    /// An HTTP header for a URL, such as 'Authorization: Bearer TOKEN'; may be repeated
    #[arg(short = 'H', long, value_name = "NAME: VALUE", help_heading = HEADING)]
    header: Vec<String>,
    /// How long a server may take to start, to list its tools, to serve its guides, or to answer a call
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds, help_heading = HEADING)]
    timeout: Duration,
    /// Show a started server's standard error as it comes
    #[arg(long, help_heading = HEADING)]
    show_stderr: bool,
}

const HEADING: &str = "Live servers";

impl LiveArgs {
    /// The `N` sources of a subcommand: those in `named`, then the command after `--`.
    pub fn sources<const N: usize>(&self, named: [&Option<OsString>; N]) -> Result<[Source; N]> {
        let mut sources: Vec<_> = named
            .into_iter()
            .flatten()
            .map(|a| Source::from_arg(a))
            .collect();
        if !self.command.is_empty() {
            sources.push(Source::Command(self.command.clone()));
        }
        let from_stdin = sources
            .iter()
            .filter(|&source| *source == Source::Stdin)
            .count();
        ensure!(
            from_stdin < 2,
            "standard input can be only one of the sources"
        );
        let given = sources.len();
        sources.try_into().ok().with_context(|| {
            let wanted = if N == 1 {
                "one source".into()
            } else {
                format!("{N} sources")
            };
            format!(
                "expected {wanted}, got {given}. A source is a file, `-` for standard input, a \
                 URL, or `-- COMMAND` last on the line"
            )
        })
    }

    /// Reads `source`; a live server's guides come too.
    pub fn load(&self, source: &Source) -> Result<Manifest> {
        self.read(source, Client::manifest)
    }

    fn read(
        &self,
        source: &Source,
        ask: fn(&mut Client, Progress) -> Result<Manifest, live::Error>,
    ) -> Result<Manifest> {
        let manifest = match source {
            Source::File(path) => progress::show(|progress| {
                progress("reading", 0, None);
                read_file(path).with_context(|| source.to_string())
            }),
            Source::Stdin => {
                if io::stdin().is_terminal() {
                    output::note("Paste a manifest, then press Ctrl-D.");
                }
                Manifest::read(io::stdin()).with_context(|| source.to_string())
            }
            Source::Url(_) | Source::Command(_) => self.with_client(source, Client::connect, ask),
        }?;
        if manifest.tools.is_empty() {
            output::warn(&format!("{source} has no tools"));
        }
        Ok(manifest)
    }

    /// Connects to `source`, does `work`, and disconnects.
    pub fn with_client<T>(
        &self,
        source: &Source,
        connect: fn(&Source, &live::Options) -> Result<Client, live::Error>,
        work: impl FnOnce(&mut Client, Progress) -> Result<T, live::Error>,
    ) -> Result<T> {
        let mut options = live::Options::default();
        options.headers = self
            .header
            .iter()
            .map(|line| line.parse())
            .collect::<Result<_, _>>()?;
        options.timeout = self.timeout;
        options.show_stderr = self.show_stderr;
        #[cfg(unix)]
        stop_servers_on_signal()?;

        let mut warnings = Vec::new();
        let result = progress::show(|progress| {
            progress("waiting for the server", 0, None);
            let mut client = connect(source, &options)?;
            let result = work(&mut client, progress);
            warnings = client.warnings();
            result
        });
        let failure = result
            .as_ref()
            .err()
            .map(ToString::to_string)
            .unwrap_or_default();
        let unsaid = warnings
            .iter()
            .filter(|warning| !failure.contains(*warning));
        unsaid.for_each(|warning| output::warn(warning));
        result.with_context(|| source.to_string())
    }
}

fn read_file(path: &std::path::Path) -> Result<Manifest> {
    use toolguide_audit::manifest::Error::{Encoding, Syntax};
    match File::open(path).map(Manifest::read) {
        Ok(Err(error @ Encoding)) => bail!("{error}. If it is a server, put `--` before it"),
        Ok(Err(error @ Syntax { .. })) if path.extension().is_none_or(|it| it != "json") => {
            bail!("{error}. If it is a server, put `--` before its command")
        }
        Ok(read) => Ok(read?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("no such file. A URL starts with http:// or https://, and a command follows `--`")
        }
        Err(error) => Err(error.into()),
    }
}

/// Parses a positive number of seconds, up to a day.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let seconds = seconds.filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds, up to 86400")
}

#[cfg(unix)]
fn stop_servers_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // Holding stderr keeps the main thread from reporting the server's end as a failure.
            let _silence = io::stderr().lock();
            live::stop_all();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}
