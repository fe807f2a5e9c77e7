//! The figures of Tsai, Lin and Hwang, Electronics 15(12):2511, 2026: a Rocket core with an accelerator
//! for ring arithmetic.

use pqcha_runtime::{Op, Scheme};

use crate::Figure;

/// The scheme that they ran.
pub const SCHEME: Scheme = Scheme::MlKem768;

/// The clock of their CPU and accelerator.
pub const MHZ: f64 = 100.0;

/// Their CPU's cycles for a word of 32 bits to the accelerator, and for one from it. They load two
/// polynomials, which are 256 words, in 2,967 cycles. They store one in 1,964.
pub const WORD_CYCLES: [f64; 2] = [11.59, 15.34];

/// Their CPU's cycles for an NTT, a pointwise product and an inverse NTT in software.
pub const RING_CYCLES: [f64; 3] = [66_394.0, 18_686.0, 56_098.0];

/// The cycles of an inner product on their accelerator, of vectors with one polynomial and with two.
pub const PRODUCT_CYCLES: [f64; 2] = [5483.0, 7372.0];

/// The cycles of one whole call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The operation that they ran.
    pub op: Op,
    /// The cycles without the accelerator.
    pub software_cycles: f64,
    /// The cycles with the accelerator.
    pub accelerated_cycles: f64,
}

/// Their key generation, encapsulation and decapsulation of [`SCHEME`].
#[rustfmt::skip]
pub const CALLS: [Call; 3] = [
    Call { op: Op::Keygen, software_cycles: 1_270_151.0, accelerated_cycles: 829_646.0 },
    Call { op: Op::Encaps, software_cycles: 1_447_649.0, accelerated_cycles: 877_912.0 },
    Call { op: Op::Decaps, software_cycles: 1_604_701.0, accelerated_cycles: 788_022.0 },
];

/// Returns what their accelerator gains in a call, if they ran that call.
pub fn speed_up(scheme: Scheme, op: Op) -> Option<Figure> {
    if scheme != SCHEME {
        return None;
    }
    let call = CALLS.iter().find(|call| call.op == op)?;
    Some(Figure::published(call.software_cycles / call.accelerated_cycles))
}
