//! An open device, or the reference model.

use std::sync::Arc;

use crate::cores::manifest::{Profile, title};
use crate::simulation::{Conditions, Core};
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Backend, Device, Error, Executor, Op, Options, Scheme};
use pqcha_software::Model;

use crate::{DeviceName, Mapping};

/// Under which conditions a simulation runs a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Probe {
    /// Those that the user has set.
    #[default]
    Plain,
    /// With no stalls, so that cycles can be compared.
    Calm,
    /// Also with stalls and from other power-ups. A difference is an [`Error::Hardware`].
    CrossChecked,
}

pub(crate) struct Simulation {
    pub conditions: Conditions,
    /// The calm executor and the one that cross-checks.
    pub others: [Executor; 2],
    /// By the ids of the cores.
    pub profiles: Vec<(u32, Profile)>,
    pub cores: Vec<Arc<Core>>,
}

/// Something to run NIST calls on: a device with its executor, or the reference model.
pub struct Target {
    executor: Option<Executor>,
    model: Model,
    /// Its PEs are those of manifests, and not the built-in ones.
    has_cores: bool,
    /// The ids of the Verilog cores on a card.
    pub(crate) verilog_ids: Vec<u32>,
    simulation: Option<Simulation>,
}

#[doc(hidden)]
impl Target {
    pub(crate) fn of(executor: Option<Executor>) -> Self {
        Self {
            executor,
            model: Model::default(),
            has_cores: false,
            verilog_ids: Vec::new(),
            simulation: None,
        }
    }

    pub fn with_cores(self, pes: Vec<PeSpec>) -> Self {
        Self { has_cores: true, ..Self::of(self.executor.map(|executor| executor.with_pes(pes))) }
    }

    pub(crate) fn simulated(executor: Executor, simulation: Simulation) -> Self {
        Self { has_cores: true, simulation: Some(simulation), ..Self::of(Some(executor)) }
    }

    pub fn has_cores(&self) -> bool {
        self.has_cores
    }

    /// Whether it is called as a card is, and there is no card: `pqcha exec` stands behind the driver.
    pub fn is_stand_in(&self) -> bool {
        let is_card = matches!(self.name().parse(), Ok(DeviceName::Tapasco(_)));
        is_card && self.executor.iter().any(|executor| !executor.device().info().physical)
    }

    /// Its name for people, which never lets a stand-in pass for a card.
    pub fn label(&self) -> String {
        if self.is_stand_in() { format!("{} (emulated)", self.name()) } else { self.name() }
    }

    /// Those of a simulation.
    pub fn conditions(&self) -> Option<Conditions> {
        Some(self.simulation.as_ref()?.conditions)
    }

    /// What the counts in a simulated PE's `Cycles::busy` are of.
    pub fn profile(&self, pe: &PeSpec) -> Option<&Profile> {
        self.simulation.as_ref()?.profiles.iter().find(|it| it.0 == pe.id).map(|it| &it.1)
    }

    /// How many masters an instance of `pe` has. TaPaSCo gives an HLS kernel one for each buffer. Of
    /// a Verilog core on a card nothing is known, so it is taken to have one.
    pub fn masters(&self, pe: &PeSpec, function: &Function) -> usize {
        if let Some(simulation) = &self.simulation {
            let core = simulation.cores.iter().find(|core| core.manifest.pe.id == pe.id);
            return core.and_then(|core| core.masters().ok()).unwrap_or(1);
        }
        if function.has_count() || self.verilog_ids.contains(&pe.id) {
            return 1;
        }
        function.arguments.iter().filter(|argument| argument.kind.buffer().is_some()).count()
    }

    /// Where `probe` cannot be had, it is the usual one.
    pub fn executor_for(&self, probe: Probe) -> Option<&Executor> {
        match (self.simulation.as_ref().map(|it| &it.others), probe) {
            (Some([calm, _]), Probe::Calm) => Some(calm),
            (Some([_, checking]), Probe::CrossChecked) => Some(checking),
            _ => self.executor(),
        }
    }

    fn functions(&self) -> impl Iterator<Item = (&PeSpec, &Function)> {
        let pes = self.executor.iter().flat_map(Executor::pes);
        pes.flat_map(|pe| pe.functions.iter().map(move |function| (pe, function)))
    }

    /// The function that is called `name`, such as `shake128` or `ml-kem-768.encaps`.
    pub fn function(&self, name: &str) -> Option<(&PeSpec, &Function)> {
        self.functions().find(|(_, function)| title(function) == name)
    }

