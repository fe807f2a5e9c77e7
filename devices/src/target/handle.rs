//! An open device with its executor, or the reference model.

use std::sync::Arc;

use pqcha_results::Provenance;
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Backend, Device, Error, Executor, Options};
use pqcha_software::Model;

use super::mapping::Mapping;
use super::name::DeviceName;
use crate::cores::manifest::Profile;
use crate::simulation::{Conditions, Core};

/// The conditions under which a simulation runs a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Probe {
    /// The call runs under the conditions that the user has set.
    #[default]
    Plain,
    /// The call also runs with stalls and from other power-ups. A difference between the results is
    /// an [`Error::Hardware`].
    CrossChecked,
    /// The call also runs once with stalls. That costs far less than a whole cross-check.
    Stalled,
}

/// What a target has beyond its executor if it is a simulation.
pub(super) struct Simulation {
    /// The conditions that the user has set.
    pub conditions: Conditions,
    /// The executor for [`Probe::CrossChecked`].
    pub cross_checking: Executor,
    /// The executor for [`Probe::Stalled`].
    pub stalling: Executor,
    pub cores: Vec<Arc<Core>>,
    /// The options of its executors.
    pub options: Options,
}

impl Simulation {
    pub fn core_of(&self, pe: &PeSpec) -> Option<&Arc<Core>> {
        self.cores.iter().find(|core| core.manifest.pe.id == pe.id)
    }
}

/// Something to run calls on: a device with its executor, or the reference model.
pub struct Target {
    /// The device's executor. The reference model has none.
    executor: Option<Executor>,
    /// The model that answers the calls if there is no executor.
    model: Model,
    /// Whether the PEs are described by manifests or by a user's kernels.
    has_cores: bool,
    /// The ids of the Verilog cores on a TaPaSCo card.
    verilog_ids: Vec<u32>,
    simulation: Option<Simulation>,
    /// The cores and tools of a device that is no simulation, as they were when it was opened.
    provenance: Provenance,
}

impl Target {
    /// Makes a target of the caller's own device, which holds the built-in PEs or some of them.
    pub fn new(device: Arc<dyn Device>, options: Options) -> Self {
        Self { executor: Some(Executor::new(device, options)), ..Self::reference_model() }
    }

    pub(super) fn reference_model() -> Self {
        Self {
            executor: None,
            model: Model::default(),
            has_cores: false,
            verilog_ids: Vec::new(),
            simulation: None,
            provenance: Provenance::of_this_process(),
        }
    }

    pub(super) fn simulated(executor: Executor, simulation: Simulation) -> Self {
        Self {
            executor: Some(executor),
            has_cores: true,
            simulation: Some(simulation),
            ..Self::reference_model()
        }
    }

    pub(super) fn simulation(&self) -> Option<&Simulation> {
        self.simulation.as_ref()
    }

    /// Takes the device to hold `pes`, in place of the built-in PEs. Of the target, only the device and
    /// its options are kept.
    pub fn with_cores(self, pes: Vec<PeSpec>) -> Self {
        let executor = self.executor.map(|executor| executor.with_pes(pes));
        Self { executor, has_cores: true, ..Self::reference_model() }
    }

    pub(super) fn with_verilog_ids(self, verilog_ids: Vec<u32>) -> Self {
        Self { verilog_ids, ..self }
    }

    pub(super) fn with_provenance(self, provenance: Provenance) -> Self {
        Self { provenance, ..self }
    }

    /// Says what a result on this target is of. Of a simulation's cores, only those count that have been
    /// built, so ask for this after the calls.
    pub fn provenance(&self) -> Provenance {
        let mut provenance = self.provenance.clone();
        for core in self.simulation.iter().flat_map(|simulation| &simulation.cores) {
            core.add_to(&mut provenance);
        }
        provenance
    }

