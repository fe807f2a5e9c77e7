//! Ctrl-C, and the other signals that ask a command to end.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::exit::Exit;
use crate::last_resort;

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
    let cancel = CANCEL.get_or_init(|| {
        let cancel = Cancel::default();
        // Without a listener, Ctrl-C would leave unfinished files, and secrets on the card.
        if let Err(error) = listen(cancel.clone()) {
            last_resort::give_up(format_args!("no thread or descriptor to hear signals: {error}"));
        }
        cancel
    });
    cancel.clone()
}

fn listen(cancel: Cancel) -> std::io::Result<()> {
    let mut signals = Signals::new(ending())?;
    let hear = move || {
        let mut first = None;
        for _ in signals.forever() {
            if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                pqcha_system::abandon_drafts();
                signal_hook::low_level::exit(Exit::Interrupted as i32);
            }
            cancel.cancel();
        }
    };
    thread::Builder::new().name("signals".into()).spawn(hear).map(drop)
}