    /// Whether some PE is described for the call, be it on the device or not.
    pub fn describes(&self, scheme: Scheme, op: Op) -> bool {
        self.executor.as_ref().is_none_or(|executor| executor.find(scheme, op).is_ok())
    }

    /// Clears and frees the device memory that its executors have kept.
    pub fn give_back(&self) -> Result<(), Error> {
        let others = self.simulation.iter().flat_map(|it| &it.others);
        self.executor
            .iter()
            .chain(others)
            .map(|it| it.give_back().map(drop))
            .fold(Ok(()), Result::and)
    }

    /// Names the first PE for `calls` of which the device has some instances, but fewer than `wanted`.
    pub fn fewer_instances(&self, calls: &[(Scheme, Op)], wanted: usize) -> Option<String> {
        let executor = self.executor.as_ref()?;

        calls.iter().find_map(|&(scheme, op)| {
            let held = self.instances(scheme, op).ok().filter(|held| (1..wanted).contains(held))?;
            let pe = &executor.find(scheme, op).ok()?.0.name;
            Some(format!("--pes asks for {wanted} instances, and the device has {held} of `{pe}`"))
        })
    }

    /// Its functions, as a sentence.
    pub fn offer(&self) -> String {
        let titles: Vec<_> = self.functions().map(|(_, function)| title(function)).collect();
        format!("the device offers {}", titles.join(", "))
    }
}

impl Target {
    /// A target for a device of the caller's own, which holds the built-in PEs or some of them.
    pub fn new(device: Arc<dyn Device>, options: Options) -> Self {
        Self::of(Some(Executor::new(device, options)))
    }

    /// Looks for one PE under another id or name.
    pub fn map(self, mapping: &Mapping) -> Result<Self, Error> {
        let executor = self
            .executor
            .ok_or_else(|| Error::InvalidCall("the reference model has no PEs to map".into()))?;
        let (id, mut pes) = (mapping.id_on(executor.device())?, executor.pes().to_vec());
        pes.iter_mut().filter(|pe| pe.name == mapping.pe).for_each(|pe| pe.id = id);
        Ok(Self { executor: Some(executor.with_pes(pes)), ..self })
    }

    /// The name that every output carries.
    pub fn name(&self) -> String {
        let device = |executor: &Executor| executor.device().info().name;
        self.executor.as_ref().map_or_else(|| DeviceName::Software.to_string(), device)
    }

    /// What answers the calls.
    pub fn backend(&self) -> &dyn Backend {
        match &self.executor {
            Some(executor) => executor,
            None => &self.model,
        }
    }

    /// The executor, unless the target is the reference model.
    pub fn executor(&self) -> Option<&Executor> {
        self.executor.as_ref()
    }

    /// How many instances give `op` of `scheme`. The model counts as one.
    pub fn instances(&self, scheme: Scheme, op: Op) -> Result<usize, Error> {
        let Some(executor) = &self.executor else { return Ok(1) };
        executor.find(scheme, op).map_or(Ok(0), |(pe, _)| executor.device().instances(pe.id))
    }

    /// Drops from `calls` those that the device has no PE for, and says in words what they were.
    /// It is an error if none is left.
    pub fn keep_held(&self, calls: &mut Vec<(Scheme, Op)>) -> Result<Option<String>, Error> {
        let mut lacking = Vec::new();
        for (scheme, op) in std::mem::take(calls) {
            if self.instances(scheme, op)? > 0 {
                calls.push((scheme, op))
            } else {
                lacking.push((scheme, op))
            }
        }
        let describe = |of_scheme: &[(Scheme, Op)]| match of_scheme {
            [(scheme, _), _, _] => scheme.to_string(),
            _ => format!(
                "{} {}",
                of_scheme[0].0,
                of_scheme.iter().map(|(_, op)| op.name()).collect::<Vec<_>>().join(" and ")
            ),
        };
        let words =
            lacking.chunk_by(|a, b| a.0 == b.0).map(describe).collect::<Vec<_>>().join(", ");
        match (calls.is_empty(), lacking.is_empty()) {
            (_, true) => Ok(None),
            (false, false) => {
                Ok(Some(format!("not run, because the device has no PE for them: {words}")))
            }
            (true, false) => Err(Error::Device(format!(
                "the device has none of the PEs to run\n  {}",
                Self::WHEN_MISSING
            ))),
        }
    }

    /// What a user can do about [`Error::MissingPe`].
    pub const WHEN_MISSING: &str = "load a bitstream with the PE, or give its id with --map; \
        `pqcha status` lists the PEs, and `kat` and `bench` take --op";
}
