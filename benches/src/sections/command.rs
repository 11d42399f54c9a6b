//! Each `toolguide` command, as a whole process.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::client::page;
use crate::contender::Contender;
use crate::launch::Usage;
use crate::options::Options;
use crate::table::{Table, interleave, number, verdict};
use crate::{launch, manifest, project, prose};

/// Each command's arguments, and its exit code. A word with a dot is a generated file.
const ON_FILES: [(&str, i32); 8] = [
    ("list old.json", 0),
    ("audit old.json", 0),
    ("audit old.json --format json", 0),
    ("diff old.json new.json", 1),
    ("diff old.json new.json --format json", 1),
    ("budget budget.txt old.json", 0),
    ("docs old.json", 0),
    ("traps traps.toml old.json --print", 0),
];
const ON_SERVERS: [(&str, &str); 3] = [
    ("list", "\"guides\""),
    ("audit", "tokens"),
    (r#"call echo {"text":"Hello"}"#, "Hello"),
];

/// The most seconds and mebibytes that a command may take.
fn limits(arguments: &str, size: usize) -> Option<(f64, Option<f64>)> {
    match (arguments.split(' ').next()?, size) {
        ("audit", 117) => Some((0.2, None)),
        ("diff", 117) => Some((0.03, None)),
        ("audit" | "diff", 20_000) => Some((5.0, Some(1024.0))),
        _ => None,
    }
}

pub fn run(options: &Options) {
    let note = "Process start included, output to a file. `Growth` is the time for each tool, over \
                that of the row above: 1 or less is linear.";
    let columns = ["Seconds", "Peak MiB", "Runs", "Growth", "Target"];
    let mut table = Table::new(options, "The command", note, &columns);
    let built = OnceCell::new();
    let program = || match built.get() {
        Some(path) => Ok(PathBuf::clone(path)),
        None => build(options).map(|path| built.get_or_init(|| path).clone()),
    };

    for (arguments, code) in ON_FILES {
        let mut above = None;
        for &size in &options.manifests {
            table.row(&format!("`{arguments}`, {size} tools"), || {
                let (program, folder) = (program()?, manifest::write(size)?);
                if arguments.starts_with("budget") {
                    let update = line(&program, &format!("{arguments} --update"), &folder);
                    launch::run(&update, 0, "")?;
                }
                let first = prose::tools(1).remove(0).name;
                let expected = match arguments.split(' ').next() {
                    Some("audit") => "tokens",
                    Some("budget") => "",
                    _ => &first,
                };
                let line = line(&program, arguments, &folder);
                let run = || launch::run(&line, code, expected);
                measure(options, size, limits(arguments, size), &mut above, run)
            });
        }
    }
    let mut above = None;
    for &size in &options.manifests {
        table.row(&format!("`ui`, to its first audit, {size} tools"), || {
            let program = program()?;
            let manifest = fs::read_to_string(manifest::write(size)?.join("old.json"))?;
            let run = || page::audit(&program, &manifest);
            measure(options, size, None, &mut above, run)
        });
    }
    for (arguments, expected) in ON_SERVERS {
        let mut above = None;
        for size in [options.sizes[0], options.sizes[0] * 10] {
            table.row(&format!("`{arguments} -- SERVER`, {size} tools"), || {
                let mut line = line(&program()?, arguments, project::root());
                let server = project::server(Contender::Toolguide, size)?;
                line.extend(["--".into(), server.path.into()]);
                let run = || launch::run(&line, 0, expected);
                measure(options, size, None, &mut above, run)
            });
        }
    }
}

fn build(options: &Options) -> Result<PathBuf> {
    if let Some(path) = &options.toolguide {
        return Ok(path.clone());
    }
    eprintln!("building the toolguide command");
    let (package, target) = (
        project::root().join("../audit"),
        project::folder("command")?,
    );
    project::timed(&mut project::cargo(
        &package,
        &target,
        &["build", "--release"],
    ))?;
    Ok(target.join("release/toolguide"))
}

fn line(program: &Path, arguments: &str, folder: &Path) -> Vec<OsString> {
    let words = arguments.split(' ').map(|word| match word.contains('.') {
        true => folder.join(word).into(),
        false => word.into(),
    });
    [program.into()].into_iter().chain(words).collect()
}

/// One row's cells. `above` carries the time for each tool from one row to the next.
fn measure(
    options: &Options,
    size: usize,
    limits: Option<(f64, Option<f64>)>,
    above: &mut Option<f64>,
    run: impl Fn() -> Result<Usage>,
) -> Result<Vec<String>> {
    let mut peak = 0.0;
    let (medians, runs) = interleave(options, &[()], |()| {
        let usage = run()?;
        peak = usage.mebibytes.max(peak);
        Ok(usage.seconds)
    })?;
    let seconds = medians[0];
    let each = seconds / size as f64;
    let growth = above.replace(each).map(|above| number(each / above));
    let target = limits.map(|(time, memory)| {
        let met = seconds < time && memory.is_none_or(|memory| peak < memory);
        let memory = memory.map_or(String::new(), |memory| format!(" and {memory} MiB"));
        format!("under {time} s{memory}: {}", verdict(met))
    });
    let mut cells = vec![number(seconds), number(peak), runs.to_string()];
    cells.extend([growth, target].map(|cell| cell.unwrap_or("–".into())));
    Ok(cells)
}
