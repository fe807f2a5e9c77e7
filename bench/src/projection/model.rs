//! Works out the times of one operation from its bus operations, its cycles and a clock.

use pqcha_results::bench::{Bottleneck, BusPerOp};
use pqcha_results::link::{Link, PerDirection};
use pqcha_results::units::{NS_PER_S, cycles_to_ns};
use pqcha_runtime::{OWN_POLLING_TIME, Transfer};

use crate::link::{Temperature, Transfers, overlap, transfers_ns};

/// What all projections of a run share.
#[derive(Clone, Copy)]
pub(crate) struct LinkModel<'a> {
    pub link: &'a Link,
    /// The PEs' clock.
    pub mhz: f64,
    pub temperature: Temperature,
}

impl<'a> LinkModel<'a> {
    /// Makes the model for warm calls.
    pub fn warm(link: &'a Link, mhz: f64) -> Self {
        Self { link, mhz, temperature: Temperature::Warm }
    }

    /// Works out the times of one operation in a batch of `batch`. `bus` and `cycles` are those of
    /// one operation too.
    pub fn times(&self, bus: &BusPerOp, batch: usize, cycles: Option<f64>) -> OpTimes {
        let calls = batch as f64;
        let transfers_out = bus.dma_transfers - bus.transfers_in;
        let whole_batch = PerDirection {
            to_card: Transfers { count: bus.transfers_in * calls, bytes: bus.bytes_in * calls },
            from_card: Transfers { count: transfers_out * calls, bytes: bus.bytes_out() * calls },
        };
        // A job whose cycles are not known is taken to be short.
        let cycles_of_job = cycles.map_or(0.0, |cycles| cycles / bus.interrupts);
        let transfer_ns = transfers_ns(self.link, whole_batch, self.temperature) / calls;
        let overlap = overlap(self.link, whole_batch);
        let link_ns = transfer_ns - overlap.saved_ns / calls;
        let launch_ns = bus.interrupts * self.link.launch_ns.value.at(cycles_of_job);
        OpTimes {
            transfer_ns,
            link_ns,
            transferring_ns: link_ns + overlap.both_ways_ns / calls,
            launch_ns,
            own_polling_ns: launch_ns + bus.interrupts * OWN_POLLING_TIME.as_nanos() as f64,
            compute_ns: cycles.map(|cycles| cycles_to_ns(cycles, self.mhz)),
            host_ns: bus.interrupts * NS_PER_S / self.link.starts_per_s.value,
        }
    }
}

/// The times of one operation.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpTimes {
    /// The time of its transfers in both directions, one after the other.
    pub transfer_ns: f64,
    /// The time for which it holds the link, if other warm calls transfer in the opposite direction.
    pub link_ns: f64,
    /// The time that threads then spend in its transfers. It is longer than `transfer_ns`, because each
    /// direction slows the other down.
    pub transferring_ns: f64,
    /// The time of its launch and its interrupt.
    pub launch_ns: f64,
    /// The most time that its thread is awake for the job, apart from polling for all instances.
    pub own_polling_ns: f64,
    /// The time in which the PE computes, if the cycles are known.
    pub compute_ns: Option<f64>,
    /// Its share of a second, if the host starts as many jobs as it can. This limits the throughput,
    /// and is no part of the latency.
    pub host_ns: f64,
}

impl OpTimes {
    /// Returns the time that the operation takes beyond the PE's computing.
    pub fn overhead_ns(&self) -> f64 {
        self.transfer_ns + self.launch_ns
    }

    /// Returns the whole time of the operation, if the cycles are known.
    pub fn total_ns(&self) -> Option<f64> {
        Some(self.overhead_ns() + self.compute_ns?)
    }

    /// Returns how long the operation holds its instance, and what takes the most of that time.
    ///
    /// A call with separate transfers holds it throughout. A packed call holds it only from the start
    /// to the interrupt.
    pub fn occupancy(&self, transfer: Transfer) -> (f64, Bottleneck) {
        let compute_ns = self.compute_ns.unwrap_or(0.0);
        let transfer_ns = if transfer == Transfer::Separate { self.transfer_ns } else { 0.0 };
        let (_, bottleneck) = longest(&[
            (compute_ns, Bottleneck::Pe),
            (self.launch_ns, Bottleneck::Host),
            (transfer_ns, Bottleneck::Transfers),
        ]);
        (compute_ns + self.launch_ns + transfer_ns, bottleneck)
    }
}

/// Picks the longest of some times, with its cause. Among equal times, it picks the first.
pub(super) fn longest(times: &[(f64, Bottleneck)]) -> (f64, Bottleneck) {
    let mut longest_ns = 0.0;
    let mut bottleneck = Bottleneck::Pe;
    for &(ns, cause) in times {
        if ns > longest_ns {
            longest_ns = ns;
            bottleneck = cause;
        }
    }
    (longest_ns, bottleneck)
}

