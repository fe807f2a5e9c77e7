//! Makes the link of a board from its row in the table of boards.

use std::iter;

use pqcha_results::link::{Curve, Link, MemoryPath, PerDirection, Term};
use pqcha_results::published::pqc_ha;
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Board, LinkBenchmark, Source};

use super::fit;
use super::transfers::{pair_at_bandwidth, point_at_bandwidth};

/// The bytes of the smallest transfer in a [`LinkBenchmark`].
const SMALLEST_TRANSFER: f64 = 1024.0;

/// The cycles of the shortest job in a [`LinkBenchmark`].
const SHORTEST_JOB: f64 = 1.0;

/// Makes the link of `board`. If TaPaSCo has no benchmark of the board, only the fixed cost of a cold
/// transfer and the memory path are its own, and the rest is assumed to be as on the default board.
pub fn built_in(board: &Board) -> Link {
    let Some(benchmark) = board.link_benchmark else {
        let assumed = built_in(Board::DEFAULT).assumed_for(board.name);
        return Link {
            cold_fixed_ns: cold_fixed_costs(board, &assumed.transfer_ns.value),
            memory: MemoryPath::of(board),
            ..assumed
        };
    };
    let curves = transfer_curves(benchmark);
    Link {
        name: board.name.into(),
        cold_fixed_ns: cold_fixed_costs(board, &curves),
        transfer_ns: Term::new(curves, Source::Published, benchmark.reference),
        both_ways_ns: Some(Term::new(
            both_ways_curve(benchmark),
            Source::Published,
            benchmark.reference,
        )),
        launch_ns: Term::new(launch_curve(benchmark), Source::Published, benchmark.reference),
        starts_per_s: Term::new(benchmark.starts_per_s, Source::Published, benchmark.reference),
        memory: MemoryPath::of(board),
    }
}

fn transfer_curves(benchmark: &LinkBenchmark) -> PerDirection<Curve> {
    let mut to_card = Vec::new();
    let mut from_card = Vec::new();
    for (bytes, &(there, back)) in doubling(SMALLEST_TRANSFER).zip(benchmark.bandwidth) {
        to_card.push(point_at_bandwidth(bytes, there));
        from_card.push(point_at_bandwidth(bytes, back));
    }
    PerDirection { to_card: curve(to_card), from_card: curve(from_card) }
}

fn both_ways_curve(benchmark: &LinkBenchmark) -> Curve {
    let speeds = doubling(SMALLEST_TRANSFER).zip(benchmark.both_ways);
    curve(speeds.map(|(bytes, &mib_per_s)| pair_at_bandwidth(bytes, mib_per_s)).collect())
}

fn launch_curve(benchmark: &LinkBenchmark) -> Curve {
    let launch_ns = benchmark.launch_us.iter().map(|us| (us * NS_PER_US).round());
    curve(doubling(SHORTEST_JOB).zip(launch_ns).collect())
}

fn curve(points: Vec<(f64, f64)>) -> Curve {
    Curve::try_from(points).expect("the table of boards has only times above 0")
}

/// Counts `first`, twice that, four times that, and so on.
fn doubling(first: f64) -> impl Iterator<Item = f64> {
    iter::successors(Some(first), |size| Some(2.0 * size))
}

/// Fits the fixed cost of a cold transfer to the paper's times on `board`.
fn cold_fixed_costs(board: &Board, curves: &PerDirection<Curve>) -> Term<PerDirection<f64>> {
    let fixed_ns = fit::fixed_costs(&fit::published_calls(board), curves);
    let reference = format!("fitted to the {} rows of {}", board.name, pqc_ha::TIMES_REFERENCE);
    Term::new(fixed_ns, Source::Modelled, reference)
}