    /// Looks for one built-in PE under the id or name that `mapping` gives.
    pub fn map(self, mapping: &Mapping) -> Result<Self, Error> {
        let Some(executor) = self.executor else {
            return Err(Error::InvalidCall("the reference model has no PEs to map".into()));
        };
        let id = mapping.id_on(executor.device())?;
        let mut pes = executor.pes().to_vec();
        for pe in &mut pes {
            if pe.name == mapping.pe {
                pe.id = id;
            }
        }
        Ok(Self { executor: Some(executor.with_pes(pes)), ..self })
    }

    pub(super) fn map_all(mut self, mappings: &[Mapping]) -> Result<Self, Error> {
        for mapping in mappings {
            self = self.map(mapping)?;
        }
        Ok(self)
    }

    /// Returns the device's name, which every output carries.
    pub fn name(&self) -> String {
        match &self.executor {
            Some(executor) => executor.device().info().name,
            None => DeviceName::Software.to_string(),
        }
    }

    /// Returns the device's name for people to read. It never lets a stand-in pass for a card.
    pub fn label(&self) -> String {
        if self.is_stand_in() { format!("{} (emulated)", self.name()) } else { self.name() }
    }

    /// Tells whether the device has a card's name and is no card, because `pqcha exec` stands in for
    /// the driver.
    pub fn is_stand_in(&self) -> bool {
        let Some(executor) = &self.executor else { return false };
        let info = executor.device().info();
        matches!(info.name.parse(), Ok(DeviceName::Tapasco(_))) && !info.physical
    }

    /// Tells whether the PEs are described by manifests or by a user's kernels. Otherwise they are the
    /// built-in PEs.
    pub fn has_cores(&self) -> bool {
        self.has_cores
    }

    /// Returns what answers the calls: the executor, or the reference model.
    pub fn backend(&self) -> &dyn Backend {
        match &self.executor {
            Some(executor) => executor,
            None => &self.model,
        }
    }

    /// Returns the executor, unless the target is the reference model.
    pub fn executor(&self) -> Option<&Executor> {
        self.executor.as_ref()
    }

    /// Returns the executor that runs calls as `probe` says. A device that is no simulation has only
    /// its usual [`executor`](Self::executor), and returns that.
    pub fn executor_for(&self, probe: Probe) -> Option<&Executor> {
        match (&self.simulation, probe) {
            (Some(simulation), Probe::CrossChecked) => Some(&simulation.cross_checking),
            (Some(simulation), Probe::Stalled) => Some(&simulation.stalling),
            _ => self.executor(),
        }
    }

    /// Returns the conditions that the user has set, if the target is a simulation.
    pub fn conditions(&self) -> Option<Conditions> {
        self.simulation.as_ref().map(|simulation| simulation.conditions)
    }

    /// Returns the names of the units whose busy cycles a simulation of `pe` counts, if it counts any.
    pub fn profile(&self, pe: &PeSpec) -> Option<&Profile> {
        let core = self.simulation.as_ref()?.core_of(pe)?;
        core.manifest.profile.as_ref()
    }

    /// Counts the AXI masters of one instance of `pe`.
    ///
    /// TaPaSCo gives an HLS kernel one master for each buffer of its `function`. Nothing is known of
    /// the ports of a Verilog core on a card, so it is taken to have one.
    pub fn masters(&self, pe: &PeSpec, function: &Function) -> usize {
        if let Some(simulation) = &self.simulation {
            return simulation.core_of(pe).and_then(|core| core.master_count().ok()).unwrap_or(1);
        }
        if function.has_count() || self.verilog_ids.contains(&pe.id) {
            return 1;
        }
        function.arguments.iter().filter(|argument| argument.kind.buffer().is_some()).count()
    }

    /// Clears and frees the device memory that the target's executors have kept. It goes on after an
    /// error, and returns the first.
    pub fn give_back(&self) -> Result<(), Error> {
        let Some(executor) = &self.executor else { return Ok(()) };
        let mut results = vec![executor.give_back()];
        if let Some(simulation) = &self.simulation {
            results.push(simulation.cross_checking.give_back());
            results.push(simulation.stalling.give_back());
        }
        for result in results {
            result?;
        }
        Ok(())
    }
}
