//! The FPGA and the clock that a kernel is synthesised for.

use pqcha_results::Board;

/// What is asked of a compiler besides the kernel.
#[derive(Clone, Copy)]
pub struct Aim {
    pub board: &'static Board,
    pub mhz: u32,
}

impl Aim {
    pub(super) fn period_ns(self) -> String {
        format!("{:.3}", 1000.0 / f64::from(self.mhz))
    }
}
