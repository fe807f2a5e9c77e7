//! The objects of libtapasco that belong to one open card. The card and its PE instances share them.
#![allow(unsafe_code, reason = "calls libtapasco")]

use std::collections::HashMap;
use std::ptr;
use std::sync::{Condvar, Mutex};
use std::time::Instant;

use super::abi::{Abi, Handle, OwnedHandle};
use super::driver_lock::DriverLock;
use super::poller::Poller;
use crate::Error;
use crate::sync::{ignore_poison, lock};

/// One of the library's jobs. It owns a PE instance, and can be started again and again.
pub(super) struct Job {
    pub handle: Handle,
}

// SAFETY: a job is tied to no thread, and only its one owner uses it.
unsafe impl Send for Job {}

/// The library's objects for one card. Dropping them closes the card.
///
/// The order of the fields matters, because they are dropped in that order.
pub(super) struct CardHandles {
    pub abi: Abi,
    /// The jobs that nobody is using, by PE id. They go back to the library only when the card closes:
    /// release 2024.1 leaks a job each time one is released, and its wait for an instance has no deadline.
    idle_jobs: Mutex<HashMap<u32, Vec<Job>>>,
    job_returned: Condvar,
    pub poller: Poller,
    pub memory: OwnedHandle,
    pub device: Mutex<OwnedHandle>,
    _driver: OwnedHandle,
    /// The lock is taken when closing begins, and is let go after the other fields are dropped.
    closing_lock: Option<DriverLock>,
}

impl CardHandles {
    /// Takes over an open `device` and its `driver`, and finds the card's memory.
    pub fn new(abi: Abi, device: OwnedHandle, driver: OwnedHandle) -> Result<Self, Error> {
        // SAFETY: `device` is live, and the result is a new memory object or null.
        let memory = unsafe {
            let handle = (abi.get_default_memory)(device.handle);
            OwnedHandle::new(handle, abi.memory_destroy)
        };
        let memory = memory.ok_or_else(|| abi.failure("find the card's memory"))?;
        Ok(Self {
            abi,
            idle_jobs: Mutex::default(),
            job_returned: Condvar::new(),
            poller: Poller::default(),
            memory,
            device: Mutex::new(device),
            _driver: driver,
            closing_lock: None,
        })
    }

    /// Takes a job for PE `id`: an idle one, or else a new one, or else one that is put back by `deadline`.
    pub fn take_job(&self, id: u32, deadline: Instant) -> Result<Option<Job>, Error> {
        let idle_job = lock(&self.idle_jobs).get_mut(&id).and_then(Vec::pop);
        if idle_job.is_some() {
            return Ok(idle_job);
        }
        match self.new_job(id)? {
            Some(job) => Ok(Some(job)),
            None => Ok(self.wait_for_idle_job(id, deadline)),
        }
    }

    /// Makes a job of PE `id` available again. The job must not be running.
    pub fn put_back(&self, id: u32, job: Job) {
        lock(&self.idle_jobs).entry(id).or_default().push(job);
        self.job_returned.notify_all();
    }

    /// Asks the library for a job on an instance that has never been taken, if there is one.
    fn new_job(&self, id: u32) -> Result<Option<Job>, Error> {
        let mut handle = ptr::null_mut();
        let device = lock(&self.device);
        // SAFETY: the device is live and locked, and `handle` is valid for a write.
        let succeeded = unsafe {
            (self.abi.device_try_acquire_pe)(device.handle, id as usize, &raw mut handle)
        };
        if !succeeded {
            return Err(self.abi.failure(&format!("take PE {id}")));
        }
        if handle.is_null() { Ok(None) } else { Ok(Some(Job { handle })) }
    }

    fn wait_for_idle_job(&self, id: u32, deadline: Instant) -> Option<Job> {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let waited = self.job_returned.wait_timeout_while(lock(&self.idle_jobs), timeout, |jobs| {
            jobs.get(&id).is_none_or(Vec::is_empty)
        });
        let (mut idle_jobs, _timed_out) = ignore_poison(waited);
        idle_jobs.get_mut(&id)?.pop()
    }
}

impl Drop for CardHandles {
    fn drop(&mut self) {
        // The card must close even if the lock cannot be had.
        self.closing_lock = DriverLock::take().unwrap_or(None);
        for (_id, jobs) in lock(&self.idle_jobs).drain() {
            for job in jobs {
                // SAFETY: the job is idle, so this does not block, and the job is not used again.
                unsafe { (self.abi.job_release)(job.handle, ptr::null_mut(), true) };
            }
        }
    }
}
