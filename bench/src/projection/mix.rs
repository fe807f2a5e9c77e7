//! Projects a mix of calls that share the instances, the link, the path to memory and the host.
//!
//! Each of those serves all calls, so its time for a mean operation is the weighted mean of its times
//! for the calls, and the busiest of them limits the mix. That can be more than the harmonic mean of the
//! calls' own throughputs, since one call uses the link while another computes.

use pqcha_results::bench::{ASSUMED_MASTER_BITS, BusPerOp, ChannelLoad, Measurement, MemoryUse};
use pqcha_results::link::Link;
use pqcha_runtime::Transfer;

use super::limits::{Limits, Throughput};
use super::memory::assumed_memory_use;
use super::model::{LinkModel, OpTimes};

/// A mix of calls on one link and at one clock. A batch holds calls of one kind, and any instance
/// takes any batch.
#[derive(Clone, Copy)]
pub struct MixModel {
    limits: Limits,
    transfer: Transfer,
}

/// What one operation of a call asks of the card and the host.
#[derive(Clone, Copy)]
struct Demand {
    times: OpTimes,
    bus: BusPerOp,
    memory: MemoryUse,
    packing_ns: f64,
}

impl MixModel {
    /// Models `calls`, each of which comes with its share of all operations. The shares add up to 1.
    /// Returns `None` if there is no call, or if one has no cycles.
    pub fn new(calls: &[(f64, &Measurement)], link: &Link, mhz: f64) -> Option<Self> {
        let model = LinkModel::warm(link, mhz);
        let mut demands = Vec::new();
        for &(share, timed) in calls {
            demands.push((share, Demand::of(timed, model)?));
        }
        let separate = Transfer::Separate.to_string();
        let is_separate = calls.iter().any(|(_, timed)| timed.transfer == separate);
        let transfer = if is_separate { Transfer::Separate } else { Transfer::Packed };
        Some(Self { limits: mean_limits(&demands, model)?, transfer })
    }

    /// Returns the operations a second of all calls together, on `pes` instances.
    pub fn throughput(&self, pes: usize) -> Option<Throughput> {
        self.limits.throughput(pes, self.transfer)
    }

    /// Counts the instances whose masters TaPaSCo can connect.
    pub fn most_pes(&self) -> usize {
        self.limits.most_pes
    }
}

impl Demand {
    fn of(timed: &Measurement, model: LinkModel<'_>) -> Option<Self> {
        let bus = timed.per_op;
        // Where the use of memory is not stored, the PE moves at least the bytes that the host does.
        let least_memory = assumed_memory_use(bus.bytes_in, bus.bytes_out(), ASSUMED_MASTER_BITS);
        Some(Self {
            times: model.times(&bus, timed.batch, Some(timed.cycles?.mean())),
            bus,
            memory: timed.memory.unwrap_or(least_memory),
            packing_ns: timed.packing_ns.map_or(0.0, |ns| ns.value),
        })
    }
}

/// Works out the limits of a mean operation. Reads and writes are averaged apart, since each has a
/// channel of its own.
fn mean_limits(demands: &[(f64, Demand)], model: LinkModel<'_>) -> Option<Limits> {
    let (_, first) = demands.first()?;
    let mean = |part: fn(&Demand) -> f64| -> f64 {
        demands.iter().map(|(share, demand)| share * part(demand)).sum()
    };
    let times = OpTimes {
        transfer_ns: mean(|demand| demand.times.transfer_ns),
        link_ns: mean(|demand| demand.times.link_ns),
        transferring_ns: mean(|demand| demand.times.transferring_ns),
        launch_ns: mean(|demand| demand.times.launch_ns),
        own_polling_ns: mean(|demand| demand.times.own_polling_ns),
        compute_ns: Some(mean(|demand| demand.times.compute_ns.unwrap_or_default())),
        host_ns: mean(|demand| demand.times.host_ns),
    };
    let memory = MemoryUse {
        reads: ChannelLoad {
            bursts: mean(|demand| demand.memory.reads.bursts),
            cycles: mean(|demand| demand.memory.reads.cycles),
        },
        writes: ChannelLoad {
            bursts: mean(|demand| demand.memory.writes.bursts),
            cycles: mean(|demand| demand.memory.writes.cycles),
        },
        bytes: mean(|demand| demand.memory.bytes),
        ..first.memory
    };
    // Of the bus operations, the limits need only the bytes, which pass through the DDR too.
    let bus = BusPerOp { bytes: mean(|demand| demand.bus.bytes), ..first.bus };
    Some(Limits::new(model, times, &bus, &memory, mean(|demand| demand.packing_ns)))
}

#[cfg(test)]
mod tests {
    use pqcha_results::Board;
    use pqcha_results::bench::Bottleneck;

    use super::*;
    use crate::link::built_in;

    /// Makes a call with these microseconds on the PE and on the link, and these beats of reads and writes.
    fn demand(compute_us: f64, transfer_us: f64, [reads, writes]: [f64; 2]) -> Demand {
        let times = OpTimes {
            link_ns: 1e3 * transfer_us,
            transferring_ns: 1e3 * transfer_us,
            compute_ns: Some(1e3 * compute_us),
            ..OpTimes::default()
        };
        let memory = assumed_memory_use(8.0 * reads, 8.0 * writes, 64);
        Demand { times, bus: BusPerOp::of([], 1), memory, packing_ns: 0.0 }
    }

    /// Returns the operations a second at 100 MHz, and their bottleneck.
    fn rate(demands: &[(f64, Demand)], pes: usize) -> (f64, Bottleneck) {
        let link = built_in(&Board::VC709);
        let limits = mean_limits(demands, LinkModel::warm(&link, 100.0)).unwrap();
        let throughput = limits.throughput(pes, Transfer::Packed).unwrap();
        (throughput.ops_per_s.value.round(), throughput.bottleneck)
    }

    #[test]
    fn calls_that_share_the_instances_add_their_times_and_not_their_rates() {
        // Three calls of 10 us and one of 70 us take 100 us.
        let mix = [(0.75, demand(10.0, 1.0, [1.0; 2])), (0.25, demand(70.0, 1.0, [1.0; 2]))];
        assert_eq!(rate(&mix, 2), (80_000.0, Bottleneck::Pe));
    }

    #[test]
    fn one_call_uses_the_link_while_another_computes() {
        // Alone they reach 25,000 and 33,333 a second. A pair takes 50 us of the PE and 40 of the link.
        let mix = [(0.5, demand(40.0, 10.0, [1.0; 2])), (0.5, demand(10.0, 30.0, [1.0; 2]))];
        assert_eq!(rate(&mix, 1), (40_000.0, Bottleneck::Pe));
        assert_eq!(rate(&mix, 2), (50_000.0, Bottleneck::Transfers));
    }

    #[test]
    fn one_call_reads_while_another_writes() {
        // A pair takes 1,000 cycles of each channel, which are 10 us.
        let mix =
            [(0.5, demand(1.0, 1.0, [900.0, 100.0])), (0.5, demand(1.0, 1.0, [100.0, 900.0]))];
        assert_eq!(rate(&mix, 8), (200_000.0, Bottleneck::Memory));
    }
}
