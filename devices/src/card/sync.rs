//! A value that threads change and wait on.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Every change made under these locks is complete before anything can panic, so a poisoned
/// lock still holds a sound value.
#[derive(Default)]
pub(crate) struct Watched<T> {
    value: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), changed: Condvar::new() }
    }

    /// Access that wakes nobody.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the value, and wakes everyone who waits.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    /// Blocks until `ready`.
    pub fn when(&self, ready: impl Fn(&T) -> bool) -> MutexGuard<'_, T> {
        let waited = self.changed.wait_while(self.lock(), |value| !ready(value));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    /// Blocks until `ready`, or gives `None` at `deadline`.
    pub fn when_before(
        &self,
        deadline: Instant,
        ready: impl Fn(&T) -> bool,
    ) -> Option<MutexGuard<'_, T>> {
        let left = deadline.saturating_duration_since(Instant::now());
        let waited = self.changed.wait_timeout_while(self.lock(), left, |value| !ready(value));
        Some(waited.unwrap_or_else(PoisonError::into_inner).0).filter(|value| ready(value))
    }
}
