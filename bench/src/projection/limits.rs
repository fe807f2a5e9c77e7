//! What limits the throughput of warm calls, and how much of the host they keep busy.

use pqcha_results::Figure;
use pqcha_results::bench::{Bottleneck, BusPerOp, MemoryUse};
use pqcha_results::units::NS_PER_S;
use pqcha_runtime::{Transfer, WORKERS_PER_INSTANCE};

use super::memory::path_ns;
use super::model::{LinkModel, OpTimes, longest};

/// The CPU core that polls the long jobs of all instances.
const POLLING_CORES: f64 = 1.0;

/// By this share, the host's time for packing may differ in another run.
const PACKING_NOISE: f64 = 0.25;

/// The modelled throughput of warm calls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Throughput {
    /// The operations in a second.
    pub ops_per_s: Figure,
    /// What limits the throughput.
    pub bottleneck: Bottleneck,
    /// The cores of the host that pack, or spin while they wait.
    pub host_cores: Figure,
}

impl Throughput {
    /// Returns the cores that the host is spared, if software takes `software_ns` for an operation.
    /// They are negative where calling the card takes more cores than doing the work.
    pub(crate) fn cores_saved(&self, software_ns: f64) -> Figure {
        let cores_for_software = self.ops_per_s.value * software_ns / NS_PER_S;
        Figure::modelled(cores_for_software - self.host_cores.value)
    }
}

/// The throughput that no number of PEs can pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ceiling {
    pub ops_per_s: f64,
    pub bottleneck: Bottleneck,
}

/// What one operation of a batch takes of the PE, the link, the memory path and the host.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub times: OpTimes,
    /// The time for which the operation holds the path to device memory.
    memory_ns: f64,
    /// The host's time to put the operation into a batch, and to take its reply out.
    packing_ns: f64,
    /// How many instances TaPaSCo can connect.
    pub most_pes: usize,
}

impl Limits {
    pub fn new(
        model: LinkModel<'_>,
        times: OpTimes,
        bus: &BusPerOp,
        memory: &MemoryUse,
        packing_ns: f64,
    ) -> Self {
        let memory_ns = path_ns(memory, model.link.memory.value, model.mhz, bus.bytes);
        Self { times, memory_ns, packing_ns, most_pes: memory.most_pes() }
    }

    /// Returns the limit of what all PEs share: the link, the host and the memory path.
    pub fn ceiling(&self) -> Ceiling {
        let (ns, bottleneck) = longest(&[
            (self.times.link_ns, Bottleneck::Transfers),
            (self.times.host_ns, Bottleneck::Host),
            (self.memory_ns, Bottleneck::Memory),
        ]);
        Ceiling { ops_per_s: NS_PER_S / ns, bottleneck }
    }

    /// Returns the throughput of `pes` instances, or of as many as can be connected. Returns `None` if
    /// the cycles are not known.
    pub fn throughput(&self, pes: usize, transfer: Transfer) -> Option<Throughput> {
        let mut throughput = self.throughput_as_measured(pes, transfer)?;
        let mut rates = vec![throughput.ops_per_s.value];
        for factor in [1.0 - PACKING_NOISE, 1.0 + PACKING_NOISE] {
            let other_run = Self { packing_ns: factor * self.packing_ns, ..*self };
            rates.push(other_run.throughput_as_measured(pes, transfer)?.ops_per_s.value);
        }
        // The spread marks a throughput that another run of the same design may not give again.
        if rates[1] != rates[2] {
            throughput.ops_per_s = Figure::of(rates, throughput.ops_per_s.source)?;
        }
        Some(throughput)
    }

    fn throughput_as_measured(&self, pes: usize, transfer: Transfer) -> Option<Throughput> {
        let compute_ns = self.times.compute_ns?;
        let pes = pes.min(self.most_pes) as f64;
        let (instance_ns, mut bottleneck) = self.time_on_instance(compute_ns, transfer);
        let mut ops_per_s = NS_PER_S * pes / instance_ns;
        let ceiling = self.ceiling();
        let is_at_ceiling = ops_per_s >= ceiling.ops_per_s;
        if is_at_ceiling {
            ops_per_s = ceiling.ops_per_s;
            bottleneck = ceiling.bottleneck;
        }
        let is_link_full = is_at_ceiling && bottleneck == Bottleneck::Transfers;
        Some(Throughput {
            ops_per_s: Figure::modelled(ops_per_s),
            bottleneck,
            host_cores: Figure::modelled(self.host_cores(pes, ops_per_s, transfer, is_link_full)),
        })
    }

    /// Returns the time from one operation on an instance to the next, and what takes the most of it.
    ///
    /// A thread takes a batch through all its steps. So an instance stands idle if its threads cannot
    /// pack and transfer batches as fast as it runs them.
    fn time_on_instance(&self, compute_ns: f64, transfer: Transfer) -> (f64, Bottleneck) {
        let (occupied_ns, occupied_by) = self.times.occupancy(transfer);
        let OpTimes { transferring_ns, launch_ns, .. } = self.times;
        let thread_ns = self.packing_ns + transferring_ns + launch_ns + compute_ns;
        let threads_ns = thread_ns / WORKERS_PER_INSTANCE as f64;
        if transfer == Transfer::Separate || occupied_ns >= threads_ns {
            return (occupied_ns, occupied_by);
        }
        let (_, delayed_by) = longest(&[
            (transferring_ns, Bottleneck::Transfers),
            (self.packing_ns, Bottleneck::Host),
        ]);
        (threads_ns, delayed_by)
    }

