//! The link model: from bus operations, cycles and a clock to latency and throughput.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::link::{Transfers, Ways};
use crate::{BusPerOp, Distribution, Figure, Link, Source};

/// The clock of a projection, unless the card or the user has one.
pub(crate) const ASSUMED_MHZ: f64 = 200.0;

/// What limits the throughput.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Bottleneck {
    /// The PEs compute.
    Pe,
    /// The link moves data.
    Transfers,
    /// The host launches jobs and takes their interrupts.
    Host,
    /// The PEs share one path to device memory.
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

/// One way to call, on a card's link. Times are for one operation, but for the latency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Projected {
    /// `transfer_ns`, with launch and interrupt.
    pub overhead_ns: Figure,
    /// The transfers both ways, which is what the paper's start and release are.
    pub transfer_ns: Figure,
    /// In batches: the overhead if the PE has a count argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overhead_with_count_ns: Option<Figure>,
    /// In batches: the overhead if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overhead_without_count_ns: Option<Figure>,
    /// From a batch's first transfer to its last. It needs cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_ns: Option<Figure>,
    /// How that varies with the counted cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_percentiles: Option<Distribution>,
    /// The throughput of warm calls. It needs cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops_per_s: Option<Figure>,
    /// What the link, the host and the memory path allow warm calls, with any number of PEs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ceiling_ops_per_s: Option<Figure>,
    /// What limits `ops_per_s`, or else the ceiling. For a cold call, its largest part.
    pub bottleneck: Bottleneck,
    /// The cores of the host that pack, or spin while they wait, at `ops_per_s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_cores: Option<Figure>,
    /// How many cores of the host's CPU would do `ops_per_s`, less `host_cores`. It can be negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cores: Option<Figure>,
}

pub(crate) fn modelled(value: f64) -> Figure {
    Figure::single(value, Source::Modelled)
}

/// What all projections of a run share.
#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub link: &'a Link,
    pub mhz: f64,
    pub cold: bool,
}

/// The nanoseconds of one operation's parts.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    pub transfers: f64,
    pub launch: f64,
    pub computing: Option<f64>,
    /// Its share of the host's limit on starts.
    pub host: f64,
}

impl Model<'_> {
    /// `bus` and `cycles` are for one operation in batches of `batch`.
    pub fn parts(&self, bus: &BusPerOp, batch: usize, cycles: Option<f64>) -> Parts {
        let calls = batch as f64;
        let moved =
            |count: f64, bytes: f64| Transfers { count: count * calls, bytes: bytes * calls };
        let moved = Ways {
            to_card: moved(bus.transfers_in, bus.bytes_in),
            from_card: moved(bus.dma_transfers - bus.transfers_in, bus.bytes - bus.bytes_in),
        };
        // Without cycles, a job is taken to be short.
        let each_start = cycles.map_or(0.0, |cycles| cycles / bus.interrupts);
        Parts {
            transfers: self.link.transfers(moved, self.cold) / calls,
            launch: bus.interrupts * self.link.launch_ns.value.at(each_start),
            computing: cycles.map(|cycles| 1000.0 * cycles / self.mhz),
            host: bus.interrupts * 1e9 / self.link.starts_per_s.value,
        }
    }
}

pub(crate) fn largest<const N: usize>(parts: [(f64, Bottleneck); N]) -> (f64, Bottleneck) {
    parts.into_iter().fold((0.0, Bottleneck::Pe), |most, it| if it.0 > most.0 { it } else { most })
}

impl Parts {
    pub fn overhead(&self) -> f64 {
        self.transfers + self.launch
    }

    pub fn total(&self) -> Option<f64> {
        Some(self.overhead() + self.computing?)
    }

    /// How long an operation holds its instance, and for what mostly. Separate calls hold it throughout;
    /// others only from the start to the interrupt.
    pub fn holding(&self, is_separate: bool) -> (f64, Bottleneck) {
        let parts = [
            (self.computing.unwrap_or(0.0), Bottleneck::Pe),
            (self.launch, Bottleneck::Host),
            (if is_separate { self.transfers } else { 0.0 }, Bottleneck::Transfers),
        ];
        (parts.iter().map(|part| part.0).sum(), largest(parts).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::{Curve, Term};

    /// A transfer takes 10 us and a nanosecond for each byte, a launch 20 us, and the host makes 100,000.
    fn link() -> Link {
        let line = Curve::try_from(vec![(1.0, 10_001.0), (1e9, 1e9 + 10_000.0)]).unwrap();
        let mut link = Link::vc709();
        link.transfer_ns.value = Ways { to_card: line.clone(), from_card: line };
        link.cold_fixed_ns.value = Ways { to_card: 30_001.0, from_card: 40_001.0 };
        link.launch_ns.value = Curve::try_from(vec![(1.0, 20_000.0)]).unwrap();
        link.starts_per_s = Term::new(100_000.0, Source::Measured, "");
        link
    }

    /// 1,500 bytes in and 500 out for each operation.
    fn parts(cold: bool, batch: usize, starts: usize, cycles: Option<f64>) -> Parts {
        let each = 1.0 / batch as f64;
        let bus = BusPerOp {
            allocations: 0.0,
            dma_transfers: 2.0 * each,
            transfers_in: each,
            register_writes: 0.0,
            interrupts: starts as f64 * each,
            bytes: 2000.0,
            bytes_in: 1500.0,
            clearing_transfers: 0.0,
        };
        Model { link: &link(), mhz: 100.0, cold }.parts(&bus, batch, cycles)
    }

    #[test]
    fn the_three_terms_add_up_as_on_paper() {
        let warm = parts(false, 1, 1, Some(3000.0));
        assert_eq!([warm.transfers, warm.overhead()].map(f64::round), [22_000.0, 42_000.0]);
        assert_eq!(warm.total().map(f64::round), Some(72_000.0));
        assert_eq!(parts(true, 1, 1, None).transfers.round(), 72_000.0);
        assert_eq!(parts(false, 100, 1, None).overhead().round(), 2400.0);
        assert_eq!(parts(false, 100, 100, None).overhead().round(), 22_200.0);
    }

    #[test]
    fn a_batch_with_a_count_takes_one_start_of_the_hosts() {
        assert_eq!([100, 1].map(|starts| parts(false, 100, starts, None).host), [10_000.0, 100.0]);
    }
}
