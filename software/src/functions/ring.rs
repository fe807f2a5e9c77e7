//! A job of the ring PE (`docs/design/ring.md`), and what it must give.

use std::ops::Range;

use pqcha_runtime::Call;
use pqcha_runtime::spec::{Buffer, Function, Kind, Meaning, Size};

use crate::primitives::ring;
use crate::primitives::ring_3329::{Poly, Q, dot};

/// The slots of the PE's scratchpad. Each holds one polynomial.
const SLOTS: usize = 32;

/// The registers that hold the commands, two in each.
const COMMAND_REGISTERS: [&str; 4] = ["commands0", "commands1", "commands2", "commands3"];

/// What a command does. The values are its codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// The NTT of `a`.
    Forward = 1,
    /// The inverse NTT of `a`.
    Inverse,
    /// The sum of the pointwise products of `terms` slots from `a` and from `b`.
    Product,
    /// The inverse NTT of such a sum.
    InverseProduct,
    /// `a` plus `b`.
    Sum,
    /// `a` minus `b`.
    Difference,
}

/// One command, which computes one result or several in a row.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    /// What it computes.
    pub opcode: Opcode,
    /// How many products are summed for each result.
    pub terms: usize,
    /// How many results it computes.
    pub count: usize,
    /// The slot of the first result.
    pub to: usize,
    /// The slot of the first left operand.
    pub a: usize,
    /// The slot of the first right operand.
    pub b: usize,
}

impl Command {
    /// Makes a command with one term for each result.
    pub fn new(opcode: Opcode, count: usize, [to, a, b]: [usize; 3]) -> Self {
        Self { opcode, terms: 1, count, to, a, b }
    }

    fn encoded(self) -> u64 {
        let Self { opcode, terms, count, to, a, b } = self;
        (opcode as usize | terms << 4 | count << 8 | to << 14 | a << 20 | b << 26) as u64
    }
}

/// The three matrix-vector products of K-PKE. Only the matrix is given in the NTT domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixForm {
    /// NTT(vector), and then matrix * NTT(vector) + NTT(addends).
    Keys,
    /// NTT^-1(matrix * NTT(vector)) + addends.
    Encrypt,
    /// addends - NTT^-1(matrix * NTT(vector)).
    Decrypt,
}

/// How many operations of each kind a job has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RingWork {
    /// Forward NTTs.
    pub ntts: usize,
    /// Pointwise products of two polynomials.
    pub products: usize,
    /// Inverse NTTs.
    pub inverse_ntts: usize,
}

/// One call of a ring PE: polynomials to load, commands to run, and slots to give back.
#[derive(Clone)]
pub struct RingJob {
    /// The first slots: 256 coefficients each, of 16 bits, little-endian.
    pub input: Vec<u8>,
    /// At most eight commands.
    pub commands: Vec<Command>,
    /// The slots that are given back.
    pub outputs: Range<usize>,
}

impl RingJob {
    /// The bytes of one slot.
    pub const POLYNOMIAL_BYTES: usize = 512;

    /// The modulus q.
    pub const MODULUS: u16 = Q as u16;

    /// Makes a matrix-vector product. `input` is a vector of `k`, then `rows` addends, and then the
    /// matrix row by row.
    pub fn matrix(form: MatrixForm, rows: usize, k: usize, input: Vec<u8>) -> Self {
        let addends = k;
        let matrix = k + rows;
        let (transformed, product, last, first_output) = match form {
            MatrixForm::Keys => (k + rows, Opcode::Product, Opcode::Sum, 0),
            MatrixForm::Encrypt => (k, Opcode::InverseProduct, Opcode::Sum, addends),
            MatrixForm::Decrypt => (k, Opcode::InverseProduct, Opcode::Difference, addends),
        };
        let commands = vec![
            Command::new(Opcode::Forward, transformed, [0, 0, 0]),
            Command { terms: k, ..Command::new(product, rows, [matrix, matrix, 0]) },
            Command::new(last, rows, [addends, addends, matrix]),
        ];
        Self { input, commands, outputs: first_output..matrix }
    }

    /// Makes the inner product of the two halves of `input`. Nothing is in the NTT domain.
    pub fn inner(input: Vec<u8>) -> Self {
        let k = input.len() / Self::POLYNOMIAL_BYTES / 2;
        let commands = vec![
            Command::new(Opcode::Forward, 2 * k, [0, 0, 0]),
            Command { terms: k, ..Command::new(Opcode::InverseProduct, 1, [0, 0, k]) },
        ];
        Self { input, commands, outputs: 0..1 }
    }

