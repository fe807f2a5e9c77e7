//! Runs the user's program, passes signals on to it, and ends it if the card fails.

use std::ffi::c_int;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;
use std::{io, thread};

use pqcha_system::tool::start_in_foreground;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use signal_hook::consts::{SIGCHLD, SIGQUIT};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::process::exit::Exit;
use crate::process::signals;

/// After each signal that [`end`] sends, the program gets this many pauses to tidy up.
const GRACE_PAUSES: u32 = 150;
const PAUSE: Duration = Duration::from_millis(10);

/// A shell reports a program that a signal has ended by this number plus that of the signal.
const SIGNAL_EXIT_BASE: u8 = 128;

/// The process id of the program while it runs, and otherwise [`NO_PROGRAM`].
static PROGRAM_ID: AtomicI32 = AtomicI32::new(NO_PROGRAM);
const NO_PROGRAM: i32 = 0;

/// The signals that this process has caught, each with its sender.
pub type CaughtSignals = SignalsInfo<WithRawSiginfo>;

/// Catches the signals that would end this process, and SIGCHLD, which tells that the program has ended.
pub fn catch_signals() -> io::Result<CaughtSignals> {
    let caught = CaughtSignals::new([SIGCHLD, SIGQUIT])?;
    for signal in signals::termination_signals() {
        caught.add_signal(signal)?;
    }
    Ok(caught)
}

/// Returns a signal that has come and asks this process to end, if there is one.
pub fn pending_termination(caught: &mut CaughtSignals) -> Option<c_int> {
    caught.pending().map(|info| info.si_signo).find(|&signal| signal != SIGCHLD)
}

/// Returns the exit code that a shell reports for a program that `signal` has ended.
pub fn exit_after_signal(signal: c_int) -> Exit {
    Exit::OfProgram(SIGNAL_EXIT_BASE + signal as u8)
}

/// The user's program, once it has started.
pub struct RunningProgram {
    child: Child,
}

impl RunningProgram {
    /// Starts `command`, and notes its process id for [`end`].
    pub fn start(command: Command) -> io::Result<Self> {
        let child = start_in_foreground(command)?;
        PROGRAM_ID.store(child.id() as i32, Ordering::Relaxed);
        Ok(Self { child })
    }

    /// Returns the program's exit code if it has ended. It does not wait.
    pub fn exit(&mut self) -> io::Result<Option<Exit>> {
        let Some(status) = self.child.try_wait()? else { return Ok(None) };
        PROGRAM_ID.store(NO_PROGRAM, Ordering::Relaxed);
        Ok(Some(exit_of(status)))
    }

    /// Waits for signals, and passes on those that a process has sent. A signal from the terminal is
    /// not passed on, since it reaches the program directly.
    pub fn pass_on_next_signals(&self, caught: &mut CaughtSignals) {
        for info in caught.wait() {
            let is_from_a_process = info.si_code <= libc::SI_USER;
            if is_from_a_process
                && info.si_signo != SIGCHLD
                && let Some(signal) = Signal::from_named_raw(info.si_signo)
            {
                // Sending fails only if the program has just ended.
                let _ = kill_process(Pid::from_child(&self.child), signal);
            }
        }
    }
}

fn exit_of(status: ExitStatus) -> Exit {
    match status.code() {
        Some(code) => Exit::OfProgram(code as u8),
        None => exit_after_signal(status.signal().unwrap_or(0)),
    }
}

/// Ends the program if it still runs, since it could wait for ever on a card that has failed.
///
/// This allocates nothing, so that the last resort can call it.
pub fn end() {
    let id = PROGRAM_ID.swap(NO_PROGRAM, Ordering::Relaxed);
    let Some(program) = Pid::from_raw(id) else { return };
    // Like pqcha, a program may leave a stuck transfer only at the second signal.
    for signal in [Signal::TERM, Signal::TERM, Signal::KILL] {
        // Sending fails only if the program has just ended.
        let _ = kill_process(program, signal);
        for _ in 0..GRACE_PAUSES {
            let still_runs = matches!(waitpid(Some(program), WaitOptions::NOHANG), Ok(None));
            if !still_runs {
                return;
            }
            thread::sleep(PAUSE);
        }
    }
}
