//! The inputs with which a block is tested: seeded ones, and those at the edges of its arithmetic.

use std::array::from_fn;
use std::ops::RangeInclusive;

use pqcha_runtime::spec::Convention;

use super::coefficients::{Values, encode, representative};
use super::{Block, BlockJob, Operation};
use crate::Seeded;
use crate::algorithm::Ring;

/// The indices at which a single coefficient stands by default. Each bit of an index is once set alone.
const LONE_INDICES: [usize; 10] = [0, 1, 2, 4, 8, 16, 32, 64, 128, 255];

/// How often each pattern that draws its values is used, by default and in a thorough run.
const DRAWS: usize = 4;
const THOROUGH_DRAWS: usize = 64;

/// One kind of input for a block.
#[derive(Clone, Copy, Debug)]
pub struct BlockCase(Aim);

#[derive(Clone, Copy, Debug)]
enum Aim {
    /// The inputs have these patterns. A transform takes only the first.
    Inputs(Pattern, Pattern),
    /// The inputs are solved for, so that the result has this pattern.
    Result(Pattern),
}

/// The coefficients of one polynomial, by the standard's index.
#[derive(Clone, Copy, Debug)]
enum Pattern {
    Seeded,
    Constant(Level),
    /// Runs of this many coefficients are at the top and at the bottom of the range in turn. They meet
    /// in the butterflies of one layer, with the greatest sums and differences.
    Runs(usize),
    /// Only the coefficient with this index is not 0.
    Lone(usize, Level),
    /// Each coefficient is at one end of the range.
    Ends,
    /// Each coefficient lies beside an end of the range, 0, q / 2, q, or a power of two.
    Edges,
}

#[derive(Clone, Copy, Debug)]
enum Level {
    Zero,
    One,
    Least,
    Greatest,
}

impl BlockCase {
    /// Inputs that are drawn from the whole range.
    pub const SEEDED: Self = Self(Aim::Inputs(Pattern::Seeded, Pattern::Seeded));

    /// Inputs whose coefficients are all 0.
    pub const ZEROS: Self =
        Self(Aim::Inputs(Pattern::Constant(Level::Zero), Pattern::Constant(Level::Zero)));

    /// Lists the cases at the edges. Their number does not depend on the convention.
    pub fn edges(block: Block, is_thorough: bool) -> Vec<Self> {
        let levels = [Level::Zero, Level::One, Level::Least, Level::Greatest];
        let mut patterns = Vec::from(levels.map(Pattern::Constant));
        patterns.extend((0..8).map(|layer| Pattern::Runs(1 << layer)));
        for index in (0..256).filter(|index| is_thorough || LONE_INDICES.contains(index)) {
            patterns.extend([Level::One, Level::Greatest].map(|level| Pattern::Lone(index, level)));
        }
        for _ in 0..if is_thorough { THOROUGH_DRAWS } else { DRAWS } {
            patterns.extend([Pattern::Ends, Pattern::Edges]);
        }

        let mut aims: Vec<_> = patterns.iter().map(|&same| Aim::Inputs(same, same)).collect();
        if block.operation.input_count() == 2 {
            // The two inputs take turns, since a multiplier need not treat them alike.
            for (turn, &pattern) in patterns.iter().enumerate() {
                aims.push(if turn % 2 == 0 {
                    Aim::Inputs(pattern, Pattern::Seeded)
                } else {
                    Aim::Inputs(Pattern::Seeded, pattern)
                });
            }
        }
        aims.extend(patterns.into_iter().map(Aim::Result));
        aims.into_iter().map(Self).collect()
    }

    /// Says what is special about its inputs.
    pub fn title(self, block: Block, convention: &Convention) -> String {
        let of_input = |pattern: Pattern| pattern.describe(&convention.input.range);
        match self.0 {
            Aim::Inputs(a, _) if block.operation.input_count() == 1 => of_input(a),
            Aim::Inputs(a, b) => format!("{}, times {}", of_input(a), of_input(b)),
            Aim::Result(pattern) => {
                format!("inputs that give {}", pattern.describe(&residues(block.ring())))
            }
        }
    }

