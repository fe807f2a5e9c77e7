//! Lends out the instances of one PE, each to one caller at a time.

use std::sync::Arc;
use std::time::Instant;

use pqcha_runtime::{Cycles, Error, Extent, Instance, PeInfo, RegisterWrite};

use super::watched::Watched;

type FreeInstances = Arc<Watched<Vec<Box<dyn Instance>>>>;

/// All instances of one PE.
pub(super) struct Pool {
    pub info: PeInfo,
    free: FreeInstances,
}

impl Pool {
    pub fn new(id: u32, name: String, instances: Vec<Box<dyn Instance>>) -> Self {
        let info = PeInfo::new(name, id, instances.len());
        Self { info, free: Arc::new(Watched::new(instances)) }
    }

    /// Waits for a free instance, and lends it out. Returns `None` if `deadline` comes first.
    pub fn acquire(&self, deadline: Instant) -> Option<Box<dyn Instance>> {
        let instance = self.free.wait_with_deadline(deadline, |free| !free.is_empty())?.pop()?;
        let lease =
            Lease { instance: Some(instance), is_running: false, pool: Arc::clone(&self.free) };
        Some(Box::new(lease))
    }
}

/// An instance that is lent out. Dropping the lease returns it to the pool, unless its job still runs.
struct Lease {
    /// The instance. It is `None` only while the lease is being dropped.
    instance: Option<Box<dyn Instance>>,
    /// Whether a job has been started and has not yet ended.
    is_running: bool,
    pool: FreeInstances,
}

impl Lease {
    /// Returns the instance. Fails if it has a job under way.
    fn idle_instance(&mut self) -> Result<&mut Box<dyn Instance>, Error> {
        match &mut self.instance {
            Some(instance) if !self.is_running => Ok(instance),
            _ => Err(Error::Device("the PE is still running".into())),
        }
    }

    /// Returns the instance. Fails unless it has a job under way.
    fn running_instance(&mut self) -> Result<&mut Box<dyn Instance>, Error> {
        match &mut self.instance {
            Some(instance) if self.is_running => Ok(instance),
            _ => Err(Error::Device("the PE was not started".into())),
        }
    }
}

impl Instance for Lease {
    fn declare(&mut self, buffers: &dyn Fn() -> Vec<Extent>) {
        if let Some(instance) = &mut self.instance {
            instance.declare(buffers);
        }
    }

    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        self.idle_instance()?.start(arguments)?;
        self.is_running = true;
        Ok(())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let result = self.running_instance()?.wait(deadline);
        let has_ended = matches!(result, Ok(true) | Err(Error::Hardware(_)));
        self.is_running = !has_ended;
        result
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.idle_instance()?.return_value()
    }

    fn cycles(&self) -> Option<Cycles> {
        self.instance.as_ref()?.cycles()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.is_running
            && let Some(instance) = self.instance.take()
        {
            self.pool.update(|free| free.push(instance));
        }
    }
}
