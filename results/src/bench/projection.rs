//! What the link model predicts: for one way to call, and over batch sizes and numbers of PEs.
//!
//! These are only the stored results. `bench/src/projection/` computes them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Measurement;
use crate::{Distribution, Figure};

/// What limits the throughput.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Bottleneck {
    /// The PEs' computing.
    Pe,
    /// The link, which moves the data.
    Transfers,
    /// The host, which launches jobs and takes their interrupts.
    Host,
    /// The one path to device memory that the PEs share.
    Memory,
}

impl fmt::Display for Bottleneck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pe => "PE",
            Self::Transfers => "transfers",
            Self::Host => "host",
            Self::Memory => "memory",
        })
    }
}

/// One way to call, projected onto a card's link. Times are for one operation, except the latency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projected {
    /// The time of the transfers, the launch and the interrupt.
    pub overhead_ns: Figure,
    /// The time of the transfers in both directions, which PQC-HA counts as start and release.
    pub transfer_ns: Figure,
    /// The overhead if the PE has a count argument, and so runs a whole batch after one start. Only
    /// calls in batches have this figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overhead_with_count_ns: Option<Figure>,
    /// The overhead if the PE has no count argument. Only calls in batches have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overhead_without_count_ns: Option<Figure>,
    /// The time from a batch's first transfer to its last, if the cycles are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_ns: Option<Figure>,
    /// How the latency varies with the counted cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_percentiles: Option<Distribution>,
    /// The throughput of warm calls, if the cycles are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops_per_s: Option<Figure>,
    /// The highest rate of warm calls that the link, the host and the memory path allow, with any number of PEs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ceiling_ops_per_s: Option<Figure>,
    /// What limits `ops_per_s`, or else the ceiling. For a cold call, it is the call's longest part.
    pub bottleneck: Bottleneck,
    /// The CPU cores that pack buffers, or spin while they wait for a PE, at `ops_per_s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_cores: Option<Figure>,
    /// The CPU cores that software would need for `ops_per_s`, less `host_cores`. It can be negative.
    #[serde(rename = "cores", skip_serializing_if = "Option::is_none")]
    pub cpu_cores_saved: Option<Figure>,
}

/// The projected throughput of one operation of one scheme, in warm and packed calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// Whether the PE has a count argument, so that a whole batch takes one start.
    pub has_count: bool,
    /// The throughput that no number of PEs can pass, at each batch size.
    pub ceiling: Vec<ScalingPoint>,
    /// The throughput at each batch size and some numbers of PEs. Without cycles, there are no points.
    pub points: Vec<ScalingPoint>,
    /// Where the card beats the CPU. It is absent if no software baseline does the same work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_even: Option<BreakEven>,
    /// The number of instances whose masters TaPaSCo can connect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_pes: Option<usize>,
    /// The point that saves the most CPU cores. It needs cycles and a software baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_saving: Option<ScalingPoint>,
}

impl Scaling {
    /// Tells whether this is about the scheme and the operation of `measurement`.
    pub(super) fn is_of(&self, measurement: &Measurement) -> bool {
        self.scheme == measurement.scheme && self.op == measurement.op
    }
}

/// The projected throughput at one batch size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScalingPoint {
    /// The number of calls in a batch.
    pub batch: usize,
    /// The number of instances. A point of a ceiling has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pes: Option<usize>,
    /// The operations in a second.
    pub ops_per_s: Figure,
    /// What limits the throughput.
    pub bottleneck: Bottleneck,
    /// The CPU cores that are busy with calling the card.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_cores: Option<Figure>,
    /// The CPU cores that software would need for this throughput, less `host_cores`.
    #[serde(rename = "cores", skip_serializing_if = "Option::is_none")]
    pub cpu_cores_saved: Option<Figure>,
}

/// Where the card beats the CPU.
///
/// Each list begins with the smallest batch that beats the CPU, and goes on to larger batches that
/// need fewer PEs. A list is empty if no batch beats it. Without cycles, a list has only the point at which
/// the ceiling beats the CPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BreakEven {
    /// The points that beat one core of the host.
    pub one_core: Vec<ScalingPoint>,
    /// The points that beat all cores of the host.
    pub all_cores: Vec<ScalingPoint>,
    /// Whether the host stayed disturbed. `all_cores` is then empty, and `one_core` is no verdict.
    #[serde(default)]
    pub disturbed: bool,
}
