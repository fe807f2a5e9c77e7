//! A small CPU beside the PEs, on one clock, that moves every word itself.

use std::cell::Cell;

use pqcha_results::partition::{Cut, SmallCpu};
use pqcha_runtime::{Op, Request, Scheme};
use pqcha_software::algorithm::Units;
use pqcha_software::functions::{HashJob, RingJob};
use pqcha_software::schemes::algorithm;

use crate::BenchError;

fn place(op: Op) -> usize {
    usize::from(op != Op::Keygen) + usize::from(op == Op::Decaps)
}

/// What calls do, on average: Keccak's permutations, and then as in `ring_cycles`.
#[derive(Default)]
pub(super) struct Counts([Cell<f64>; 4]);

impl Counts {
    pub fn of<'a>(
        scheme: Scheme,
        mut requests: impl ExactSizeIterator<Item = &'a Request>,
    ) -> Result<Self, BenchError> {
        let (counts, calls) = (Self::default(), requests.len() as f64);
        requests.try_for_each(|it| algorithm(scheme).perform_with(it, &counts).map(drop))?;
        Ok(Self(counts.0.map(|sum| Cell::new(sum.get() / calls))))
    }

    fn add(&self, index: usize, count: usize) {
        self.0[index].set(self.0[index].get() + count as f64);
    }
}

impl Units for Counts {
    fn hash(&self, calls: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        self.add(0, calls.iter().map(HashJob::permutations).sum());
        None
    }

    fn ring(&self, job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        let work = job().work();
        self.add(1, work.ntts);
        self.add(2, work.products);
        self.add(3, work.inverse_ntts);
        None
    }
}

pub(super) fn moving(cpu: &SmallCpu, [words_in, words_out]: [f64; 2]) -> f64 {
    words_in * cpu.word_cycles[0] + words_out * cpu.word_cycles[1]
}

/// The CPU's cycles under each cut. What is not ring arithmetic grows from ML-KEM-768's `known`
/// with the permutations.
pub(super) fn computing(
    cpu: &SmallCpu,
    op: Op,
    counts: &Counts,
    known: &Counts,
) -> Result<[f64; 5], BenchError> {
    let ring = |counts: &Counts| -> f64 {
        counts.0[1..].iter().zip(cpu.ring_cycles).map(|(count, each)| count.get() * each).sum()
    };
    let rest = (cpu.call_cycles[place(op)] - ring(known)) * counts.0[0].get() / known.0[0].get();
    if rest < 0.0 {
        return Err(BenchError::Usage(format!(
            "by --ring-cycles, the ring arithmetic of {op} takes {:.0} cycles, which is more than --call-cycles",
            ring(known)
        )));
    }
    let keccak = rest * cpu.keccak_share / 100.0;
    let kept = |cycles: f64, is_moved: bool| if is_moved { 0.0 } else { cycles };
    Ok(Cut::ALL.map(|cut| {
        kept(keccak, cut.moves_keccak())
            + kept(ring(counts), cut.moves_ring())
            + kept(rest - keccak, cut == Cut::Whole)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn key_generation_splits_as_by_hand() {
        let request = [Request::Keygen { seed: vec![7; 64].into() }];
        let [small, usual] =
            [Scheme::MlKem512, Scheme::MlKem768].map(|it| Counts::of(it, request.iter()).unwrap());
        // G, three blocks for each entry of the matrix, one or two for each noise polynomial, and H.
        assert_eq!(usual.0.each_ref().map(Cell::get), [1.0 + 27.0 + 6.0 + 9.0, 6.0, 9.0, 0.0]);
        assert_eq!(small.0.each_ref().map(Cell::get), [1.0 + 12.0 + 8.0 + 6.0, 4.0, 4.0, 0.0]);
        let mut cpu = SmallCpu {
            ring_cycles: [100.0, 10.0, 0.0],
            call_cycles: [690.0 + 4300.0; 3],
            keccak_share: 75.0,
            ..SmallCpu::default()
        };
        let cycles = |cpu: &SmallCpu, counts| computing(cpu, Op::Keygen, counts, &usual);
        assert_eq!(cycles(&cpu, &usual), Ok([4990.0, 1765.0, 4300.0, 1075.0, 0.0]));
        assert_eq!(cycles(&cpu, &small), Ok([3140.0, 1115.0, 2700.0, 675.0, 0.0]));
        cpu.call_cycles = [689.0; 3];
        assert!(cycles(&cpu, &usual).is_err());
    }
}
