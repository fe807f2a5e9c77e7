//! Ctrl-C, and the other signals that ask a command to end.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use pqcha_runtime::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::exit::Exit;

/// A signal to a whole process group can arrive twice: directly, and passed on by a parent.
const ECHO: Duration = Duration::from_millis(250);

/// The signals that end a command. Under `nohup`, a hang-up stays ignored.
pub fn ending() -> impl Iterator<Item = c_int> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = |line: &str| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok();
    let hears_hangup = status.lines().find_map(mask).unwrap_or(0) >> (SIGHUP - 1) & 1 == 0;
    [SIGINT, SIGTERM].into_iter().chain(hears_hangup.then_some(SIGHUP))
}

/// The first signal lets the command free the device and remove unfinished files. A second ends it.
pub fn cancel_on_interrupt() -> Cancel {
    static CANCEL: OnceLock<Cancel> = OnceLock::new();
    let listen = || {
        let (cancel, mut first) = (Cancel::default(), None);
        // Without a handler, the signal still ends the process.
        if let Ok(mut signals) = Signals::new(ending()) {
            let cancel = cancel.clone();
            std::thread::spawn(move || {
                for _ in signals.forever() {
                    if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                        std::process::exit(Exit::Interrupted as i32);
                    }
                    cancel.cancel();
                }
            });
        }
        cancel
    };
    CANCEL.get_or_init(listen).clone()
}
