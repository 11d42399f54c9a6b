//! A started server, and everything that it starts in turn. None of them outlives us.

use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{io, thread};

/// How long a server gets to leave: once after its input ends, and once after it is told to.
pub(super) const GRACE: Duration = Duration::from_millis(500);

static RUNNING: Mutex<Vec<Weak<Process>>> = Mutex::new(Vec::new());

/// Stops every server that a [`Client`](crate::live::Client) has started. Call it on Ctrl-C: a server
/// runs in a process group of its own, where the terminal's signal does not reach it.
pub fn stop_all() {
    lock(&RUNNING)
        .iter()
        .filter_map(Weak::upgrade)
        .for_each(|process| process.stop());
}

pub(super) struct Process(Mutex<Child>);

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Arc<Self>> {
        // A launcher such as npx or a shell is not the server, so the whole group must be stopped.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut running = lock(&RUNNING);
        let process = Arc::new(Self(Mutex::new(command.spawn()?)));
        running.retain(|earlier| earlier.strong_count() > 0);
        running.push(Arc::downgrade(&process));
        Ok(process)
    }

    pub fn child(&self) -> MutexGuard<'_, Child> {
        lock(&self.0)
    }

    /// The exit status, if the process ends within `patience`.
    pub fn wait(&self, patience: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + patience;
        loop {
            let status = self.child().try_wait().ok().flatten();
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Whether the system has suspended it for using the terminal, which only the foreground
    /// process group may do. The whole group is suspended, whichever member it was.
    #[cfg(unix)]
    pub fn wants_terminal(&self) -> bool {
        use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.child())), options);
        let signal = status
            .ok()
            .flatten()
            .and_then(|status| status.stopping_signal());
        [Signal::TTIN, Signal::TTOU]
            .iter()
            .any(|known| signal == Some(known.as_raw()))
    }

    #[cfg(not(unix))]
    pub fn wants_terminal(&self) -> bool {
        false
    }

    /// Errors are ignored throughout: they mean that the process has already gone.
    pub fn stop(&self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let group = Pid::from_child(&self.child());
            if kill_process_group(group, Signal::TERM).is_ok() {
                self.wait(GRACE);
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
        let mut child = self.child();
        let _ = child.kill();
        let _ = child.wait();
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
