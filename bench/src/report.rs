//! The results of a benchmark. The field names are the keys of its JSON.

use pqcha_devices::simulation::Conditions;
use pqcha_runtime::Scheme;
use pqcha_software::baseline::Baseline;
use serde::{Deserialize, Serialize};

use crate::memory::ASSUMED_BITS;
use crate::{
    BusPerOp, Distribution, Figure, Host, Link, MemoryUse, Method, Projected, Published, Scaling,
    Source, Usage,
};

/// A whole run. It prints as tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    pub version: String,
    /// The commit that it was built from, if it was built in a checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The machine.
    pub host: Host,
    /// What all results share.
    pub settings: Method,
    /// The clock of the projections.
    pub projected_mhz: f64,
    /// One for each scheme, operation and way to call.
    pub results: Vec<Measurement>,
    /// One for each scheme and operation, unless the calls are cold.
    pub scaling: Vec<Scaling>,
    /// What the projections are for.
    pub link: Link,
}

impl Report {
    /// The newest [`schema`](Self::schema).
    pub const SCHEMA: u32 = 1;

    /// The result for scripts. `docs/bench.md` lists the keys.
    pub fn to_json(&self) -> String {
        crate::to_json(self)
    }

    /// The results, in runs of one scheme and operation.
    pub fn cases(&self) -> impl Iterator<Item = &[Measurement]> {
        self.results.chunk_by(|a, b| (&a.scheme, &a.op) == (&b.scheme, &b.op))
    }

    /// That of a result's scheme and operation.
    pub fn scaling_of(&self, result: &Measurement) -> Option<&Scaling> {
        self.scaling.iter().find(|it| (&it.scheme, &it.op) == (&result.scheme, &result.op))
    }

    /// The memory that a simulation had, in words.
    pub fn simulation(&self) -> Option<String> {
        self.simulation.map(|conditions| conditions.to_string())
    }

    /// What the projections of throughput assume of the path to memory, unless it was simulated.
    fn assumed_memory(&self) -> Option<String> {
        let first = self.results.first().filter(|_| !self.settings.cold)?;
        let Some(memory) = first.memory else {
            return Some("no limit in the path to memory and no work for the host".into());
        };
        let bits = self.settings.master_bits.unwrap_or(ASSUMED_BITS);
        (memory.source == Source::Modelled).then(|| format!("masters of {bits} bits"))
    }

    /// The link and the clock of the projections, and what they take for granted.
    pub fn assumptions(&self) -> String {
        let (clock, is_own) = (self.projected_mhz, self.clock_mhz == Some(self.projected_mhz));
        let assumed = [
            (!is_own).then(|| format!("{clock} MHz")),
            self.settings.cycles.map(|it| format!("{it} cycles")),
            self.settings.assume_count.then(|| "a count argument".into()),
            self.assumed_memory(),
        ];
        let mut text = self.link.name().to_owned();
        text.extend(is_own.then(|| format!(" at {clock} MHz")));
        let assumed: Vec<_> = assumed.into_iter().flatten().collect();
        for (at, what) in assumed.iter().enumerate() {
            let last = if at + 1 == assumed.len() { " and " } else { ", " };
            text.extend([if at == 0 { ", assuming " } else { last }, what]);
        }
        text
    }
}

/// One operation of one scheme, in one way to call. All figures are for one call, but for the latency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// The PE's name.
    pub pe: String,
    /// `separate` or `packed`.
    pub transfer: String,
    /// Calls in a batch.
    pub batch: usize,
    /// Instances that the throughput is for.
    pub pes: usize,
    /// Timed calls.
    pub calls: usize,
    /// Allocate, copy in, write the arguments, start.
    pub start_ns: Figure,
    /// From the start to the interrupt.
    pub wait_ns: Figure,
    /// Read the return value, copy out, free.
    pub release_ns: Figure,
    /// The three phases together.
    pub total_ns: Figure,
    /// The three phases of a whole batch.
    pub latency_percentiles: Distribution,
    /// Through the pipeline. Cold calls and simulations have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops_per_s: Option<Figure>,
    /// From the start to the interrupt, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Figure>,
    /// Those of them in which the PE waited for the memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_wait_cycles: Option<Figure>,
    /// How busy the units are, for a core that tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Usage>,
    /// Overwriting secrets in device memory, which is in no phase. Absent if the call has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearing_ns: Option<Figure>,
    /// The fastest of `baselines`.
    pub software_ns: Figure,
    /// Its library and code path.
    pub software: String,
    /// Its throughput with a thread on every core. Cold calls have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub software_all_cores_ops_per_s: Option<Figure>,
    /// The PE expands one key for a whole batch, which software does for every call.
    pub no_software_equal: bool,
    /// Software time over the mean total. Only a physical card has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speedup: Option<Figure>,
    /// Bus operations, counted.
    pub per_op: BusPerOp,
    /// What the PE takes of the path to device memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryUse>,
    /// The host's time to put the call into a batch and take its reply out, with no device behind it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packing_ns: Option<Figure>,
    /// What the link model makes of them.
    pub projected: Projected,
    /// Every library, the fastest first.
    pub baselines: Vec<SoftwareTime>,
    /// The paper's figures for this call.
    pub published: Vec<Published>,
}

impl Measurement {
    /// `packed, batch 256, 2 PEs`; a batch or a count of 1 is left out.
    pub fn way(&self) -> String {
        let batch = (self.batch > 1).then(|| format!(", batch {}", self.batch));
        let pes = (self.pes > 1).then(|| format!(", {} PEs", self.pes));
        [Some(self.transfer.clone()), batch, pes].into_iter().flatten().collect()
    }
}

/// One library's time for one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SoftwareTime {
    /// The library.
    pub library: String,
    /// The code that ran: `AVX2`, `NEON` or `portable C`.
    pub code: String,
    /// A warm sample is the mean of one pass over many inputs.
    pub ns: Figure,
}

impl SoftwareTime {
    /// From a figure for each baseline of `scheme`; the fastest comes first.
    pub(crate) fn ranked(
        scheme: Scheme,
        figures: impl IntoIterator<Item = Option<Figure>>,
    ) -> Vec<Self> {
        let time = |(baseline, ns): (&Baseline, Option<Figure>)| {
            Some(Self { library: baseline.name().into(), code: baseline.code().into(), ns: ns? })
        };
        let mut times: Vec<_> =
            Baseline::all(scheme).iter().zip(figures).filter_map(time).collect();
        times.sort_by(|a, b| a.ns.value.total_cmp(&b.ns.value));
        times
    }
}
