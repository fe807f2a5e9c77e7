//! The FPGA and the clock that a kernel is synthesised for.

use pqcha_results::Board;

/// What is asked of a compiler besides the kernel.
#[derive(Clone, Copy)]
pub struct HlsTarget {
    /// The board whose FPGA the Verilog is for.
    pub board: &'static Board,
    /// The clock that the compiler schedules for.
    pub mhz: u32,
}

/// Returns the period of a clock in nanoseconds, as the compilers are given it.
pub(crate) fn period_ns(mhz: u32) -> String {
    format!("{:.3}", 1000.0 / f64::from(mhz))
}
