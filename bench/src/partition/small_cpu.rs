//! Models a small CPU beside the PEs, on one clock, that moves every word itself.
//!
//! The CPU's cycles are known only for the calls of one reference scheme, that of [`tsai`]. Those of
//! other schemes are scaled from them, by the operations that the reference model counts.

use std::cell::RefCell;

use pqcha_results::partition::{Cut, SmallCpu};
use pqcha_results::published::tsai;
use pqcha_runtime::{Op, Request, Scheme};
use pqcha_software::algorithm::Units;
use pqcha_software::functions::{HashJob, RingJob};
use pqcha_software::schemes::algorithm;

use super::pes::Traffic;
use crate::error::BenchError;

/// Returns the cycles in which `cpu` moves the words of `traffic`.
pub(super) fn bus_cycles(cpu: &SmallCpu, traffic: &Traffic) -> f64 {
    let [cycles_in, cycles_out] = cpu.word_cycles;
    traffic.words_in * cycles_in + traffic.words_out * cycles_out
}

/// The costly operations of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct OperationCounts {
    keccak_permutations: f64,
    ntts: f64,
    products: f64,
    inverse_ntts: f64,
}

impl OperationCounts {
    /// Takes the mean over `requests`, which the reference model answers.
    pub fn mean_of<'a>(
        scheme: Scheme,
        requests: impl IntoIterator<Item = &'a Request>,
    ) -> Result<Self, BenchError> {
        let counter = Counter::default();
        let mut calls = 0.0;
        for request in requests {
            algorithm(scheme).perform_with(request, &counter)?;
            calls += 1.0;
        }
        let sum = counter.sum.into_inner();
        Ok(Self {
            keccak_permutations: sum.keccak_permutations / calls,
            ntts: sum.ntts / calls,
            products: sum.products / calls,
            inverse_ntts: sum.inverse_ntts / calls,
        })
    }

    /// Returns the cycles of the ring arithmetic on `cpu`.
    fn ring_cycles(&self, cpu: &SmallCpu) -> f64 {
        let [ntt, product, inverse_ntt] = cpu.ring_cycles;
        self.ntts * ntt + self.products * product + self.inverse_ntts * inverse_ntt
    }
}

/// Counts the work that the model offers, and leaves all of it to the model.
#[derive(Default)]
struct Counter {
    sum: RefCell<OperationCounts>,
}

impl Units for Counter {
    fn hash(&self, jobs: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        let permutations: usize = jobs.iter().map(HashJob::permutations).sum();
        self.sum.borrow_mut().keccak_permutations += permutations as f64;
        None
    }

    fn ring(&self, make_job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        let work = make_job().work();
        let mut sum = self.sum.borrow_mut();
        sum.ntts += work.ntts as f64;
        sum.products += work.products as f64;
        sum.inverse_ntts += work.inverse_ntts as f64;
        None
    }
}

/// The cycles of one call in software on the small CPU, by kind of work.
pub(super) struct CpuCycles {
    keccak: f64,
    ring: f64,
    other: f64,
}

impl CpuCycles {
    /// Estimates the cycles of a call of `op` that has these `counts`. `reference` has the counts of
    /// the same operation in the reference scheme.
    ///
    /// The ring arithmetic follows from its counts. All other work is taken to grow with the number
    /// of Keccak permutations.
    pub fn estimate(
        cpu: &SmallCpu,
        op: Op,
        counts: &OperationCounts,
        reference: &OperationCounts,
    ) -> Result<Self, BenchError> {
        let Some(index) = tsai::CALLS.iter().position(|call| call.op == op) else {
            return Err(BenchError::Usage(format!(
                "the small CPU's cycles for {op} are not known"
            )));
        };
        let reference_ring = reference.ring_cycles(cpu);
        let reference_rest = cpu.call_cycles[index] - reference_ring;
        if reference_rest < 0.0 {
            return Err(BenchError::Usage(format!(
                "by --ring-cycles, the ring arithmetic of {op} takes {reference_ring:.0} cycles, \
                 which is more than --call-cycles"
            )));
        }
        let rest = reference_rest * counts.keccak_permutations / reference.keccak_permutations;
        let keccak = rest * cpu.keccak_share / 100.0;
        Ok(Self { keccak, ring: counts.ring_cycles(cpu), other: rest - keccak })
    }

    /// Adds up the cycles of the work that `cut` leaves to the CPU.
    pub fn left_by(&self, cut: Cut) -> f64 {
        let mut cycles = 0.0;
        if !cut.moves_keccak() {
            cycles += self.keccak;
        }
        if !cut.moves_ring() {
            cycles += self.ring;
        }
        if cut != Cut::Whole {
            cycles += self.other;
        }
        cycles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key_generation(scheme: Scheme) -> OperationCounts {
        OperationCounts::mean_of(scheme, [&Request::Keygen { seed: vec![7; 64].into() }]).unwrap()
    }

    #[test]
    fn key_generation_splits_as_by_hand() {
        // The permutations are G, three blocks for each entry of the matrix, one or two for each noise
        // polynomial, and H.
        let reference = key_generation(Scheme::MlKem768);
        let keccak_permutations = 1.0 + 27.0 + 6.0 + 9.0;
        assert_eq!(
            reference,
            OperationCounts { keccak_permutations, ntts: 6.0, products: 9.0, inverse_ntts: 0.0 }
        );
        let smaller = key_generation(Scheme::MlKem512);
        let keccak_permutations = 1.0 + 12.0 + 8.0 + 6.0;
        assert_eq!(
            smaller,
            OperationCounts { keccak_permutations, ntts: 4.0, products: 4.0, inverse_ntts: 0.0 }
        );

        let mut cpu = SmallCpu {
            ring_cycles: [100.0, 10.0, 0.0],
            call_cycles: [690.0 + 4300.0; 3],
            keccak_share: 75.0,
            ..SmallCpu::default()
        };
        let left_by_each_cut = |cpu: &SmallCpu, counts| {
            let estimate = CpuCycles::estimate(cpu, Op::Keygen, counts, &reference);
            estimate.map(|cycles| Cut::ALL.map(|cut| cycles.left_by(cut)))
        };
        assert_eq!(left_by_each_cut(&cpu, &reference), Ok([4990.0, 1765.0, 4300.0, 1075.0, 0.0]));
        assert_eq!(left_by_each_cut(&cpu, &smaller), Ok([3140.0, 1115.0, 2700.0, 675.0, 0.0]));
        cpu.call_cycles = [689.0; 3];
        assert!(left_by_each_cut(&cpu, &reference).is_err());
    }
}
