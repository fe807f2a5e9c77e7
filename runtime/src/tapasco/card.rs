//! An open card as a [`Device`].
//!
//! Memory is allocated and copied explicitly: the library's parameters that do it for a job take
//! the caller's buffer as their own, and free it when a start fails.
#![allow(unsafe_code, reason = "calls libtapasco")]

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use super::abi::{Abi, Handle, Owned};
use super::turn::Turn;
use crate::{Device, DeviceInfo, Error, Instance, PeInfo, RegisterWrite, spec};

/// A job is polled without pause for this long, as libtapasco does. After that a pause costs at
/// most a fifth of a percent of the measured wait.
const SPIN: Duration = Duration::from_millis(100);
const PAUSE: Duration = Duration::from_micros(100);

/// One of the library's jobs, which owns a PE instance and can be started again and again.
struct Job(Handle);

// SAFETY: a job belongs to no thread, and only its one owner uses it.
unsafe impl Send for Job {}

/// The fields are dropped in this order.
struct Shared {
    abi: Abi,
    /// Idle instances by id. They go back to the library only at the end: 2024.1 leaks a job at
    /// each release, and waiting for an instance there has no deadline.
    idle: Mutex<HashMap<u32, Vec<Job>>>,
    freed: Condvar,
    memory: Owned,
    device: Mutex<Owned>,
    _driver: Owned,
    /// Held while the card is closed.
    turn: Option<Turn>,
}

/// A card behind libtapasco. [`Library::open`](super::Library::open) gives one.
///
/// A transfer has no deadline, because the library offers none.
pub struct Card {
    shared: Arc<Shared>,
    info: DeviceInfo,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Card {
    pub(super) fn new(
        abi: Abi,
        device: Owned,
        driver: Owned,
        info: DeviceInfo,
    ) -> Result<Self, Error> {
        // SAFETY: `device` is live, and the result is a new memory object or null.
        let memory =
            unsafe { Owned::new((abi.get_default_memory)(device.handle), abi.memory_destroy) };
        let memory = memory.ok_or_else(|| abi.failure("find the card's memory"))?;
        let (idle, freed) = Default::default();
        Ok(Self {
            shared: Arc::new(Shared {
                abi,
                idle,
                freed,
                memory,
                device: device.into(),
                _driver: driver,
                turn: None,
            }),
            info,
        })
    }

    fn checked(&self, status: isize, action: &str) -> Result<(), Error> {
        if status < 0 { Err(self.shared.abi.failure(action)) } else { Ok(()) }
    }

    /// The id of the PE with the whole name `name`. The error is the library's message.
    fn id_of(&self, name: &str) -> Result<u32, String> {
        let (abi, name) =
            (&self.shared.abi, CString::new(name).map_err(|error| error.to_string())?);
        // SAFETY: the device is live and locked, and the name is a C string in UTF-8.
        let id = unsafe { (abi.device_get_pe_id)(lock(&self.shared.device).handle, name.as_ptr()) };
        u32::try_from(id).map_err(|_| abi.last_error())
    }

    /// An instance that was never taken from the library, if there is one.
    fn untouched(&self, id: u32) -> Result<Option<Job>, Error> {
        let (abi, mut job) = (&self.shared.abi, ptr::null_mut());
        // SAFETY: the device is live and locked, and `job` is there to be written.
        let known = unsafe {
            (abi.device_try_acquire_pe)(lock(&self.shared.device).handle, id as usize, &raw mut job)
        };
        if known {
            Ok((!job.is_null()).then_some(Job(job)))
        } else {
            Err(abi.failure(&format!("take PE {id}")))
        }
    }
}

impl Device for Card {
    fn info(&self) -> DeviceInfo {
        self.info.clone()
    }

