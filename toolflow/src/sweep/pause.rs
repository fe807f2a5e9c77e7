//! A sleep that a signal ends.

use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::Cancel;

use super::error::SweepError;

/// The time between two looks at the flag.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Sleeps for `length`. Fails as soon as `cancel` is set.
pub(super) fn pause(length: Duration, cancel: &Cancel) -> Result<(), SweepError> {
    let until = Instant::now() + length;
    while Instant::now() < until {
        if cancel.is_cancelled() {
            return Err(SweepError::Interrupted);
        }
        thread::sleep(CHECK_INTERVAL);
    }
    Ok(())
}
