//! A new instance of a simulated core, with an instrument on it.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Error, Executor};

use super::handle::Target;
use crate::simulation::{Conditions, Core, Instrument, Observation, Reading, Signals, rtl_card};

/// One instance that has just powered up. Its stalls and its masks do not depend on its jobs' inputs, so
/// two such instances differ only by what they are given.
pub struct Observed {
    executor: Executor,
    readings: Receiver<Reading>,
}

impl Observed {
    /// Returns the executor that makes calls on the instance.
    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    /// Takes the reading of the oldest job that has ended without a fault.
    pub fn take_reading(&self) -> Option<Reading> {
        self.readings.try_recv().ok()
    }
}

impl Target {
    /// Powers up an instance of the simulated core `pe`, on which `instrument` records each job. A masked
    /// core gets the randomness of `mask_seed`, or zeros if there is none. Up to `batch` calls share a start.
    ///
    /// # Errors
    /// It fails if the target is no simulation of `pe`.
    pub fn observe(
        &self,
        pe: &PeSpec,
        instrument: Instrument,
        conditions: Conditions,
        mask_seed: Option<u64>,
        batch: NonZeroUsize,
    ) -> Result<Observed, Error> {
        let (sender, readings) = mpsc::channel();
        let mut core = Core::clone(self.simulated_core(pe)?);
        core.observation = Some(Observation { instrument, mask_seed, readings: sender });
        let card = rtl_card(&[Arc::new(core)], conditions, 1)?;

        let simulation = self.simulation();
        let mut options =
            simulation.map(|simulation| simulation.options.clone()).unwrap_or_default();
        options.calling.batch = batch;
        let executor = Executor::new(Arc::new(card), options).with_pes(vec![pe.clone()]);
        Ok(Observed { executor, readings })
    }

    /// Lists the signals of the simulated core `pe`.
    ///
    /// # Errors
    /// It fails unless the target was opened with [`Setup::names_signals`](crate::Setup::names_signals).
    pub fn signals(&self, pe: &PeSpec) -> Result<Signals, Error> {
        self.simulated_core(pe)?.signals()
    }

    fn simulated_core(&self, pe: &PeSpec) -> Result<&Arc<Core>, Error> {
        let core = self.simulation().and_then(|simulation| simulation.core_of(pe));
        core.ok_or_else(|| Error::Unsupported(format!("`{}` is no simulated core", pe.name)))
    }
}
