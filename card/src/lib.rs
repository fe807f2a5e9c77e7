//! A virtual TaPaSCo card: device memory, an allocator, and PEs behind TaPaSCo's registers.
//!
//! Each instance of a PE has its own control registers, interrupt line and thread. It sees nothing
//! of the host: data reaches it by a transfer into [`Memory`] and an address in a register.
//! [`Card::builder`] composes a card from pqcha's kernels, compiled for the host, and any other [`Logic`].
//! With Verilated cores in their place, it is the device `rtl`.

mod allocator;
mod card;
mod compiled;
#[cfg(target_os = "linux")]
mod driver;
mod hosted;
mod logic;
mod memory;
mod pe;
mod ports;
#[doc(hidden)]
pub mod rtl;
mod sync;

pub use card::{Builder, Card};
#[doc(hidden)]
pub use compiled::CompiledKernel;
#[cfg(target_os = "linux")]
pub use driver::Driver;
pub use hosted::HostedKernel;
pub use logic::{Ending, Logic};
pub use memory::Memory;