    /// The ABI has no list of PEs, but its message for an unknown name quotes them all.
    fn inventory(&self) -> Result<Vec<PeInfo>, Error> {
        let message = self.id_of("").err().unwrap_or_default();
        let named = message
            .split('"')
            .skip(1)
            .step_by(2)
            .filter_map(|name| Some((name, self.id_of(name).ok()?)));
        let mut pes = named
            .map(|(name, id)| Ok(PeInfo::new(name, id, self.instances(id)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        pes.sort_by_key(|pe| pe.id);
        Ok(pes)
    }

    fn instances(&self, id: u32) -> Result<usize, Error> {
        // SAFETY: the device is live and locked.
        let count = unsafe {
            (self.shared.abi.device_num_pes)(lock(&self.shared.device).handle, id as usize)
        };
        self.checked(count, "count PEs").map(|()| count.unsigned_abs())
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        // The library rounds sizes up without looking for an overflow.
        if isize::try_from(bytes).is_err() {
            return Err(Error::OutOfMemory { requested: bytes });
        }
        // SAFETY: the memory object is live, and locks its allocator itself.
        match unsafe { (self.shared.abi.memory_allocate)(self.shared.memory.handle, bytes) } {
            u64::MAX => Err(match self.shared.abi.failure("allocate device memory") {
                Error::Device(cause) if cause.contains("No memory of size") => {
                    Error::OutOfMemory { requested: bytes }
                }
                other => other,
            }),
            address => Ok(address),
        }
    }

    fn free(&self, address: u64) -> Result<(), Error> {
        // SAFETY: as in `allocate`.
        self.checked(
            unsafe { (self.shared.abi.memory_free)(self.shared.memory.handle, address) },
            "free device memory",
        )
    }

    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        // For no bytes, the library can wait for an interrupt that never comes.
        if data.is_empty() {
            return Ok(());
        }
        // SAFETY: the memory object is live, and reads `data` only during the call.
        let status = unsafe {
            (self.shared.abi.memory_copy_to)(
                self.shared.memory.handle,
                data.as_ptr(),
                address,
                data.len(),
            )
        };
        self.checked(status, "copy to the card")
    }

    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the memory object is live, and writes `data` only during the call.
        let status = unsafe {
            (self.shared.abi.memory_copy_from)(
                self.shared.memory.handle,
                address,
                data.as_mut_ptr(),
                data.len(),
            )
        };
        self.checked(status, "copy from the card")
    }

    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        let idle = lock(&self.shared.idle).get_mut(&id).and_then(Vec::pop);
        let job = idle.map_or_else(|| self.untouched(id), |job| Ok(Some(job)))?.or_else(|| {
            let (left, none) = (
                deadline.saturating_duration_since(Instant::now()),
                |idle: &mut HashMap<_, Vec<_>>| idle.get(&id).is_none_or(Vec::is_empty),
            );
            let waited = self.shared.freed.wait_timeout_while(lock(&self.shared.idle), left, none);
            waited.unwrap_or_else(PoisonError::into_inner).0.get_mut(&id)?.pop()
        });
        Ok(job.map(|job| {
            Box::new(Held { shared: Arc::clone(&self.shared), id, job, started: None })
                as Box<dyn Instance>
        }))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.turn = Turn::take().ok().flatten();
        for job in lock(&self.idle).drain().flat_map(|(_, jobs)| jobs) {
            // SAFETY: the job is idle, so this does not block, and it is not used again.
            unsafe { (self.abi.job_release)(job.0, ptr::null_mut(), true) };
        }
    }
}

struct Held {
    shared: Arc<Shared>,
    id: u32,
    job: Job,
    /// When the running job began.
    started: Option<Instant>,
}

impl Held {
    /// Whether the PE has ended. It acknowledges the interrupt, and keeps the job and the instance.
    fn has_ended(&mut self, return_value: Option<&mut u64>) -> Result<bool, Error> {
        let return_value = return_value.map_or(ptr::null_mut(), ptr::from_mut);
        // SAFETY: the job is live and ours, and `return_value` is null or there to be written.
        match unsafe { (self.shared.abi.job_try_release)(self.job.0, return_value, false) } {
            ..0 => Err(self.shared.abi.failure("poll a PE")),
            status => Ok(status == 0),
        }
    }

    fn check_idle(&self) -> Result<(), Error> {
        self.started.map_or(Ok(()), |_| Err(Error::Device("the PE is still running".into())))
    }
}

impl Instance for Held {
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        self.check_idle()?;
        if let Some((index, write)) = arguments
            .iter()
            .enumerate()
            .find(|(index, write)| write.register != spec::register(*index))
        {
            let (expected, register) = (spec::register(index), write.register);
            return Err(Error::Device(format!(
                "libtapasco writes argument {index} only to {expected:#x}, not to {register:#x}"
            )));
        }
        let abi = &self.shared.abi;
        // SAFETY: each call hands back the list that it was given, and `job_start` takes it over
        // whether or not it succeeds. The job is live, ours and idle.
        let status = unsafe {
            let mut list = arguments.iter().fold((abi.job_param_new)(), |list, write| {
                (abi.job_param_single64)(write.value, list)
            });
            (abi.job_start)(self.job.0, &raw mut list)
        };
        if status < 0 {
            return Err(abi.failure("start a PE"));
        }
        self.started = Some(Instant::now());
        Ok(())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let started = self.started.ok_or_else(|| Error::Device("the PE was not started".into()))?;
        while !self.has_ended(None)? {
            match Instant::now() {
                now if now >= deadline => return Ok(false),
                now if now - started < SPIN => thread::yield_now(),
                _ => thread::sleep(PAUSE),
            }
        }
        self.started = None;
        Ok(true)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        let mut value = 0;
        self.check_idle().and_then(|()| self.has_ended(Some(&mut value))).map(|_| value)
    }
}

impl Drop for Held {
    /// A running job is leaked: every way to end it in the library waits for its interrupt. It keeps
    /// the card's file open, so the card stays ours too, until the process ends.
    fn drop(&mut self) {
        if self.started.is_none() {
            lock(&self.shared.idle).entry(self.id).or_default().push(Job(self.job.0));
            self.shared.freed.notify_all();
        } else {
            std::mem::forget(Arc::clone(&self.shared));
        }
    }
}