    /// Makes the call of a PE.
    pub fn call(&self) -> Call<'_> {
        let encoded =
            |index: usize| self.commands.get(index).map_or(0, |command| command.encoded());
        let mut call = Call::new()
            .input("in", &self.input)
            .scalar("inputs", (self.input.len() / Self::POLYNOMIAL_BYTES) as u64)
            .scalar("first", self.outputs.start as u64)
            .scalar("outputs", self.outputs.len() as u64);
        for (index, register) in COMMAND_REGISTERS.into_iter().enumerate() {
            call = call.scalar(register, encoded(2 * index) | encoded(2 * index + 1) << 32);
        }
        call
    }

    /// Counts its transforms and products.
    pub fn work(&self) -> RingWork {
        let mut work = RingWork::default();
        for &Command { opcode, terms, count, .. } in &self.commands {
            if opcode == Opcode::Forward {
                work.ntts += count;
            }
            if matches!(opcode, Opcode::Product | Opcode::InverseProduct) {
                work.products += count * terms;
            }
            if matches!(opcode, Opcode::Inverse | Opcode::InverseProduct) {
                work.inverse_ntts += count;
            }
        }
        work
    }

    /// Returns the output according to the model. The commands must keep to the PE's rules.
    pub fn modelled(&self) -> Vec<u8> {
        let mut slots = from_slots(&self.input);
        slots.resize(SLOTS, Poly::ZERO);
        for &Command { opcode, terms, count, to, a, b } in &self.commands {
            let product = |i: usize| dot(&slots[a + terms * i..], &slots[b..b + terms]);
            let result = |i: usize| match opcode {
                Opcode::Forward => slots[a + i].ntt(),
                Opcode::Inverse => slots[a + i].inverse_ntt(),
                Opcode::Product => product(i),
                Opcode::InverseProduct => product(i).inverse_ntt(),
                Opcode::Sum => slots[a + i] + slots[b + i],
                Opcode::Difference => slots[a + i] - slots[b + i],
            };
            let results: Vec<_> = (0..count).map(result).collect();
            slots[to..to + count].copy_from_slice(&results);
        }
        to_slots(&slots[self.outputs.clone()])
    }
}

/// Describes the arguments and return values of a ring PE's function `name`.
pub(crate) fn interface(name: &str) -> Function {
    let slots = |count| Buffer::new(Size::times(RingJob::POLYNOMIAL_BYTES as u32, count, 0));
    let mut arguments = vec![
        ("out", Kind::Output(slots("outputs").secret())),
        ("in", Kind::Input(slots("inputs").secret())),
        ("outputs", Kind::Scalar),
        ("inputs", Kind::Scalar),
        ("first", Kind::Scalar),
    ];
    arguments.extend(COMMAND_REGISTERS.map(|register| (register, Kind::Scalar)));
    let mut function = Function::new(name, arguments);
    function.returns.extend([
        (-4, Meaning::Failed("a command or a count breaks the rules of the scratchpad".into())),
        (-5, Meaning::Failed("device memory has answered with an error".into())),
    ]);
    function
}

/// Lays polynomials out as the PE's slots hold them.
pub(crate) fn to_slots(polys: &[Poly]) -> Vec<u8> {
    let slot = |poly: &Poly| poly.0.map(|coefficient| (coefficient as u16).to_le_bytes());
    let slots: Vec<_> = polys.iter().map(slot).collect();
    slots.into_flattened().into_flattened()
}

/// Reads polynomials from slots, and reduces their coefficients.
pub(crate) fn from_slots(bytes: &[u8]) -> Vec<Poly> {
    let (coefficients, _) = bytes.as_chunks::<2>();
    let (slots, _) = coefficients.as_chunks::<256>();
    let reduced = |bytes: [u8; 2]| u32::from(u16::from_le_bytes(bytes)) % Q;
    slots.iter().map(|slot| ring::Poly(slot.map(reduced))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_product_is_the_schoolbook_one_modulo_x_256_plus_1() {
        let input = crate::Seeded::new(1, "ring").bytes(4 * 512);
        let coefficient = |slot: usize, i: usize| {
            let at = 512 * slot + 2 * i;
            i64::from(u16::from_le_bytes([input[at], input[at + 1]]))
        };
        let mut sums = [0; 256];
        for term in 0..2 {
            for i in 0..256 {
                for j in 0..256 {
                    let sign = if i + j < 256 { 1 } else { -1 };
                    sums[(i + j) % 256] += sign * coefficient(term, i) * coefficient(2 + term, j);
                }
            }
        }
        let expected = sums.map(|sum: i64| (sum.rem_euclid(3329) as u16).to_le_bytes()).concat();
        let job = RingJob::inner(input);
        assert_eq!(job.modelled(), expected);
        assert_eq!(job.work(), RingWork { ntts: 4, products: 2, inverse_ntts: 1 });
    }
}
