//! Finds out whether a simulated core fails because of its manifest.
//!
//! The failed call is made again on new instances, each with one small change to the manifest. The
//! manifest is blamed only if the call fails without the change, and is right with it. So a core that is
//! wrong in itself keeps the blame.
//!
//! | Module | Job |
//! |---|---|
//! | `change` | One change: what it does to a manifest, and how a user would write it |
//! | `search` | Which changes are tried, and in which order |

mod change;
mod search;

use std::fmt;
use std::sync::Arc;

use change::Change;
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Calling, Executor};
use search::Search;

use super::handle::{Simulation, Target};
use crate::cores::manifest::title;
use crate::simulation::{Conditions, Core, rtl_card};

/// A call gets at most this many cycles in a trial. Many trials are made, and each may hang.
const MOST_CYCLES: u64 = 2_000_000;

/// A change to a manifest with which a failed call is right. It prints as a sentence that says so.
#[derive(Clone)]
pub struct Amendment {
    core: Arc<Core>,
    /// The index of the function in the core's manifest.
    function: usize,
    change: Change,
}

impl fmt::Display for Amendment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let manifest = &self.core.manifest;
        let cause = self.change.describe(&manifest.pe.functions[self.function]);
        write!(f, "the manifest is the likely cause: {}", manifest.error_in(self.function, cause))
    }
}

/// What a manifest has to do with a failure.
pub enum ManifestFinding {
    /// The manifest is the cause.
    Cause(Amendment),
    /// No change has helped, but this sentence names registers that the core reads and the manifest
    /// leaves out. They may be meant to stay 0.
    Remark(String),
}

impl ManifestFinding {
    /// Adds the finding to the `message` of a fault: a cause in front of it, and a remark behind it.
    pub fn add_to(&self, message: &mut String) {
        *message = match self {
            Self::Cause(amendment) => format!("{amendment}. As the manifest is, {message}"),
            Self::Remark(remark) => format!("{message}; {remark}"),
        };
    }
}

/// How the call that has failed was started.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Started {
    /// It had a start of its own.
    Alone,
    /// It has shared its start with other calls.
    InBatch,
}

impl Target {
    /// Looks for a mistake in the manifest of `pe` that makes a call of `function` fail. It finds none
    /// unless that is a user's core with registers, in a simulation.
    ///
    /// `trial` makes the call on an executor that has only this core. Its error tells one wrong result
    /// from another. It should make the call twice, since some cores fail only their second job.
    pub fn examine_manifest<Wrong: PartialEq>(
        &self,
        pe: &PeSpec,
        function: &Function,
        started: Started,
        trial: impl Fn(&Executor) -> Result<(), Wrong>,
    ) -> Option<ManifestFinding> {
        let simulation = self.simulation()?;
        let core = simulation.core_of(pe)?;
        let manifest = &core.manifest;
        if manifest.is_built_in() || manifest.script.is_some() {
            return None;
        }
        let functions = &manifest.pe.functions;
        let index = functions.iter().position(|other| title(other) == title(function))?;
        let search = Search {
            control: &manifest.control,
            function,
            address_bits: core.control_address_bits().ok()?,
            trial: &|changes| Some(trial(&simulation.open_with(core, index, changes)?)),
        };
        match search.run(started) {
            Ok(change) => {
                let amendment = Amendment { core: Arc::clone(core), function: index, change };
                Some(ManifestFinding::Cause(amendment))
            }
            Err(unwritten) if unwritten.is_empty() => None,
            Err(unwritten) => {
                let offsets: Vec<_> =
                    unwritten.iter().map(|offset| format!("{offset:#x}")).collect();
                Some(ManifestFinding::Remark(format!(
                    "the result changes with a write to {}, which the manifest never writes",
                    offsets.join(" or ")
                )))
            }
        }
    }

    /// Opens a new instance of the core whose manifest has `amendment`.
    pub fn amended(&self, amendment: &Amendment) -> Option<Executor> {
        let Amendment { core, function, change } = amendment;
        self.simulation()?.open_with(core, *function, std::slice::from_ref(change))
    }
}

impl Simulation {
    /// Opens one new instance of `core`, with `changes` to the function at the index `function`.
    ///
    /// It has no stalls, since a change would move them, and so could hide a fault by chance.
    fn open_with(&self, core: &Core, function: usize, changes: &[Change]) -> Option<Executor> {
        let mut core = core.clone();
        core.coverage = None;
        for change in changes {
            change.apply(&mut core.manifest, function);
        }
        let usual_limit = self.conditions.max_cycles.or(core.manifest.max_cycles);
        let conditions = Conditions {
            power_up: self.conditions.power_up,
            max_cycles: Some(usual_limit.unwrap_or(MOST_CYCLES).min(MOST_CYCLES)),
            ..self.conditions.calm()
        };
        let pes = vec![core.manifest.pe.clone()];
        let card = rtl_card(&[Arc::new(core)], conditions, 1).ok()?;
        let mut options = self.options.clone();
        options.calling = Calling::default();
        Some(Executor::new(Arc::new(card), options).with_pes(pes))
    }
}
