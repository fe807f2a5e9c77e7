//! Instruments that watch a simulated core while it runs a job: its ports, the toggles of its signals,
//! and what it holds afterwards.
//!
//! | Module | Job |
//! |---|---|
//! | this one | Which instruments there are, and what each gives |
//! | `recorder` | One instrument at work on one testbench |
//! | `port_log` | Logs addresses and handshakes, and compares two logs |
//! | `toggles` | Counts the bits that change in each cycle, by module |
//! | `signals` | The names of a model's variables, and which of them differ between two states |
//!
//! They may use `model`, and the crate's `cores` and `ports`.

mod port_log;
mod recorder;
mod signals;
mod toggles;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

pub use port_log::{PortDifference, PortLog};
pub(super) use recorder::Recorder;
pub use signals::{Signals, State};
pub use toggles::{Modules, Toggles};

/// What is to be recorded of each job. All but `Ports` need a core that is built for them, which
/// [`Setup::names_signals`](crate::Setup::names_signals) and
/// [`Setup::writes_saif`](crate::Setup::writes_saif) ask for.
#[derive(Clone)]
pub enum Instrument {
    /// It gives a [`Reading::Ports`].
    Ports,
    /// It gives a [`Reading::State`], after the core has idled with zeros on its data inputs.
    State {
        /// The least number of cycles that the core idles.
        idle_cycles: u32,
        /// It idles on until this many cycles have passed since its power-up. So free-running counters
        /// agree after two jobs of different lengths.
        until_cycle: u64,
    },
    /// It gives a [`Reading::Toggles`].
    Toggles {
        /// The modules for which it counts.
        modules: Arc<Modules>,
        /// The toggles of this many cycles are added up.
        cycles_per_sample: u64,
    },
    /// It writes the switching activity from the job's start to its end, and gives [`Reading::Saif`].
    Saif {
        /// The file.
        path: PathBuf,
        /// Half of the clock's period, in picoseconds.
        half_cycle_ps: u32,
    },
}

/// What an instrument has recorded of one job.
pub enum Reading {
    /// The addresses and handshakes of all ports.
    Ports(Box<PortLog>),
    /// All that the core holds after the job.
    State(State),
    /// The toggles of each cycle.
    Toggles(Toggles),
    /// The file has been written.
    Saif,
}

impl Reading {
    /// Returns the log of the ports, if it is one.
    pub fn into_ports(self) -> Option<PortLog> {
        if let Self::Ports(log) = self { Some(*log) } else { None }
    }

    /// Returns the state, if it is one.
    pub fn into_state(self) -> Option<State> {
        if let Self::State(state) = self { Some(state) } else { None }
    }

    /// Returns the toggles, if it has them.
    pub fn into_toggles(self) -> Option<Toggles> {
        if let Self::Toggles(toggles) = self { Some(toggles) } else { None }
    }
}

/// An instrument, with the way on which its readings leave the simulation.
#[derive(Clone)]
pub(crate) struct Observation {
    pub instrument: Instrument,
    /// The seed of the randomness that a masked core gets. With `None`, it gets zeros.
    pub mask_seed: Option<u64>,
    pub readings: Sender<Reading>,
}
