//! A value that threads change and wait on: a mutex with its condition variable.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// A value behind a lock, whose changes other threads can wait for.
///
/// It ignores poisoning. Every change under these locks is complete before anything can panic, so a
/// poisoned lock still holds a consistent value.
#[derive(Default)]
pub(crate) struct Watched<T> {
    value: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), changed: Condvar::new() }
    }

    /// Locks the value. A change through this guard wakes no waiting thread.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the value, and wakes every waiting thread.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    /// Waits until the value `is_ready`, and returns it locked.
    pub fn wait_for(&self, is_ready: impl Fn(&T) -> bool) -> MutexGuard<'_, T> {
        let waited = self.changed.wait_while(self.lock(), |value| !is_ready(value));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the value `is_ready`, and returns it locked. Returns `None` at `deadline`.
    pub fn wait_with_deadline(
        &self,
        deadline: Instant,
        is_ready: impl Fn(&T) -> bool,
    ) -> Option<MutexGuard<'_, T>> {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let waited =
            self.changed.wait_timeout_while(self.lock(), timeout, |value| !is_ready(value));
        let (value, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if is_ready(&value) { Some(value) } else { None }
    }
}
