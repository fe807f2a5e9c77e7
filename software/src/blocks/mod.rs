//! Lone blocks: the NTT, the inverse NTT and the products of an algorithm's ring.
//!
//! This folder knows no algorithm. It takes each ring from the table of schemes.
//!
//! | File | Its job |
//! |---|---|
//! | `coefficients` | Takes coefficients to and from a buffer, and finds which one stands where |
//! | `job` | One call of a block, and what it must give under a convention |
//! | `cases` | The inputs with which a block is tested |
//! | `search` | Finds the convention under which an answer is right |
//! | `wording` | Reads and writes a convention as a manifest states it, and describes it |

mod cases;
mod coefficients;
mod job;
mod search;
mod wording;

use std::ops::RangeInclusive;

use pqcha_runtime::spec::{Buffer, Convention, Function, Kind, Layout, Order, Size};

use crate::algorithm::Ring;
use crate::schemes::RINGS;
pub use cases::BlockCase;
pub use job::{BlockJob, WrongCoefficient};

/// The names of a block's inputs.
const INPUT_NAMES: [&str; 2] = ["a", "b"];

/// One operation in the ring of one algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block {
    /// The ring's index in the table.
    ring: u8,
    operation: Operation,
}

/// What a block computes. The variants are in the order of a ring's `block_names`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Operation {
    Ntt,
    InverseNtt,
    /// The product of two polynomials in the NTT domain.
    Pointwise,
    /// The product of two polynomials modulo X^256 + 1.
    Product,
}

impl Operation {
    const ALL: [Self; 4] = [Self::Ntt, Self::InverseNtt, Self::Pointwise, Self::Product];

    fn input_count(self) -> usize {
        match self {
            Self::Ntt | Self::InverseNtt => 1,
            Self::Pointwise | Self::Product => 2,
        }
    }

    fn takes_ntt_domain(self) -> bool {
        matches!(self, Self::InverseNtt | Self::Pointwise)
    }

    fn gives_ntt_domain(self) -> bool {
        matches!(self, Self::Ntt | Self::Pointwise)
    }
}

impl Block {
    /// Lists the blocks of every ring.
    pub fn all() -> impl Iterator<Item = Self> {
        let rings = 0..RINGS.len() as u8;
        rings.flat_map(|ring| Operation::ALL.map(|operation| Self { ring, operation }))
    }

    /// Returns its name in a manifest and on the command line.
    pub fn name(self) -> &'static str {
        self.ring().block_names[self.operation as usize]
    }

    /// Returns the prime q.
    pub fn modulus(self) -> u32 {
        self.ring().modulus
    }

    /// Returns the fewest bits that hold a coefficient.
    pub fn least_bits(self) -> u32 {
        self.modulus().ilog2() + 1
    }

    /// Returns the range of a coefficient that is reduced to the least magnitude.
    pub fn centred_range(self) -> RangeInclusive<i64> {
        let half = i64::from(self.modulus() / 2);
        -half..=half
    }

    /// Returns the standard's own convention, for coefficients of these widths.
    pub fn standard_convention(self, input_bits: u32, output_bits: u32) -> Convention {
        let range = 0..=i64::from(self.modulus()) - 1;
        let layout = |bits| Layout { bits, range: range.clone(), order: Order::STANDARD };
        Convention {
            input: layout(input_bits),
            output: layout(output_bits),
            first_on_top: 1,
            factor: 1,
            root: self.ring().root,
            is_in_place: false,
        }
    }

    /// Returns the standard's convention, for the smallest integer type of C that holds a coefficient.
    pub fn default_convention(self) -> Convention {
        let bits = self.least_bits().next_power_of_two();
        self.standard_convention(bits, bits)
    }

    /// Describes the arguments of a PE for it: `out`, `a`, and for a product `b`.
    pub fn interface(self, convention: Convention) -> Function {
        let buffer = |layout: &Layout| Buffer::new(Size::fixed(layout.bytes()));
        let mut arguments = Vec::new();
        for name in &INPUT_NAMES[..self.operation.input_count()] {
            arguments.push((*name, Kind::Input(buffer(&convention.input))));
        }
        if convention.is_in_place {
            arguments[0].1 = Kind::InOut(buffer(&convention.input));
        } else {
            arguments.insert(0, ("out", Kind::Output(buffer(&convention.output))));
        }
        let mut function = Function::new(self.name(), arguments);
        function.convention = Some(convention);
        function
    }

    fn ring(self) -> &'static Ring {
        RINGS[usize::from(self.ring)]
    }
}

#[cfg(test)]
mod tests;
