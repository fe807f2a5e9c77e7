//! Handles Ctrl-C, SIGTERM and SIGHUP, so that no outside program and no unfinished file is left behind.
//!
//! | When the signal comes | What happens |
//! |---|---|
//! | The command has not called [`cancel_on_interrupt`] | pqcha tidies up, and dies of the signal |
//! | It has, and this is the first signal | The command is cancelled, and its programs are ended |
//! | It has, and this is the second | pqcha kills the programs, tidies up, and exits with 130 |
//!
//! `pqcha exec` passes signals on to the user's program, and so handles them itself.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use pqcha_runtime::Cancel;
use pqcha_system::abandon_drafts;
use pqcha_system::tool::{GRACE, abandon_programs, interruption};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use super::exit::Exit;
use super::last_resort;

/// Signals within this time count as one. A signal to a whole process group can arrive twice:
/// directly, and passed on by a parent.
const SAME_SIGNAL_WITHIN: Duration = Duration::from_millis(250);

/// Whether the command watches the flag that [`cancel_on_interrupt`] returns.
static COMMAND_CAN_BE_CANCELLED: AtomicBool = AtomicBool::new(false);

/// Lists the signals that end a command. Under `nohup`, a hang-up stays ignored.
pub fn termination_signals() -> Vec<c_int> {
    if is_ignored(SIGHUP) { vec![SIGINT, SIGTERM] } else { vec![SIGINT, SIGTERM, SIGHUP] }
}

/// Tells whether this process ignores `signal`. In Linux's mask, bit 0 stands for signal 1.
fn is_ignored(signal: c_int) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let digits = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap_or_default();
    let mask = u64::from_str_radix(digits.trim(), 16).unwrap_or(0);
    mask & (1 << (signal - 1)) != 0
}

/// Starts the thread that handles the signals, unless it runs already.
pub fn listen() -> &'static io::Result<()> {
    static LISTENER: OnceLock<io::Result<()>> = OnceLock::new();
    LISTENER.get_or_init(start_listener)
}

/// Starts the thread, and only then catches the signals. If they were caught and the thread could not
/// start, they would be lost.
fn start_listener() -> io::Result<()> {
    let (sender, receiver) = mpsc::channel();
    let listener = move || receiver.recv().map(handle_signals);
    thread::Builder::new().name("signals".into()).spawn(listener)?;
    let signals = Signals::new(termination_signals())?;
    sender.send(signals).map_err(io::Error::other)
}

/// Returns the flag that the first signal cancels. The command must watch it, and then free the device
/// and remove unfinished files.
pub fn cancel_on_interrupt() -> Cancel {
    // Without a listener, Ctrl-C would leave unfinished files, and secrets on the card.
    if let Err(error) = listen() {
        last_resort::give_up(format_args!("no thread or descriptor to hear signals: {error}"));
    }
    COMMAND_CAN_BE_CANCELLED.store(true, Ordering::SeqCst);
    interruption().clone()
}

/// Acts on each signal as the table at the top of this file says.
fn handle_signals(mut signals: Signals) {
    let mut time_of_first = None;
    for signal in signals.forever() {
        if !COMMAND_CAN_BE_CANCELLED.load(Ordering::SeqCst) {
            tidy_up(GRACE);
            // This returns only for a signal that it does not know.
            let _ = low_level::emulate_default_handler(signal);
        }
        let is_second =
            time_of_first.get_or_insert_with(Instant::now).elapsed() > SAME_SIGNAL_WITHIN;
        if is_second {
            tidy_up(Duration::ZERO);
            low_level::exit(Exit::Interrupted.code().into());
        }
        interruption().cancel();
    }
}

/// Ends the outside programs and removes the unfinished files, just before the process ends.
fn tidy_up(grace: Duration) {
    last_resort::claim_exit();
    abandon_programs(grace);
    abandon_drafts();
}

/// Runs `work`, and lets a signal end the outside programs that it runs. Unlike [`listen`], this takes
/// no thread, and leaves later signals to the caller, who must have caught them already.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "a signal handler has no safe interface")]
pub fn run_interruptibly<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    let mut handlers = Vec::new();
    for signal in termination_signals() {
        let cancel = interruption();
        // SAFETY: the handler only stores to an atomic.
        handlers.push(unsafe { low_level::register(signal, || cancel.cancel()) }?);
    }
    let result = work();
    for handler in handlers {
        low_level::unregister(handler);
    }
    Ok(result)
}
