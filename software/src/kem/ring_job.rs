//! A job of the ring PE (`docs/ring.md`), and what it must give.
#![allow(missing_docs, reason = "only for the other crates of pqcha")]

use pqcha_runtime::Call;

use super::poly::{Poly, Q, dot};

pub(super) fn to_slots(polys: &[Poly]) -> Vec<u8> {
    polys
        .iter()
        .map(|poly| poly.0.map(|it| (it as u16).to_le_bytes()))
        .collect::<Vec<_>>()
        .into_flattened()
        .into_flattened()
}

pub(super) fn from_slots(bytes: &[u8]) -> Vec<Poly> {
    let poly = |slot: &[[u8; 2]; 256]| {
        crate::ring::Poly(slot.map(|it| u32::from(u16::from_le_bytes(it)) % Q))
    };
    bytes.as_chunks().0.as_chunks().0.iter().map(poly).collect()
}

/// What a command does, by its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Forward = 1,
    Inverse,
    Product,
    InverseProduct,
    Sum,
    Difference,
}

/// `count` results, for the slots from `to` on. Each product is a sum of `terms`.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub step: Step,
    pub terms: usize,
    pub count: usize,
    pub to: usize,
    pub a: usize,
    pub b: usize,
}

impl Command {
    pub fn new(step: Step, count: usize, [to, a, b]: [usize; 3]) -> Self {
        Self { step, terms: 1, count, to, a, b }
    }

    fn bits(self) -> u64 {
        let Self { step, terms, count, to, a, b } = self;
        (step as usize | terms << 4 | count << 8 | to << 14 | a << 20 | b << 26) as u64
    }
}

/// The three matrix-vector products of K-PKE. Only the matrix is given in the NTT domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// NTT(vector), and then matrix * NTT(vector) + NTT(addends).
    Keys,
    /// NTT^-1(matrix * NTT(vector)) + addends.
    Encrypt,
    /// addends - NTT^-1(matrix * NTT(vector)).
    Decrypt,
}

#[derive(Clone)]
pub struct RingJob {
    /// The first slots: 256 coefficients each, of 16 bits, little-endian.
    pub input: Vec<u8>,
    pub commands: Vec<Command>,
    /// The slots that are given back.
    pub outputs: std::ops::Range<usize>,
}

impl RingJob {
    pub const POLYNOMIAL_BYTES: usize = 512;

    /// `input` is a vector of `k`, then `rows` addends, and then the matrix row by row.
    pub fn matrix(form: Form, (rows, k): (usize, usize), input: Vec<u8>) -> Self {
        let (matrix, is_keys) = (k + rows, form == Form::Keys);
        let product = if is_keys { Step::Product } else { Step::InverseProduct };
        let last = if form == Form::Decrypt { Step::Difference } else { Step::Sum };
        let commands = vec![
            Command::new(Step::Forward, if is_keys { matrix } else { k }, [0; 3]),
            Command { terms: k, ..Command::new(product, rows, [matrix, matrix, 0]) },
            Command::new(last, rows, [k, k, matrix]),
        ];
        Self { input, commands, outputs: if is_keys { 0..matrix } else { k..matrix } }
    }

    /// The inner product of the two halves of `input`. Nothing is in the NTT domain.
    pub fn inner(input: Vec<u8>) -> Self {
        let k = input.len() / Self::POLYNOMIAL_BYTES / 2;
        let commands = vec![
            Command::new(Step::Forward, 2 * k, [0; 3]),
            Command { terms: k, ..Command::new(Step::InverseProduct, 1, [0, 0, k]) },
        ];
        Self { input, commands, outputs: 0..1 }
    }

    pub fn call(&self) -> Call<'_> {
        let bits = |index: usize| self.commands.get(index).map_or(0, |it| it.bits());
        let call = Call::new()
            .input("in", &self.input)
            .scalar("inputs", (self.input.len() / Self::POLYNOMIAL_BYTES) as u64)
            .scalar("first", self.outputs.start as u64)
            .scalar("outputs", self.outputs.len() as u64);
        let registers =
            ["commands0", "commands1", "commands2", "commands3"].into_iter().enumerate();
        registers
            .fold(call, |call, (at, name)| call.scalar(name, bits(2 * at) | bits(2 * at + 1) << 32))
    }

    /// How many NTTs, pointwise products and inverse NTTs it has.
    pub fn work(&self) -> [usize; 3] {
        let mut work = [0; 3];
        for &Command { step, terms, count, .. } in &self.commands {
            let is_in = |steps: &[Step]| count * usize::from(steps.contains(&step));
            work[0] += is_in(&[Step::Forward]);
            work[1] += is_in(&[Step::Product, Step::InverseProduct]) * terms;
            work[2] += is_in(&[Step::Inverse, Step::InverseProduct]);
        }
        work
    }

    /// The commands must keep to the PE's rules.
    pub fn modelled(&self) -> Vec<u8> {
        let mut slots = from_slots(&self.input);
        slots.resize(32, Poly::ZERO);
        for &Command { step, terms, count, to, a, b } in &self.commands {
            let product = |i: usize| dot(&slots[a + terms * i..], &slots[b..b + terms]);
            let result = |i: usize| match step {
                Step::Forward => slots[a + i].ntt(),
                Step::Inverse => slots[a + i].inverse_ntt(),
                Step::Product => product(i),
                Step::InverseProduct => product(i).inverse_ntt(),
                Step::Sum => slots[a + i] + slots[b + i],
                Step::Difference => slots[a + i] - slots[b + i],
            };
            let results: Vec<_> = (0..count).map(result).collect();
            slots[to..to + count].copy_from_slice(&results);
        }
        to_slots(&slots[self.outputs.clone()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_product_is_the_schoolbook_one_modulo_x_256_plus_1() {
        let input = crate::Seeded::new(1, "ring").bytes(4 * 512);
        let at = |slot: usize, i: usize| {
            i64::from(u16::from_le_bytes([0, 1].map(|byte| input[512 * slot + 2 * i + byte])))
        };
        let mut sums = [0; 256];
        for (term, i, j) in (0..2 << 16).map(|n| (n >> 16, n >> 8 & 255, n & 255)) {
            sums[(i + j) % 256] += at(term, i) * at(2 + term, j) * if i + j < 256 { 1 } else { -1 };
        }
        let expected = sums.map(|sum: i64| (sum.rem_euclid(3329) as u16).to_le_bytes()).concat();
        let job = RingJob::inner(input);
        assert_eq!((job.modelled(), job.work()), (expected, [4, 2, 1]));
    }
}
