//! Times one whole command, and takes its peak memory.
//!
//! Linux counts a parent's memory in its child's peak, so a fresh copy of this program starts it.

use std::ffi::OsStr;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::project::folder;

const FLAG: &str = "--launch";

pub struct Usage {
    pub seconds: f64,
    pub mebibytes: f64,
}

/// Runs a program, which must exit with `code` and print `expected`.
pub fn run(line: &[impl AsRef<OsStr>], code: i32, expected: &str) -> Result<Usage> {
    let printed = folder("scratch")?.join("stdout");
    let mut launcher = Command::new(env::current_exe()?);
    launcher.arg(FLAG).arg(&printed).args(line);
    // The budget check must check, and may write a file that is missing.
    launcher.env_remove("TOOLGUIDE_BUDGET").env_remove("CI");
    let output = launcher.output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let (exit, seconds, bytes): (Option<i32>, f64, f64) =
        serde_json::from_slice(&output.stdout).with_context(|| stderr.to_string())?;
    ensure!(exit == Some(code), "exit code {exit:?}: {stderr}");
    let found = fs::read_to_string(&printed)?.contains(expected);
    ensure!(found, "{} lacks {expected:?}", printed.display());
    Ok(Usage {
        seconds,
        mebibytes: bytes / f64::from(1 << 20),
    })
}

pub fn is_launcher() -> bool {
    env::args_os().nth(1).is_some_and(|first| first == FLAG)
}

pub fn launcher() -> Result<ExitCode> {
    let mut line = env::args_os().skip(2);
    let printed = fs::File::create(line.next().context("no output file")?)?;
    let mut command = Command::new(line.next().context("no program")?);
    command.args(line).stdin(Stdio::null()).stdout(printed);
    let start = Instant::now();
    let used = command.spawn()?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    let report = serde_json::json!([used.status.code(), seconds, used.rusage.maxrss]);
    println!("{report}");
    Ok(ExitCode::SUCCESS)
}
