//! One operation of one scheme, and the PE that runs it.

use pqcha_devices::Target;
use pqcha_devices::cores::manifest::Profile;
use pqcha_runtime::spec::{Function, Kind, PeSpec};
use pqcha_runtime::{Op, Scheme};

use crate::error::BenchError;
use crate::settings::Settings;
use crate::target::executor_of;
use crate::worker::WorkloadSpec;
use crate::workload::MESSAGE_BYTES;

/// One operation of one scheme, with a copy of all that its device knows about it. So a case
/// outlives the device, which cold calls need for themselves.
pub(super) struct Case {
    pub scheme: Scheme,
    pub op: Op,
    pub pe: PeSpec,
    pub function: Function,
    /// The units whose busy cycles a simulation counts.
    pub profile: Option<Profile>,
    /// The AXI masters of one instance.
    pub masters: usize,
    pub is_simulated: bool,
    /// The memory's latency in the simulation, or else the one that a simulation has by default.
    pub memory_latency: u32,
}

impl Case {
    pub fn find(target: &Target, scheme: Scheme, op: Op) -> Result<Self, BenchError> {
        let (pe, function) = executor_of(target)?.find(scheme, op)?;
        Ok(Self {
            scheme,
            op,
            pe: pe.clone(),
            function: function.clone(),
            profile: target.profile(pe).cloned(),
            masters: target.masters(pe, function),
            is_simulated: target.conditions().is_some(),
            memory_latency: target.conditions().unwrap_or_default().latency,
        })
    }

    /// Describes `count` requests that the PE takes. Software gets the same ones.
    pub fn workload(&self, settings: &Settings, seed: u64, count: usize) -> WorkloadSpec {
        let workload = WorkloadSpec::new(self.scheme, self.op, seed, count, settings.keys());
        workload.with_messages(self.message_bytes())
    }

    /// Writes a note if the PE does not take messages of the usual length.
    pub fn note_on_messages(&self) -> Option<String> {
        let Self { scheme, op, .. } = self;
        let bytes = self.message_bytes();
        (bytes != MESSAGE_BYTES).then(|| {
            format!("{scheme} {op} has messages of {bytes} bytes, since its PE takes none of {MESSAGE_BYTES}")
        })
    }

    fn message_bytes(&self) -> usize {
        self.function.limits.message.nearest(MESSAGE_BYTES)
    }

    /// Tells whether the PE hears that a batch has one key, and so can skip work that software does.
    pub fn keeps_key(&self) -> bool {
        self.function.arguments.iter().any(|argument| argument.kind == Kind::SameKey)
    }

    /// Makes the error for a case that has been timed, and has no sample.
    pub fn no_samples(&self) -> BenchError {
        BenchError::Software(format!("{} {} has no samples", self.scheme, self.op))
    }
}
