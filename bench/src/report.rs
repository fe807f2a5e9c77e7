//! The results of a benchmark. The field names are the keys of its JSON.

use pqcha_devices::Conditions;
use pqcha_runtime::BusCounts;
use serde::Serialize;

use crate::{Figure, Published};

/// A whole run. It prints as tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// The device's name.
    pub device: String,
    /// The PEs' clock, if the device has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_mhz: Option<f64>,
    /// The memory that a simulation had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) simulation: Option<Conditions>,
    /// What was left out, in words.
    pub notes: Vec<String>,
    /// The version of pqcha.
    pub version: &'static str,
    /// The host's processor.
    pub cpu: String,
    /// What the inputs were made from.
    pub seed: u64,
    /// Timed calls of each PE.
    pub samples: usize,
    /// One for each scheme and operation.
    pub results: Vec<Measurement>,
}

impl Report {
    /// The result for scripts. `docs/bench.md` lists the keys.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// One operation of one scheme. All figures are for one call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The scheme's name.
    pub scheme: &'static str,
    /// The operation's name.
    pub op: &'static str,
    /// The PE's name.
    pub pe: String,
    /// Allocate, copy in, write the arguments, start.
    pub start_ns: Figure,
    /// From the start to the interrupt.
    pub wait_ns: Figure,
    /// Read the return value, copy out, free.
    pub release_ns: Figure,
    /// The three phases of each call together.
    pub total_ns: Figure,
    /// From the start to the interrupt, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Figure>,
    /// Those of them in which the PE waited for the memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_wait_cycles: Option<Figure>,
    /// Overwriting secrets in device memory, which is in no phase. Absent if the call has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearing_ns: Option<Figure>,
    /// The fastest of `baselines`.
    pub software_ns: Figure,
    /// Its library and code path.
    pub software: String,
    /// Software time over the mean total. Only a physical card has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speedup: Option<Figure>,
    /// Bus operations, counted.
    pub per_op: BusPerOp,
    /// Every library, the fastest first.
    pub baselines: Vec<SoftwareTime>,
    /// The paper's figures for this call.
    pub published: Vec<Published>,
}

/// One library's time for one call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SoftwareTime {
    /// The library.
    pub library: &'static str,
    /// The code that ran: `AVX2`, `NEON` or `portable C`.
    pub code: &'static str,
    /// Each sample is the mean of one pass over many inputs.
    pub ns: Figure,
}

/// The mean of each field of [`BusCounts`] over the timed calls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`BusCounts` explains them")]
pub struct BusPerOp {
    #[serde(serialize_with = "count")]
    pub allocations: f64,
    #[serde(serialize_with = "count")]
    pub dma_transfers: f64,
    #[serde(serialize_with = "count")]
    pub register_writes: f64,
    #[serde(serialize_with = "count")]
    pub interrupts: f64,
    #[serde(serialize_with = "count")]
    pub bytes: f64,
    #[serde(serialize_with = "count")]
    pub clearing_transfers: f64,
}

impl BusPerOp {
    pub(crate) fn mean(calls: &[BusCounts]) -> Self {
        let mean = |field: fn(&BusCounts) -> u64| {
            calls.iter().map(field).sum::<u64>() as f64 / calls.len() as f64
        };
        Self {
            allocations: mean(|bus| bus.allocations),
            dma_transfers: mean(|bus| bus.dma_transfers),
            register_writes: mean(|bus| bus.register_writes),
            interrupts: mean(|bus| bus.interrupts),
            bytes: mean(|bus| bus.bytes),
            clearing_transfers: mean(|bus| bus.clearing_transfers),
        }
    }
}

/// A whole number is written as `4`, not `4.0`.
fn count<S: serde::Serializer>(&mean: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if mean.fract() == 0.0 {
        serializer.serialize_u64(mean as u64)
    } else {
        serializer.serialize_f64(mean)
    }
}
