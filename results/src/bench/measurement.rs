//! The figures of one operation of one scheme, in one way to call.

use pqcha_runtime::{Op, Scheme};
use serde::{Deserialize, Serialize};

use super::projection::Projected;
use super::traffic::{BusPerOp, MemoryUse};
use crate::published::pqc_ha;
use crate::units::{NS_PER_S, NS_PER_US};
use crate::{Distribution, Figure};

/// One operation of one scheme, in one way to call. All figures are for one call, except the latency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// The PE's name.
    pub pe: String,
    /// How the buffers travel: `separate` or `packed`.
    pub transfer: String,
    /// The number of calls in a batch.
    pub batch: usize,
    /// The number of instances that the throughput is for.
    pub pes: usize,
    /// The number of timed calls.
    pub calls: usize,
    /// The time to allocate, copy in, write the arguments and start the PE.
    pub start_ns: Figure,
    /// The time from the start to the interrupt.
    pub wait_ns: Figure,
    /// The time to read the return value, copy out and free.
    pub release_ns: Figure,
    /// The time of start, wait and release together.
    pub total_ns: Figure,
    /// How the time of start, wait and release varies, for a whole batch.
    pub latency_percentiles: Distribution,
    /// The throughput through the pipeline. Cold calls and simulations have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops_per_s: Option<Figure>,
    /// The cycles from the start to the interrupt, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Figure>,
    /// The cycles in which the PE waited for the memory, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_wait_cycles: Option<Figure>,
    /// How busy the core's units are, if the core tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<UnitProfile>,
    /// The time to overwrite secrets in device memory, if the call has any. It is part of no phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearing_ns: Option<Figure>,
    /// The time of the fastest library.
    pub software_ns: Figure,
    /// The name and the code path of the fastest library.
    pub software: String,
    /// The throughput of the fastest library with a thread on every core. Cold calls have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub software_all_cores_ops_per_s: Option<Figure>,
    /// Whether the host stayed disturbed while this was timed, so that no comparison with software holds.
    #[serde(default)]
    pub disturbed: bool,
    /// Whether the PE expands one key for a whole batch, which software does for every call.
    pub no_software_equal: bool,
    /// The software's time divided by the mean total time. Only a physical card has a speed-up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speedup: Option<Figure>,
    /// The bus operations that were counted.
    pub per_op: BusPerOp,
    /// What the PE takes of the path to device memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryUse>,
    /// The host's time to put the call into a batch and take its reply out, with no device behind it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packing_ns: Option<Figure>,
    /// What the link model predicts for these calls on a card.
    pub projected: Projected,
    /// The time of every library, the fastest first.
    pub baselines: Vec<SoftwareTime>,
    /// The PQC-HA paper's times for this call.
    pub published: Vec<Published>,
}

impl Measurement {
    /// Names the scheme and the operation, such as `ml-kem-768 encaps`.
    pub fn call(&self) -> String {
        format!("{} {}", self.scheme, self.op)
    }

    /// Names the way to call, such as `packed, batch 256, 2 PEs`. A batch or a count of 1 is left out.
    pub fn way(&self) -> String {
        let mut way = self.transfer.clone();
        if self.batch > 1 {
            way += &format!(", batch {}", self.batch);
        }
        if self.pes > 1 {
            way += &format!(", {} PEs", self.pes);
        }
        way
    }

    /// Returns the calls that the fastest library makes in a second on one core.
    pub fn one_core_ops_per_s(&self) -> f64 {
        NS_PER_S / self.software_ns.value
    }

    /// Tells whether both are of one operation of one scheme.
    pub fn is_same_call(&self, other: &Self) -> bool {
        self.scheme == other.scheme && self.op == other.op
    }
}

/// One library's time for one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoftwareTime {
    /// The library's name.
    pub library: String,
    /// The code that ran: `AVX2`, `NEON` or `portable C`.
    pub code: String,
    /// The time of one call. A warm sample is the mean of one pass over many inputs.
    pub ns: Figure,
}

impl SoftwareTime {
    /// Names the library with its code, such as `PQClean AVX2`.
    pub fn name(&self) -> String {
        format!("{} {}", self.library, self.code)
    }
}

/// How busy the units of a simulated core are, in mean cycles of one operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitProfile {
    /// The cycles of every unit that was ever busy.
    pub units: Vec<BusyCycles>,
    /// The cycles that each group of units would take, with its work spread evenly and no waiting.
    pub floors: Vec<BusyCycles>,
}

/// The cycles in which a unit, or a group of units, is busy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BusyCycles {
    /// The name that the core's manifest gives the unit or group.
    pub name: String,
    /// The busy cycles in one operation.
    pub cycles: Figure,
}

/// The PQC-HA paper's times for one PE on one card: means of 1,000 calls, each the first of its process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Published {
    /// The name of the board.
    pub platform: String,
    /// The scheme that the paper ran. Beside a FIPS set, it is the round-3 scheme of the same level.
    pub scheme: String,
    /// The PE's clock.
    pub mhz: u32,
    /// The time of the start phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_ns: Option<Figure>,
    /// The time of the wait for the interrupt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_ns: Option<Figure>,
    /// The time of the release phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_ns: Option<Figure>,
    /// The time of the whole call.
    pub total_ns: Figure,
    /// The paper and its table.
    pub reference: String,
    /// A reason to doubt the times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

impl Published {
    /// Looks up the paper's times for a call, one for each board.
    pub fn beside(scheme: Scheme, op: Op) -> Vec<Self> {
        pqc_ha::times_beside(scheme, op).map(Self::from_row).collect()
    }

    fn from_row(row: &pqc_ha::Times) -> Self {
        let nanoseconds = |microseconds: f64| Figure::published((microseconds * NS_PER_US).round());
        let [start_ns, wait_ns, release_ns] = match row.phases_us {
            Some(phases) => phases.map(|phase| Some(nanoseconds(phase))),
            None => [None; 3],
        };
        Self {
            platform: row.board.name.into(),
            scheme: row.scheme.to_string(),
            mhz: row.mhz,
            start_ns,
            wait_ns,
            release_ns,
            total_ns: nanoseconds(row.total_us),
            reference: pqc_ha::TIMES_REFERENCE.into(),
            caveat: row.caveat.map(|caveat| caveat.to_string()),
        }
    }
}
