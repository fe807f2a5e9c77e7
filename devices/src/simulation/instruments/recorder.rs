//! One instrument at work on one testbench.

use std::path::PathBuf;

use pqcha_runtime::Cycles;

use super::port_log::PortLogger;
use super::toggles::ToggleCounter;
use super::{Instrument, Reading};
use crate::cores::manifest::steps::{Program, Script};
use crate::cores::verilator::Built;
use crate::ports::Pins;
use crate::simulation::model::Model;

/// An instrument that has something to do in every cycle of a job.
pub(in crate::simulation) enum Recorder {
    Ports(PortLogger),
    Toggles(ToggleCounter),
    Saif { path: PathBuf, half_cycle_ps: u32, is_open: bool },
}

impl Recorder {
    /// Begins to record one job, which has `steps` if the core does. An instrument that looks only at the job's end needs no recorder.
    pub fn new(
        instrument: &Instrument,
        built: &Built,
        steps: Option<(&Script, &Program)>,
    ) -> Option<Self> {
        match instrument.clone() {
            Instrument::Ports => Some(Self::Ports(PortLogger::new(built, steps))),
            Instrument::Toggles { modules, cycles_per_sample } => {
                Some(Self::Toggles(ToggleCounter::new(modules, cycles_per_sample)))
            }
            Instrument::Saif { path, half_cycle_ps } => {
                Some(Self::Saif { path, half_cycle_ps, is_open: false })
            }
            Instrument::State { .. } => None,
        }
    }

    /// Looks at the model before a cycle. `job_cycle` is the number of that cycle, if it is one of those
    /// that count for the job.
    #[inline(never)]
    pub fn before_cycle(&mut self, model: &mut Model, job_cycle: Option<u64>) {
        match self {
            Self::Ports(_) => {}
            Self::Toggles(counter) => counter.before_cycle(model.state(), job_cycle),
            Self::Saif { path, half_cycle_ps, is_open } => {
                match (*is_open, job_cycle) {
                    (false, Some(_)) => model.open_saif(path, *half_cycle_ps),
                    (true, None) => model.close_saif(),
                    _ => {}
                }
                *is_open = job_cycle.is_some();
            }
        }
    }

    /// Looks at the pins just before the rising edge of the cycle `now`, which counts from power-up.
    #[inline(never)]
    pub fn at_edge(&mut self, pins: &Pins, now: u64) {
        if let Self::Ports(logger) = self {
            logger.sample(pins, now);
        }
    }

    /// Ends the record of a job that has started in `start_cycle`, and has taken `cycles`.
    pub fn finish(mut self, model: &mut Model, start_cycle: u64, cycles: Cycles) -> Reading {
        self.before_cycle(model, None);
        match self {
            Self::Ports(logger) => Reading::Ports(logger.finish(start_cycle, cycles).into()),
            Self::Toggles(counter) => Reading::Toggles(counter.finish()),
            Self::Saif { .. } => Reading::Saif,
        }
    }
}
