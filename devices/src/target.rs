//! An open device, or the reference model.

use std::sync::Arc;
use std::thread::available_parallelism;

use pqcha_card::Card;
#[cfg(unix)]
use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{Backend, Device, Error, Executor, Op, Options, Scheme};
use pqcha_software::Model;

use crate::{DeviceName, Mapping};

/// Something to run NIST calls on: a device with its executor, or the reference model.
pub struct Target {
    executor: Option<Executor>,
    model: Model,
}

impl Target {
    /// Opens the device. It never falls back to another one.
    pub fn open(name: DeviceName, options: Options) -> Result<Self, Error> {
        Ok(match name {
            DeviceName::Virtual => {
                let instances = available_parallelism().map_or(2, |cores| cores.get().max(2));
                Self::new(Arc::new(Card::builder().builtin(instances).build()), options)
            }
            DeviceName::Software => Self { executor: None, model: Model::default() },
            #[cfg(unix)]
            DeviceName::Tapasco(index) => {
                Self::new(Arc::new(Library::find()?.open(index)?), options)
            }
            #[cfg(not(unix))]
            DeviceName::Tapasco(_) => {
                return Err(Error::Device("TaPaSCo runs only on Linux".into()));
            }
        })
    }

    /// A target for a device of the caller's own, which holds the built-in PEs or some of them.
    pub fn new(device: Arc<dyn Device>, options: Options) -> Self {
        Self { executor: Some(Executor::new(device, options)), model: Model::default() }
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
