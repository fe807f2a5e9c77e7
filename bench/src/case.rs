//! One operation of one scheme, and the PE and device that run it.

use pqcha_devices::Target;
use pqcha_devices::cores::manifest::Profile;
use pqcha_results::Source;
use pqcha_runtime::spec::{Function, Kind, PeSpec};
use pqcha_runtime::{DeviceInfo, Executor, Op, Scheme};

use crate::BenchError;

/// It outlives the device, which cold calls need for themselves.
pub(crate) struct Case {
    pub scheme: Scheme,
    pub op: Op,
    pub pe: PeSpec,
    pub function: Function,
    pub profile: Option<Profile>,
    /// Those of one instance.
    pub masters: usize,
    /// That of the simulation, or else the one that a simulation would have.
    pub memory_latency: u32,
}

impl Case {
    pub fn find(target: &Target, (scheme, op): (Scheme, Op)) -> Result<Self, BenchError> {
        let (pe, function) = executor(target)?.find(scheme, op)?;
        let profile = target.profile(pe).cloned();
        Ok(Self {
            scheme,
            op,
            pe: pe.clone(),
            function: function.clone(),
            profile,
            masters: target.masters(pe, function),
            memory_latency: target.conditions().unwrap_or_default().latency,
        })
    }

    /// Whether the PE is told of a batch under one key, and so can skip work that software does.
    pub fn keeps_key(&self) -> bool {
        self.function.arguments.iter().any(|argument| argument.kind == Kind::SameKey)
    }
}

pub(crate) fn executor(target: &Target) -> Result<&Executor, BenchError> {
    let no_pes = || format!("`{}` has no PEs to time: choose a card with --device", target.name());
    target.executor().ok_or_else(|| BenchError::Usage(no_pes()))
}

/// That of a time on the host's clock.
pub(crate) fn source(info: &DeviceInfo) -> Source {
    if info.physical { Source::Measured } else { Source::Emulated }
}
