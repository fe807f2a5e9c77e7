//! Locks that ignore poison.
//!
//! The mutexes of this crate guard counts and lists that are valid between any two statements. A
//! thread that panics must not keep the others from clearing and freeing device memory.

use std::sync::{LockResult, Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even if a thread has panicked while holding it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    ignore_poison(mutex.lock())
}

/// Returns what a lock or a wait has given, even if the mutex is poisoned.
pub(crate) fn ignore_poison<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
