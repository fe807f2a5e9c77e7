//! Collects what a program prints to its pipes, without ever blocking on one.
//!
//! A blocking read could outlast the deadline, and a descendant may hold a pipe open long after the
//! program has ended.

use std::io::{self, PipeReader, Read};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

/// The most that one read takes, so that a program which never stops printing still meets its
/// deadline. No pipe holds more, so one read gets all that an ended program has left.
const MOST_BYTES_AT_ONCE: u64 = 1 << 20;

/// The standard output and the standard error of a program.
pub(super) struct Capture {
    pub stdout: Stream,
    pub stderr: Stream,
}

impl Capture {
    /// Takes over the pipes of `child`. A stream that is no pipe stays empty.
    pub fn of(child: &mut Child) -> io::Result<Self> {
        Ok(Self {
            stdout: Stream::new(child.stdout.take().map(OwnedFd::from))?,
            stderr: Stream::new(child.stderr.take().map(OwnedFd::from))?,
        })
    }

    /// Sleeps for `pause`, or until a pipe has data or closes. Gives false if the pause has run out.
    pub fn wait(&self, pause: Duration) -> io::Result<bool> {
        let open_pipes = [&self.stdout.pipe, &self.stderr.pipe].into_iter().flatten();
        let mut watched: Vec<_> = open_pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        let timeout = Timespec::try_from(pause).map_err(io::Error::other)?;
        match poll(&mut watched, Some(&timeout)) {
            Ok(ready) => Ok(ready > 0),
            Err(Errno::INTR) => Ok(true),
            Err(error) => Err(error.into()),
        }
    }

    /// Reads what both pipes hold now.
    pub fn read_available(&mut self) -> io::Result<()> {
        self.stdout.read_available()?;
        self.stderr.read_available()
    }
}

/// What a program has printed to one stream so far.
pub(super) struct Stream {
    /// The pipe, while it is open.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<OwnedFd>) -> io::Result<Self> {
        if let Some(pipe) = &pipe {
            ioctl_fionbio(pipe, true)?;
        }
        Ok(Self { pipe: pipe.map(PipeReader::from), bytes: Vec::new() })
    }

    fn read_available(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        match pipe.take(MOST_BYTES_AT_ONCE).read_to_end(&mut self.bytes) {
            Ok(0) => self.pipe = None,
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Gives the last line so far, without its line end.
    pub fn last_line(&self) -> &[u8] {
        self.bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}
