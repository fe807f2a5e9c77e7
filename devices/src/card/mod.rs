//! A virtual TaPaSCo card: device memory, an allocator, and PEs behind TaPaSCo's registers.
//!
//! Each instance of a PE has its own control registers, interrupt line and thread. It sees nothing
//! of the host: data reaches it by a transfer into [`Memory`] and an address in a register.
//! [`Card::builder`] composes a card from pqcha's kernels, compiled for the host, and any other [`Logic`].
//! With Verilated cores in their place, it is the device `rtl`.

pub(crate) mod allocator;
pub(crate) mod compiled;
pub(crate) mod device;
pub(crate) mod hosted;
pub(crate) mod logic;
pub(crate) mod memory;
pub(crate) mod pe;
pub(crate) mod ports;
pub(crate) mod sync;

#[doc(hidden)]
pub use compiled::CompiledKernel;
pub use device::{Builder, Card};
pub use hosted::HostedKernel;
pub use logic::{Ending, Logic};
pub use memory::Memory;
