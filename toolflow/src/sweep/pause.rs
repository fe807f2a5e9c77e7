//! A sleep that a signal ends.

use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::Cancel;

use crate::sweep::schedule::SweepError;

pub(super) fn pause(length: Duration, cancel: &Cancel) -> Result<(), SweepError> {
    let until = Instant::now() + length;
    while Instant::now() < until {
        if cancel.is_cancelled() {
            return Err(SweepError::Interrupted);
        }
        thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
