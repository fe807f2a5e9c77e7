//! The link model: from bus operations, cycles and a clock to latency and throughput.

use pqcha_results::bench::{Bottleneck, BusPerOp};
use pqcha_results::link::{Link, PerDirection};

use crate::link::{Transfers, transfers_ns};

/// The clock of a projection, unless the card or the user has one.
pub(crate) const ASSUMED_MHZ: f64 = 200.0;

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
        let moved = PerDirection {
            to_card: moved(bus.transfers_in, bus.bytes_in),
            from_card: moved(bus.dma_transfers - bus.transfers_in, bus.bytes_out()),
        };
        // Without cycles, a job is taken to be short.
        let each_start = cycles.map_or(0.0, |cycles| cycles / bus.interrupts);
        Parts {
            transfers: transfers_ns(self.link, moved, self.cold) / calls,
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
    use pqcha_results::link::{Curve, Term};
    use pqcha_results::{Board, Source};

    use super::*;
    use crate::link::built_in;

    /// A transfer takes 10 us and a nanosecond for each byte, a launch 20 us, and the host makes 100,000.
    fn link() -> Link {
        let line = Curve::try_from(vec![(1.0, 10_001.0), (1e9, 1e9 + 10_000.0)]).unwrap();
        let mut link = built_in(&Board::VC709);
        link.transfer_ns.value = PerDirection { to_card: line.clone(), from_card: line };
        link.cold_fixed_ns.value = PerDirection { to_card: 30_001.0, from_card: 40_001.0 };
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
