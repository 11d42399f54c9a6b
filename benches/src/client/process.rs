//! A running server, which is stopped when it is dropped or has hung.

use std::fs;
use std::process::Child;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};

const LONGEST_LIFE: Duration = Duration::from_secs(120);

pub struct Process {
    id: u32,
    stop: Sender<()>,
    watcher: Option<JoinHandle<()>>,
}

impl Process {
    pub fn watch(mut child: Child) -> Self {
        let (id, (stop, stopped)) = (child.id(), mpsc::channel());
        let watcher = Some(thread::spawn(move || {
            if stopped.recv_timeout(LONGEST_LIFE) == Err(RecvTimeoutError::Timeout) {
                eprintln!("stopping a server after {LONGEST_LIFE:?}");
            }
            let _ = child.kill().and_then(|()| child.wait());
        }));
        Self { id, stop, watcher }
    }

    pub fn resident_mebibytes(&self) -> Result<f64> {
        self.status("VmRSS:")
    }

    pub fn peak_mebibytes(&self) -> Result<f64> {
        self.status("VmHWM:")
    }

    fn status(&self, key: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id))?;
        let mut words = status.split_whitespace().skip_while(|word| *word != key);
        let kibibytes: f64 = words.nth(1).context("the server has exited")?.parse()?;
        Ok(kibibytes / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        // Its exit must not overlap the next measurement.
        let _ = self.watcher.take().map(JoinHandle::join);
    }
}