#[cfg(test)]
mod tests {
    use pqcha_results::link::{Curve, Term};
    use pqcha_results::{Board, Source};

    use super::*;
    use crate::link::Temperature::{Cold, Warm};
    use crate::link::built_in;

    /// Makes a curve of 10 us, and so many nanoseconds for each byte.
    fn line(ns_per_byte: f64) -> Curve {
        let point = |bytes: f64| (bytes, 10_000.0 + ns_per_byte * bytes);
        Curve::try_from(vec![point(1.0), point(1e9)]).unwrap()
    }

    /// Makes a link on which a transfer takes 10 us and a nanosecond for each byte, a launch takes
    /// 20 us, and the host starts 100,000 jobs a second.
    fn link() -> Link {
        let mut link = built_in(&Board::VC709);
        link.transfer_ns.value = PerDirection { to_card: line(1.0), from_card: line(1.0) };
        link.cold_fixed_ns.value = PerDirection { to_card: 30_001.0, from_card: 40_001.0 };
        link.launch_ns.value = Curve::try_from(vec![(1.0, 20_000.0)]).unwrap();
        link.starts_per_s = Term::new(100_000.0, Source::Measured, "");
        link
    }

    /// Counts an operation with 1,500 bytes in and 500 out, in a batch that takes so many `starts`.
    fn bus(batch: usize, starts: usize) -> BusPerOp {
        let share = 1.0 / batch as f64;
        BusPerOp {
            allocations: 0.0,
            dma_transfers: 2.0 * share,
            transfers_in: share,
            register_writes: 0.0,
            interrupts: starts as f64 * share,
            bytes: 2000.0,
            bytes_in: 1500.0,
            clearing_transfers: 0.0,
        }
    }

    fn times(
        temperature: Temperature,
        batch: usize,
        starts: usize,
        cycles: Option<f64>,
    ) -> OpTimes {
        LinkModel { link: &link(), mhz: 100.0, temperature }.times(
            &bus(batch, starts),
            batch,
            cycles,
        )
    }

    /// Returns how long an operation in a batch of 100 holds the link, and how long threads transfer it.
    fn overlapped(pair: Option<Curve>) -> [f64; 2] {
        let both_ways_ns = pair.map(|curve| Term::new(curve, Source::Measured, ""));
        let link = Link { both_ways_ns, ..link() };
        let times = LinkModel::warm(&link, 100.0).times(&bus(100, 1), 100, None);
        assert_eq!(times.transfer_ns.round(), 2200.0, "a batch alone overlaps with nothing");
        [times.link_ns.round(), times.transferring_ns.round()]
    }

    #[test]
    fn the_shorter_transfer_overlaps_with_as_much_of_the_longer_one() {
        // A pair of 50,000 bytes takes 85 us, and the other 100,000 bytes take 100 us.
        assert_eq!(overlapped(Some(line(1.5))), [1850.0, 2700.0]);
    }

    #[test]
    fn overlap_gains_only_what_the_link_has_shown() {
        assert_eq!(overlapped(None), [2200.0, 2200.0]);
        // The transfer to the card takes 160 us, however fast a pair is said to be.
        assert_eq!(overlapped(Some(line(0.1)))[0], 1600.0);
        // Here a pair takes 160 us, and its transfers in turn only 120.
        assert_eq!(overlapped(Some(line(3.0)))[0], 2600.0);
    }

    #[test]
    fn a_thread_is_awake_for_the_launch_and_100_microseconds_of_each_start() {
        assert_eq!(times(Warm, 100, 1, Some(1e6)).own_polling_ns.round(), 1200.0);
    }

    #[test]
    fn the_three_terms_add_up_as_on_paper() {
        let warm = times(Warm, 1, 1, Some(3000.0));
        assert_eq!(warm.transfer_ns.round(), 22_000.0);
        assert_eq!(warm.overhead_ns().round(), 42_000.0);
        assert_eq!(warm.total_ns().map(f64::round), Some(72_000.0));
        assert_eq!(times(Cold, 1, 1, None).transfer_ns.round(), 72_000.0);
        assert_eq!(times(Warm, 100, 1, None).overhead_ns().round(), 2400.0);
        assert_eq!(times(Warm, 100, 100, None).overhead_ns().round(), 22_200.0);
    }

    #[test]
    fn a_batch_with_a_count_takes_one_start_of_the_hosts() {
        assert_eq!(times(Warm, 100, 100, None).host_ns, 10_000.0);
        assert_eq!(times(Warm, 100, 1, None).host_ns, 100.0);
    }
}
