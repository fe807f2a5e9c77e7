//! The offsets of the registers that TaPaSCo expects on every PE's control port.
//!
//! The argument registers follow them, at the offsets that `pqcha_runtime::spec::register` gives.

/// Writing bit 0 starts the PE.
pub const CONTROL: u32 = 0x00;

// The bits of that register, by their names in Vitis HLS.
pub const AP_START: u64 = 1;
pub const AP_DONE: u64 = 1 << 1;
pub const AP_CONTINUE: u64 = 1 << 4;

/// Bit 0 connects the interrupt status to the interrupt line.
pub const GLOBAL_INTERRUPT_ENABLE: u32 = 0x04;

/// Bit 0 lets the end of a job set the interrupt status.
pub const INTERRUPT_ENABLE: u32 = 0x08;

/// Bit 0 says that a job has ended. Writing 1 clears it.
pub const INTERRUPT_STATUS: u32 = 0x0c;

/// It holds the 64-bit return value of the last job.
pub const RETURN_VALUE: u32 = 0x10;

/// How many argument registers a PE of the virtual card has.
pub const ARGUMENT_COUNT: usize = 32;
