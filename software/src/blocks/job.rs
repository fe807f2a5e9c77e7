//! One call of a block, and what it must give under the block's convention.

use std::array::from_fn;

use pqcha_runtime::Call;
use pqcha_runtime::spec::Convention;

use super::coefficients::{Values, decode, encode, representative};
use super::{Block, INPUT_NAMES, Operation};
use crate::algorithm::Residues;

/// One call of a block.
#[derive(Clone, Debug)]
pub struct BlockJob {
    /// What is computed.
    pub block: Block,
    /// The convention under which the inputs are read and the result is judged.
    pub convention: Convention,
    /// The buffer of each input.
    pub(super) inputs: Vec<Vec<u8>>,
}

/// One coefficient of a result that is not right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongCoefficient {
    /// Its position in the buffer.
    pub position: usize,
    /// A value that would have been right.
    pub expected: i64,
    /// The value that the block gave.
    pub got: i64,
    /// It is right modulo q, and only out of the range.
    pub is_congruent: bool,
}

impl BlockJob {
    /// Makes the call of a PE.
    pub fn call(&self) -> Call<'_> {
        let inputs = INPUT_NAMES.into_iter().zip(&self.inputs);
        inputs.fold(Call::new(), |call, (name, input)| call.input(name, input))
    }

    /// Names the arguments that hold its inputs.
    pub fn input_names(&self) -> &'static [&'static str] {
        &INPUT_NAMES[..self.inputs.len()]
    }

    /// Returns this call with the input at `index` of `other`, which is a call of the same block.
    pub fn with_input_of(&self, other: &Self, index: usize) -> Self {
        let mut job = self.clone();
        job.inputs[index].clone_from(&other.inputs[index]);
        job
    }

    /// Names the argument that holds the result.
    pub fn output_names(&self) -> &'static [&'static str] {
        if self.convention.is_in_place { &["a"] } else { &["out"] }
    }

    /// Returns a right result. If the range holds several values of one residue, there are others.
    pub fn modelled(&self) -> Vec<u8> {
        encode(&self.expected_values(), &self.convention.output)
    }

    /// Gives each coefficient of `output` that is in the range the value that the model has for its
    /// residue. So exactly the right results become [`modelled`](Self::modelled).
    pub fn normalised(&self, output: &[u8]) -> Vec<u8> {
        let ring = self.block.ring();
        let layout = &self.convention.output;
        let normalise = |value| {
            let is_in_range = layout.range.contains(&value);
            if is_in_range {
                representative(ring, ring.reduce(value), &layout.range)
            } else {
                value
            }
        };
        encode(&self.values_of(output).map(normalise), layout)
    }

    /// Lists the coefficients of `output` that are not right.
    pub fn wrong_coefficients(&self, output: &[u8]) -> Vec<WrongCoefficient> {
        let ring = self.block.ring();
        let mut wrong = Vec::new();
        let pairs = self.expected_values().into_iter().zip(self.values_of(output));
        for (position, (expected, got)) in pairs.enumerate() {
            let is_congruent = ring.reduce(got) == ring.reduce(expected);
            if !is_congruent || !self.convention.output.range.contains(&got) {
                wrong.push(WrongCoefficient { position, expected, got, is_congruent });
            }
        }
        wrong
    }

    /// Reads the coefficients of `output`.
    pub fn values_of(&self, output: &[u8]) -> [i64; 256] {
        decode(output, &self.convention.output)
    }

    /// Returns the call with the same buffers under `convention`, if they are in its range.
    pub fn under(&self, convention: &Convention) -> Option<Self> {
        let layout = &convention.input;
        let mut values = self.inputs.iter().flat_map(|input| decode(input, layout));
        let is_in_range = values.all(|value| layout.range.contains(&value));
        is_in_range.then(|| Self { convention: convention.clone(), ..self.clone() })
    }

    /// Reads the residues of each input, by their positions.
    pub(super) fn input_residues(&self) -> Vec<Residues> {
        let reduce = |value| self.block.ring().reduce(value);
        self.inputs.iter().map(|input| decode(input, &self.convention.input).map(reduce)).collect()
    }

    fn expected_values(&self) -> Values {
        let result = self.block.result(&self.convention, &self.input_residues());
        let range = &self.convention.output.range;
        result.map(|residue| representative(self.block.ring(), residue, range))
    }
}

impl Block {
    /// Computes its result under `convention`. That and the `inputs` are in the order of their buffers.
    pub(super) fn result(self, convention: &Convention, inputs: &[Residues]) -> Residues {
        let ring = self.ring();
        let input_indices = self.input_indices(convention);
        let operand = |which: usize| {
            let mut operand = [0; 256];
            for (index, residue) in input_indices.into_iter().zip(inputs[which]) {
                operand[index] = residue;
            }
            operand
        };
        let standard = match self.operation {
            Operation::Ntt => (ring.ntt)(operand(0)),
            Operation::InverseNtt => (ring.inverse_ntt)(operand(0)),
            Operation::Pointwise => (ring.multiply)(operand(0), operand(1)),
            Operation::Product => {
                (ring.inverse_ntt)((ring.multiply)((ring.ntt)(operand(0)), (ring.ntt)(operand(1))))
            }
        };
        let output_indices = self.output_indices(convention);
        from_fn(|position| ring.times(standard[output_indices[position]], convention.factor))
    }
}
