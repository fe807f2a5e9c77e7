//! One PE instance of an open card, as an [`Instance`].
#![allow(unsafe_code, reason = "calls libtapasco")]

use std::ptr;
use std::sync::Arc;
use std::time::Instant;

use super::abi::Abi;
use super::handles::{CardHandles, Job};
use crate::{Error, Instance, RegisterWrite, spec};

/// A PE instance that has been taken from a card.
pub(super) struct CardInstance {
    card: Arc<CardHandles>,
    pe_id: u32,
    job: Job,
    /// When the running job began, or `None` if the instance is idle.
    running_since: Option<Instant>,
}

impl CardInstance {
    pub fn new(card: Arc<CardHandles>, pe_id: u32, job: Job) -> Self {
        Self { card, pe_id, job, running_since: None }
    }

    fn check_idle(&self) -> Result<(), Error> {
        match self.running_since {
            Some(_) => Err(Error::Device("the PE is still running".into())),
            None => Ok(()),
        }
    }
}

/// Says whether the PE of `job` has ended. If it has, this acknowledges the interrupt and fills in
/// `return_value`. The job keeps its instance in either case.
fn has_ended(abi: &Abi, job: &mut Job, return_value: Option<&mut u64>) -> Result<bool, Error> {
    let return_value = return_value.map_or(ptr::null_mut(), ptr::from_mut);
    let release_instance = false;
    // SAFETY: the job is live and ours, and `return_value` is null or valid for a write.
    let status = unsafe { (abi.job_try_release)(job.handle, return_value, release_instance) };
    abi.check(status, "poll a PE")?;
    Ok(status == 0)
}

/// Fails unless `arguments` go to TaPaSCo's registers in order. The library can write no others.
fn check_registers(arguments: &[RegisterWrite]) -> Result<(), Error> {
    for (index, argument) in arguments.iter().enumerate() {
        let expected = spec::register(index);
        let register = argument.register;
        if register != expected {
            return Err(Error::Device(format!(
                "libtapasco writes argument {index} only to {expected:#x}, not to {register:#x}"
            )));
        }
    }
    Ok(())
}

impl Instance for CardInstance {
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        self.check_idle()?;
        check_registers(arguments)?;
        let abi = &self.card.abi;
        // SAFETY: each call hands back the list that it was given, and `job_start` takes the list over
        // whether or not it succeeds. The job is live, ours and idle.
        let status = unsafe {
            let mut list = (abi.job_param_new)();
            for argument in arguments {
                list = (abi.job_param_single64)(argument.value, list);
            }
            (abi.job_start)(self.job.handle, &raw mut list)
        };
        abi.check(status, "start a PE")?;
        self.running_since = Some(Instant::now());
        Ok(())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let Some(started) = self.running_since else {
            return Err(Error::Device("the PE was not started".into()));
        };
        // The job is lent to the poller, which uses it only until `wait` returns.
        let mut job = Job { handle: self.job.handle };
        let abi = self.card.abi;
        let poll = move || has_ended(&abi, &mut job, None);
        let is_over = self.card.poller.wait(started, deadline, poll)?;
        if is_over {
            self.running_since = None;
        }
        Ok(is_over)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.check_idle()?;
        let mut value = 0;
        has_ended(&self.card.abi, &mut self.job, Some(&mut value))?;
        Ok(value)
    }
}

impl Drop for CardInstance {
    fn drop(&mut self) {
        if self.running_since.is_none() {
            self.card.put_back(self.pe_id, Job { handle: self.job.handle });
        } else {
            // A running job is leaked, because every way to end it in the library waits for its
            // interrupt. The job keeps the card's file open, so we keep the card until the process ends.
            std::mem::forget(Arc::clone(&self.card));
        }
    }
}
