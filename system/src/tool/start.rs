//! Starts a process. No other code of pqcha does, apart from the runtime's call of the linker.

use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

/// Where the three standard streams of a program lead.
pub(super) struct Streams {
    pub stdin: Stdio,
    pub stdout: Stdio,
    pub stderr: Stdio,
}

fn start(mut command: Command, streams: Streams) -> io::Result<Child> {
    command.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr).spawn()
}

/// Starts the user's own program on our terminal, with no deadline. The caller passes signals on to
/// it and waits for it. What it starts in turn is its own affair.
pub fn start_in_foreground(command: Command) -> io::Result<Child> {
    let streams =
        Streams { stdin: Stdio::inherit(), stdout: Stdio::inherit(), stderr: Stdio::inherit() };
    start(command, streams)
}

/// A child process that is killed, if it still runs, when this is dropped.
#[derive(Debug)]
pub(super) struct Process {
    pub child: Child,
}

impl Process {
    pub fn start(command: Command, streams: Streams) -> io::Result<Self> {
        Ok(Self { child: start(command, streams)? })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if the process has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A long-lived program that answers requests over pipes. It is killed when this is dropped.
///
/// An interruption leaves it alone, so that its caller can finish the request at hand. It must end by
/// itself when pqcha does, and must start no programs of its own. Its standard error is ours.
#[derive(Debug)]
pub struct PipedProgram {
    process: Process,
    /// The program's standard input.
    pub requests: ChildStdin,
    /// The program's standard output.
    pub replies: ChildStdout,
}

impl PipedProgram {
    /// Starts `command` with a pipe to its standard input and one from its standard output.
    pub fn start(command: Command) -> io::Result<Self> {
        let streams =
            Streams { stdin: Stdio::piped(), stdout: Stdio::piped(), stderr: Stdio::inherit() };
        let mut process = Process::start(command, streams)?;
        let requests = process.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let replies = process.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, requests, replies })
    }

    /// Closes the requests, and waits for the program's end. Call it once the replies have ended.
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        drop(self.requests);
        self.process.child.wait()
    }
}
