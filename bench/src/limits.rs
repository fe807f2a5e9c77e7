//! What limits the throughput of warm calls, and how much of the host they keep busy.

use pqcha_results::bench::{Bottleneck, BusPerOp, MemoryUse};

use crate::memory::path_ns;
use crate::projection::{Model, Parts, largest};

/// The threads that a pipeline has for each instance.
const THREADS_PER_INSTANCE: f64 = 2.0;

/// What one operation of a batch takes of the PE, the link, the memory path and the host.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub parts: Parts,
    memory_ns: f64,
    packing_ns: f64,
    /// How many instances TaPaSCo can connect.
    pub most_pes: usize,
}

/// The pace of some number of instances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pace {
    pub ops_per_s: f64,
    pub bottleneck: Bottleneck,
    /// The cores that pack, or spin while they wait for the card.
    pub host_cores: f64,
}

impl Pace {
    /// The cores that the host is spared, if software takes `software_ns` for an operation. It is
    /// negative where calling the card takes more than doing the work.
    pub fn cores_saved(&self, software_ns: f64) -> f64 {
        self.ops_per_s * software_ns / 1e9 - self.host_cores
    }
}

impl Limits {
    pub fn new(
        model: Model<'_>,
        parts: Parts,
        bus: &BusPerOp,
        memory: &MemoryUse,
        packing_ns: f64,
    ) -> Self {
        let memory_ns = path_ns(memory, model.link.memory.value, model.mhz, bus.bytes);
        Self { parts, memory_ns, packing_ns, most_pes: memory.most_pes() }
    }

    /// Operations a second that no number of PEs can pass.
    pub fn ceiling(&self) -> (f64, Bottleneck) {
        let (ns, cause) = largest([
            (self.parts.transfers, Bottleneck::Transfers),
            (self.parts.host, Bottleneck::Host),
            (self.memory_ns, Bottleneck::Memory),
        ]);
        (1e9 / ns, cause)
    }

    /// With `pes` instances, or as many as can be connected. It needs the cycles.
    pub fn pace(&self, pes: usize, is_separate: bool) -> Option<Pace> {
        self.parts.computing?;
        let pes = pes.min(self.most_pes) as f64;
        let (held_ns, cause) = self.parts.holding(is_separate);
        let unhindered = 1e9 * pes / held_ns;
        let ceiling = self.ceiling();
        let is_at_ceiling = unhindered >= ceiling.0;
        let (ops_per_s, bottleneck) = if is_at_ceiling { ceiling } else { (unhindered, cause) };

        // libtapasco polls. So each instance has a thread that spins until its interrupt, and another
        // spins through each transfer. If the transfers are the limit, all threads queue for them.
        let busy = |ns: f64| ops_per_s * ns / 1e9;
        let host_cores = if is_separate {
            pes + busy(self.packing_ns)
        } else if is_at_ceiling && bottleneck == Bottleneck::Transfers {
            THREADS_PER_INSTANCE * pes
        } else {
            pes + busy(self.parts.transfers + self.packing_ns)
        };
        Some(Pace { ops_per_s, bottleneck, host_cores })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An operation computes for 30 us, and takes 1 us of each other thing unless the test says more.
    fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
        let parts = Parts { transfers: 1e3, launch: 0.0, computing: Some(30e3), host: 1e3 };
        let mut limits = Limits { parts, memory_ns: 1e3, packing_ns: 1e3, most_pes: 128 };
        change(&mut limits);
        limits
    }

    fn pace(pes: usize, change: impl FnOnce(&mut Limits)) -> (f64, Bottleneck, f64) {
        let pace = limits(change).pace(pes, false).unwrap();
        (pace.ops_per_s.round(), pace.bottleneck, (100.0 * pace.host_cores).round() / 100.0)
    }

    #[test]
    fn each_limit_is_named_when_it_is_the_lowest() {
        use Bottleneck::*;
        assert_eq!(pace(3, |_| ()), (100_000.0, Pe, 3.2));
        assert_eq!(pace(3, |limits| limits.memory_ns = 20e3), (50_000.0, Memory, 3.1));
        assert_eq!(pace(3, |limits| limits.parts.host = 20e3), (50_000.0, Host, 3.1));
        assert_eq!(pace(3, |limits| limits.parts.transfers = 20e3), (50_000.0, Transfers, 6.0));
        assert_eq!(pace(1, |limits| limits.parts.launch = 70e3), (10_000.0, Host, 1.02));
    }

    #[test]
    fn a_separate_call_holds_its_instance_through_its_transfers() {
        let pace = limits(|limits| limits.parts.transfers = 70e3).pace(1, true).unwrap();
        assert_eq!((pace.ops_per_s, pace.bottleneck), (10_000.0, Bottleneck::Transfers));
    }

    #[test]
    fn instances_that_cannot_be_connected_add_nothing() {
        assert_eq!(pace(9, |limits| limits.most_pes = 3), pace(3, |_| ()));
    }

    #[test]
    fn the_cores_that_call_the_card_are_taken_off() {
        // 100,000 operations of 50 us are 5 cores' work, and of 10 us one core's.
        let pace = limits(|_| ()).pace(3, false).unwrap();
        let saved = [50e3, 10e3].map(|ns| (10.0 * pace.cores_saved(ns)).round() / 10.0);
        assert_eq!(saved, [1.8, -2.2]);
    }

    #[test]
    fn without_cycles_there_is_only_a_ceiling() {
        let limits = limits(|limits| {
            limits.parts.computing = None;
            limits.memory_ns = 2e3;
        });
        assert_eq!(limits.pace(4, false), None);
        assert_eq!(limits.ceiling(), (500_000.0, Bottleneck::Memory));
    }
}
