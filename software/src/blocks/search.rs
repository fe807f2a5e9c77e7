//! Finds the convention under which a block's answer is right.
//!
//! The root and the order on one side of the block are tried one by one. The factor and the order on
//! the other side are then solved for, so they may be any.

use std::array::from_fn;
use std::ops::RangeInclusive;

use pqcha_runtime::spec::{Convention, Order};

use super::coefficients::decode;
use super::{Block, BlockJob, Operation};
use crate::algorithm::{Residues, Ring};

/// The numbers of coefficients in a word that are tried with the first on top.
const WORD_LENGTHS: [usize; 6] = [1, 2, 4, 8, 16, 32];

impl BlockJob {
    /// Finds a convention under which all of `output` is right modulo q. Its output range is the whole
    /// word, signed or not. The inputs should be seeded, since others fit many conventions.
    pub fn find_convention(&self, output: &[u8]) -> Option<Convention> {
        let block = self.block;
        let inputs = self.input_residues();
        let readings = [false, true].map(|is_signed| {
            let mut layout = self.convention.output.clone();
            layout.range = layout.whole_word(is_signed);
            let residues = decode(output, &layout).map(|value| block.ring().reduce(value));
            (layout.range, residues)
        });
        self.guesses().find_map(|guess| {
            readings.iter().find_map(|(range, result)| {
                let mut found = (block.solve_output(&guess, &inputs, result))
                    .or_else(|| block.solve_input(&guess, &inputs[0], result))?;
                found.output.range = range.clone();
                Some(found)
            })
        })
    }

    /// Lists the conventions to start from, the plainest first. Each has one order on both sides.
    fn guesses(&self) -> impl Iterator<Item = Convention> {
        let ring = self.block.ring();
        let stated = &self.convention;
        let named = Order::NAMED.map(|(_, order)| order);
        let mut orders = Vec::from(named);
        orders.extend([stated.input.order, stated.output.order]);
        orders.extend(orders_of_memories());

        let mut guesses = Vec::new();
        // The whole product is the same with every root.
        let root_count = if self.block.operation == Operation::Product { 1 } else { usize::MAX };
        for root in ring.roots().take(root_count) {
            let is_likely = root == ring.root || root == stated.root;
            for first_on_top in WORD_LENGTHS {
                for &order in if is_likely { &orders[..] } else { &named[..] } {
                    guesses.push((root, first_on_top, order));
                }
            }
        }
        guesses.into_iter().map(|(root, first_on_top, order)| {
            let mut guess = Convention { root, first_on_top, ..stated.clone() };
            guess.input.order = order;
            guess.output.order = order;
            guess
        })
    }
}

impl Block {
    /// Completes `guess` with the factor and the output order under which `inputs` give `result`.
    fn solve_output(
        self,
        guess: &Convention,
        inputs: &[Residues],
        result: &Residues,
    ) -> Option<Convention> {
        let mut convention = Convention { factor: 1, ..guess.clone() };
        convention.output.order = Order::STANDARD;
        let first_at_bottom = |residues: &Residues| -> Residues {
            from_fn(|position| residues[position ^ (guess.first_on_top - 1)])
        };
        let plain = first_at_bottom(&self.result(&convention, inputs));
        (convention.factor, convention.output.order) =
            factor_and_order(self.ring(), &plain, &first_at_bottom(result))?;
        Some(convention)
    }

    /// Completes `guess` with the factor and the input order of a transform, by running it backwards.
    fn solve_input(
        self,
        guess: &Convention,
        input: &Residues,
        result: &Residues,
    ) -> Option<Convention> {
        let operation = match self.operation {
            Operation::Ntt => Operation::InverseNtt,
            Operation::InverseNtt => Operation::Ntt,
            Operation::Pointwise | Operation::Product => return None,
        };
        let backwards = Self { operation, ..self }.solve_output(guess, &[*result], input)?;
        let mut convention = guess.clone();
        convention.factor = self.ring().power(backwards.factor, -1);
        convention.input.order = backwards.output.order;
        Some(convention)
    }

    /// Returns the narrowest usual range that holds the results that were `seen` under `convention`.
    /// Beyond 2 q it is the whole word, since what was seen of a lazy reduction is no bound.
    pub fn usual_range(
        self,
        convention: &Convention,
        seen: &RangeInclusive<i64>,
    ) -> RangeInclusive<i64> {
        let q = i64::from(self.modulus());
        let word = convention.output.whole_word(*seen.start() < 0);
        let usual = [
            0..=q - 1,
            0..=q,
            self.centred_range(),
            0..=2 * q - 1,
            1 - q..=q - 1,
            1 - 2 * q..=2 * q - 1,
        ];
        let holds = |outer: &RangeInclusive<i64>, inner: &RangeInclusive<i64>| {
            outer.contains(inner.start()) && outer.contains(inner.end())
        };
        usual.into_iter().find(|range| holds(range, seen) && holds(&word, range)).unwrap_or(word)
    }
}

/// Lists the orders of a memory with 1 to 8 coefficients in a word, whose address has its bits rotated
/// or reversed.
fn orders_of_memories() -> Vec<Order> {
    let mut orders = Vec::new();
    for bits_within_word in 0..=3 {
        let mut bits = Order::STANDARD.bits();
        // The last turn brings the bits back to the standard's order.
        for _ in bits_within_word..bits.len() {
            bits[bits_within_word..].rotate_left(1);
            orders.extend(Order::new(&bits));
        }
        bits[bits_within_word..].reverse();
        orders.extend(Order::new(&bits));
    }
    orders.retain(|order| order.name().is_none());
    orders
}

/// Finds the factor and the order that turn `plain` into `given`, if any do.
fn factor_and_order(ring: &Ring, plain: &Residues, given: &Residues) -> Option<(u32, Order)> {
    // Coefficient 0 is first in every order, and each power of two tells one bit of the order.
    if plain[0] == 0 || given[0] == 0 {
        return None;
    }
    let factor = ring.times(given[0], ring.power(plain[0], -1));
    let scaled = |index: usize| ring.times(plain[index], factor);
    let mut bits = Vec::new();
    for position_bit in 0..8 {
        let fits = |bit: &u8| !bits.contains(bit) && scaled(1 << bit) == given[1 << position_bit];
        bits.push((0..8).find(fits)?);
    }
    let order = Order::new(&bits)?;
    let is_right = |position| scaled(order.index_at(position)) == given[position];
    (0..256).all(is_right).then_some((factor, order))
}
