//! The protocol stream as the system sees it: taking it over, and asking what state it is in.

use std::fs::File;
use std::io;

/// Private copies of standard input and output.
///
/// The originals then lead to the null device and to stderr, so a stray
/// `print!` or a child process can neither write into the stream nor read from it.
#[cfg(unix)]
pub fn take() -> io::Result<(File, File)> {
    use std::os::fd::AsFd;

    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    for descriptor in [&input, &output] {
        // A parent may have left it non-blocking. Devices that cannot be asked never are.
        let _ = rustix::io::ioctl_fionbio(descriptor, false);
    }
    Ok((input.into(), output.into()))
}

/// Calls `ended` when the client closes the input, or else `broken` when it closes the output.
/// A reader that is held back would not see that, and nor would a writer with nothing to write.
#[cfg(unix)]
pub fn on_hang_up(
    input: &File,
    ended: impl FnOnce() + Send + 'static,
    output: &File,
    broken: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};

    let (input, output) = (input.try_clone()?, output.try_clone()?);
    let watch = move || {
        // Linux tells of a closed output unasked. Asked, macOS may tell of a one-way socket too.
        let mut watched = [
            PollFd::new(&input, PollFlags::HUP),
            PollFd::new(&output, PollFlags::empty()),
        ];
        let _ = rustix::io::retry_on_intr(|| poll(&mut watched, None));
        let is_closed = |end: &PollFd| end.revents().intersects(PollFlags::HUP | PollFlags::ERR);
        if is_closed(&watched[0]) {
            ended();
        } else if is_closed(&watched[1]) {
            broken();
        }
    };
    std::thread::Builder::new()
        .name("toolguide-watch".into())
        .spawn(watch)
        .map(drop)
}

/// Writes `bytes` if that cannot block, and tells whether it did.
#[cfg(unix)]
pub fn write_at_once(mut output: &File, bytes: &[u8]) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    // A descriptor that reports room has this much.
    let fits = bytes.len() <= rustix::pipe::PIPE_BUF;
    let mut watched = [PollFd::new(output, PollFlags::OUT)];
    fits && poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0].revents() == PollFlags::OUT
        && io::Write::write_all(&mut output, bytes).is_ok()
}

#[cfg(windows)]
pub fn write_at_once(_: &File, _: &[u8]) -> bool {
    false
}

#[cfg(windows)]
#[expect(
    unsafe_code,
    reason = "the standard library cannot redirect a standard handle"
)]
pub fn take() -> io::Result<(File, File)> {
    use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};

    use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

    let input = io::stdin().as_handle().try_clone_to_owned()?;
    let output = io::stdout().as_handle().try_clone_to_owned()?;
    let null = File::open("NUL")?.into_raw_handle();
    for (standard, handle) in [
        (STD_INPUT_HANDLE, null),
        (STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()),
    ] {
        // SAFETY: both handles stay open for the rest of the process.
        if unsafe { SetStdHandle(standard, handle) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok((input.into(), output.into()))
}