    /// Counts the CPU cores that pack or spin. libtapasco spins through each transfer, and while a
    /// transfer queues for a full link.
    fn host_cores(&self, pes: f64, ops_per_s: f64, transfer: Transfer, is_link_full: bool) -> f64 {
        let cores_for = |ns_per_op: f64| ops_per_s * ns_per_op / NS_PER_S;
        let waiting = pes.min(POLLING_CORES + cores_for(self.times.own_polling_ns));
        let transferring = cores_for(self.times.transferring_ns);
        let packing = cores_for(self.packing_ns);
        let threads = WORKERS_PER_INSTANCE as f64 * pes;
        match (transfer, is_link_full) {
            // Only the thread that holds an instance transfers.
            (Transfer::Separate, true) => pes + packing,
            (Transfer::Separate, false) => pes.min(waiting + transferring) + packing,
            (_, true) => threads,
            (_, false) => threads.min(waiting + transferring + packing),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Models an operation that computes for 30 us and takes 1 us of everything else, before `change`.
    /// Its job is so short that its own thread polls it throughout.
    fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
        let times = OpTimes {
            transfer_ns: 1e3,
            link_ns: 1e3,
            transferring_ns: 1e3,
            launch_ns: 0.0,
            own_polling_ns: 100e3,
            compute_ns: Some(30e3),
            host_ns: 1e3,
        };
        let mut limits = Limits { times, memory_ns: 1e3, packing_ns: 1e3, most_pes: 128 };
        change(&mut limits);
        limits
    }

    /// Returns the operations a second of packed calls, their bottleneck and the host's cores.
    fn packed(pes: usize, change: impl FnOnce(&mut Limits)) -> (f64, Bottleneck, f64) {
        let throughput = limits(change).throughput(pes, Transfer::Packed).unwrap();
        let host_cores = (100.0 * throughput.host_cores.value).round() / 100.0;
        (throughput.ops_per_s.value.round(), throughput.bottleneck, host_cores)
    }

    #[test]
    fn each_limit_is_named_when_it_is_the_lowest() {
        use Bottleneck::*;
        assert_eq!(packed(3, |_| ()), (100_000.0, Pe, 3.2));
        assert_eq!(packed(3, |limits| limits.memory_ns = 20e3), (50_000.0, Memory, 3.1));
        assert_eq!(packed(3, |limits| limits.times.host_ns = 20e3), (50_000.0, Host, 3.1));
        assert_eq!(packed(3, |limits| limits.times.link_ns = 20e3), (50_000.0, Transfers, 6.0));
        assert_eq!(packed(1, |limits| limits.times.launch_ns = 70e3), (10_000.0, Host, 1.02));
    }

    #[test]
    fn one_core_polls_the_long_jobs_of_all_instances() {
        // Besides that core, 200,000 operations take 2 us of polling, 1 of transfers and 1 of packing.
        let long_jobs = |limits: &mut Limits| limits.times.own_polling_ns = 2e3;
        assert_eq!(packed(6, long_jobs), (200_000.0, Bottleneck::Pe, 1.8));
        assert_eq!(packed(1, long_jobs).2, 1.07);
    }

    #[test]
    fn an_instance_waits_for_two_threads_that_cannot_keep_up() {
        // Each thread takes 100 us for an operation, and never sleeps.
        let slow_packing = packed(1, |limits| limits.packing_ns = 69e3);
        assert_eq!(slow_packing, (20_000.0, Bottleneck::Host, 2.0));
        let slow_transfers = packed(1, |limits| limits.times.transferring_ns = 69e3);
        assert_eq!(slow_transfers, (20_000.0, Bottleneck::Transfers, 2.0));
    }

    #[test]
    fn only_a_throughput_that_the_packing_limits_has_a_spread() {
        let spread = |packing_ns: f64| {
            let limits = limits(|limits| limits.packing_ns = packing_ns);
            limits.throughput(1, Transfer::Packed).unwrap().ops_per_s.spread
        };
        assert_eq!(spread(1e3), None);
        // Two threads just keep up with a packing of 29 us, and so do not with a quarter more.
        assert!(spread(29e3).is_some_and(|spread| spread.p5 < 33_000.0));
    }

    #[test]
    fn a_separate_call_holds_its_instance_through_its_transfers() {
        let limits = limits(|limits| limits.times.transfer_ns = 70e3);
        let throughput = limits.throughput(1, Transfer::Separate).unwrap();
        assert_eq!(throughput.ops_per_s.value, 10_000.0);
        assert_eq!(throughput.bottleneck, Bottleneck::Transfers);
    }

    #[test]
    fn instances_that_cannot_be_connected_add_nothing() {
        assert_eq!(packed(9, |limits| limits.most_pes = 3), packed(3, |_| ()));
    }

    #[test]
    fn the_cores_that_call_the_card_are_taken_off() {
        // 100,000 operations of 50 us are 5 cores' work, and of 10 us one core's.
        let throughput = limits(|_| ()).throughput(3, Transfer::Packed).unwrap();
        let saved = [50e3, 10e3].map(|ns| (10.0 * throughput.cores_saved(ns).value).round() / 10.0);
        assert_eq!(saved, [1.8, -2.2]);
    }

    #[test]
    fn without_cycles_there_is_only_a_ceiling() {
        let limits = limits(|limits| {
            limits.times.compute_ns = None;
            limits.memory_ns = 2e3;
        });
        assert_eq!(limits.throughput(4, Transfer::Packed), None);
        let ceiling = Ceiling { ops_per_s: 500_000.0, bottleneck: Bottleneck::Memory };
        assert_eq!(limits.ceiling(), ceiling);
    }
}
