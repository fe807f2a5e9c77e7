//! Makes the link of a board from its row in the table of boards.

use pqcha_results::link::{Curve, Link, MemoryPath, PerDirection, Term};
use pqcha_results::published::pqc_ha;
use pqcha_results::{Board, LinkBenchmark, Source};

use super::fit;

/// The bytes of the smallest transfer in a [`LinkBenchmark`].
const SMALLEST_TRANSFER: f64 = 1024.0;

/// Makes the link of `board`. If TaPaSCo has no benchmark of the board, only the fixed cost of a cold
/// transfer and the memory path are its own, and the rest is assumed to be as on the default board.
pub fn built_in(board: &Board) -> Link {
    let Some(benchmark) = board.link_benchmark else {
        let assumed = built_in(Board::DEFAULT).assumed_for(board.name);
        return Link {
            cold_fixed_ns: fitted(board, &assumed.transfer_ns.value),
            memory: MemoryPath::of(board),
            ..assumed
        };
    };
    let curves = transfer_curves(benchmark);
    let launch_ns = benchmark.launch_us.iter().map(|us| (us * 1000.0).round());
    let launch = curve(doubling(1.0).zip(launch_ns).collect());
    Link {
        name: board.name.into(),
        cold_fixed_ns: fitted(board, &curves),
        transfer_ns: Term::new(curves, Source::Published, benchmark.reference),
        launch_ns: Term::new(launch, Source::Published, benchmark.reference),
        starts_per_s: Term::new(benchmark.starts_per_s, Source::Published, benchmark.reference),
        memory: MemoryPath::of(board),
    }
}

/// Pairs `bytes` with the nanoseconds that they take at a bandwidth in MiB/s.
pub(super) fn transfer_ns(bytes: f64, bandwidth: f64) -> (f64, f64) {
    (bytes, (bytes * 1e9 / (bandwidth * f64::from(1 << 20))).round())
}

fn transfer_curves(benchmark: &LinkBenchmark) -> PerDirection<Curve> {
    let mut to_card = Vec::new();
    let mut from_card = Vec::new();
    for (bytes, &(there, back)) in doubling(SMALLEST_TRANSFER).zip(benchmark.bandwidth) {
        to_card.push(transfer_ns(bytes, there));
        from_card.push(transfer_ns(bytes, back));
    }
    PerDirection { to_card: curve(to_card), from_card: curve(from_card) }
}

fn curve(points: Vec<(f64, f64)>) -> Curve {
    Curve::try_from(points).expect("the table of boards has only times above 0")
}

fn doubling(first: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |step| first * 2f64.powi(step))
}

fn fitted(board: &Board, curves: &PerDirection<Curve>) -> Term<PerDirection<f64>> {
    let reference = format!("fitted to the {} rows of {}", board.name, pqc_ha::TIMES_REFERENCE);
    Term::new(fit::fixed_costs(&fit::calls(board), curves), Source::Modelled, reference)
}
