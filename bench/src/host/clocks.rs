//! Reads the CPU time of this thread and of this process. The standard library has neither.
#![allow(unsafe_code)]

use std::time::{Duration, Instant};

/// A thread had a core to itself if it ran for at least this share of the time.
const LEAST_SHARE: f64 = 0.9;

/// Tells whether a thread that never sleeps has been on a core throughout.
///
/// It was not if another thread took turns with it, a quota throttled it, or a hypervisor took its core.
pub(crate) struct ThreadWatch {
    began: Instant,
    cpu_time: Option<Duration>,
}

impl ThreadWatch {
    pub fn start() -> Self {
        Self { began: Instant::now(), cpu_time: thread_time() }
    }

    /// Call this in the thread that has started the watch. A system without CPU clocks gives `false`.
    pub fn was_preempted(&self) -> bool {
        let Some((before, now)) = self.cpu_time.zip(thread_time()) else { return false };
        now.saturating_sub(before) < self.began.elapsed().mul_f64(LEAST_SHARE)
    }
}

#[cfg(unix)]
fn thread_time() -> Option<Duration> {
    let mut time = std::mem::MaybeUninit::uninit();
    // SAFETY: The pointer is to a `timespec`, which is read only if the call has filled it.
    let time = unsafe {
        let status = libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, time.as_mut_ptr());
        (status == 0).then(|| time.assume_init())
    }?;
    Some(Duration::new(time.tv_sec.try_into().ok()?, time.tv_nsec.try_into().ok()?))
}

/// Returns the CPU time of this process, with that of the workers that have ended.
#[cfg(unix)]
pub(super) fn own_time() -> Option<Duration> {
    let mut sum = Duration::ZERO;
    for who in [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN] {
        let mut usage = std::mem::MaybeUninit::uninit();
        // SAFETY: The pointer is to an `rusage`, which is read only if the call has filled it.
        let usage = unsafe {
            let status = libc::getrusage(who, usage.as_mut_ptr());
            (status == 0).then(|| usage.assume_init())
        }?;
        for time in [usage.ru_utime, usage.ru_stime] {
            sum += Duration::from_secs(time.tv_sec.try_into().ok()?);
            sum += Duration::from_micros(time.tv_usec.try_into().ok()?);
        }
    }
    Some(sum)
}

#[cfg(not(unix))]
fn thread_time() -> Option<Duration> {
    None
}

#[cfg(not(unix))]
pub(super) fn own_time() -> Option<Duration> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_slept_was_not_on_a_core() {
        let watch = ThreadWatch::start();
        std::thread::sleep(Duration::from_millis(30));
        assert!(watch.was_preempted());
    }
}