    /// Makes its call of `block`, and draws from `random` what it leaves open.
    pub fn job(self, block: Block, convention: &Convention, random: &mut Seeded) -> BlockJob {
        let layout = &convention.input;
        let operands = match self.0 {
            Aim::Inputs(a, b) => {
                [a, b].map(|input| input.draw(block.ring(), &layout.range, random))
            }
            Aim::Result(pattern) => solve_for(pattern, block, convention, random),
        };
        let indices = block.input_indices(convention);
        let buffer = |operand: &Values| encode(&indices.map(|index| operand[index]), layout);
        let inputs = operands[..block.operation.input_count()].iter().map(buffer).collect();
        BlockJob { block, convention: convention.clone(), inputs }
    }
}

fn residues(ring: &Ring) -> RangeInclusive<i64> {
    0..=i64::from(ring.modulus) - 1
}

/// Finds operands whose result has the pattern `wanted`. Its last reductions then meet exactly 0, q and
/// their neighbours, which seeded inputs hardly ever do when q is large.
fn solve_for(
    wanted: Pattern,
    block: Block,
    convention: &Convention,
    random: &mut Seeded,
) -> [Values; 2] {
    let ring = block.ring();
    let mut draw = |pattern: Pattern| {
        pattern.draw(ring, &residues(ring), random).map(|value| ring.reduce(value))
    };
    let without_factor = ring.power(convention.factor, -1);
    let result = draw(wanted).map(|residue| ring.times(residue, without_factor));
    let b = draw(Pattern::Seeded);
    let over_b = |product| (ring.multiply)(product, ring.reciprocal(b));
    let operands = match block.operation {
        Operation::Ntt => [(ring.inverse_ntt)(result), b],
        Operation::InverseNtt => [(ring.ntt)(result), b],
        Operation::Pointwise => [over_b(result), b],
        Operation::Product => [over_b((ring.ntt)(result)), b].map(ring.inverse_ntt),
    };
    let in_range = |residue| representative(ring, residue, &convention.input.range);
    operands.map(|operand| operand.map(in_range))
}

impl Pattern {
    fn draw(self, ring: &Ring, range: &RangeInclusive<i64>, random: &mut Seeded) -> Values {
        let least = *range.start();
        let greatest = *range.end();
        let mut one_of = |values: &[i64]| from_fn(|_| values[random.below(values.len())]);
        let values = match self {
            Self::Seeded => {
                let count = usize::try_from(greatest.abs_diff(least)).unwrap_or(usize::MAX);
                from_fn(|_| least.wrapping_add(random.below(count.saturating_add(1)) as i64))
            }
            Self::Constant(level) => [level.value(range); 256],
            Self::Runs(run) => from_fn(|index| if index & run == 0 { greatest } else { least }),
            Self::Lone(at, level) => {
                from_fn(|index| if index == at { level.value(range) } else { 0 })
            }
            Self::Ends => one_of(&[least, greatest]),
            Self::Edges => one_of(&edge_values(ring, range)),
        };
        // A range such as [1, q] has another value for 0.
        let moved = |value| representative(ring, ring.reduce(value), range);
        values.map(|value| if range.contains(&value) { value } else { moved(value) })
    }

    fn describe(self, range: &RangeInclusive<i64>) -> String {
        let least = range.start();
        let greatest = range.end();
        match self {
            Self::Seeded => "seeded coefficients".into(),
            Self::Constant(level) => format!("{} throughout", level.value(range)),
            Self::Runs(run) => format!("{greatest} and {least} in runs of {run}"),
            Self::Lone(index, level) => {
                format!("{} in coefficient {index} alone", level.value(range))
            }
            Self::Ends => format!("{least} and {greatest} at random"),
            Self::Edges => "values at the edges".into(),
        }
    }
}

impl Level {
    fn value(self, range: &RangeInclusive<i64>) -> i64 {
        match self {
            Self::Zero => 0,
            Self::One => 1,
            Self::Least => *range.start(),
            Self::Greatest => *range.end(),
        }
    }
}

/// Lists the values of `range` at which a reduction or a carry is about to change.
fn edge_values(ring: &Ring, range: &RangeInclusive<i64>) -> Vec<i64> {
    let modulus = i64::from(ring.modulus);
    let mut edges = vec![*range.start(), *range.end(), 0];
    for magnitude in (0..i64::BITS - 1).map(|bit| 1 << bit).chain([modulus / 2, modulus]) {
        edges.extend([magnitude, -magnitude]);
    }
    let with_neighbours = |edge: i64| [edge.saturating_sub(1), edge, edge.saturating_add(1)];
    edges.into_iter().flat_map(with_neighbours).filter(|value| range.contains(value)).collect()
}
