//! Sends a manifest to `toolguide ui`, as its page does.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::process::Process;
use crate::launch::Usage;

/// From the start of the process to the end of its first report.
pub fn audit(program: &Path, manifest: &str) -> Result<Usage> {
    let form = format!(
        "--edge\r\nContent-Disposition: form-data; name=\"manifest\"\r\n\r\n{manifest}\r\n--edge--\r\n"
    );
    let start = Instant::now();
    let mut command = Command::new(program);
    command.arg("ui").stderr(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let mut stdout = BufReader::new(child.stdout.take().context("no stdout")?);
    let process = Process::watch(child);
    let mut url = String::new();
    stdout.read_line(&mut url)?;
    let address = url.split('/').nth(2).context("the page did not start")?;

    let mut stream = TcpStream::connect(address)?;
    let head = format!(
        "POST /audit HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\
         Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: {}\r\n\r\n",
        form.len()
    );
    stream.write_all((head + &form).as_bytes())?;
    let response = io::read_to_string(stream)?;
    let seconds = start.elapsed().as_secs_f64();
    let is_report = response.starts_with("HTTP/1.1 200") && response.contains("\"tokens\"");
    ensure!(is_report, "no report came: {response:.300}");
    Ok(Usage {
        seconds,
        mebibytes: process.peak_mebibytes()?,
    })
}
