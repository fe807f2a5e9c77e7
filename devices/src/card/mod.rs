//! A virtual TaPaSCo card: device memory, an allocator, and PEs behind TaPaSCo's registers.
//!
//! Each instance of a PE has its own control registers, interrupt line and thread. It sees nothing
//! of the host: data reaches it by a transfer into [`Memory`] and an address in a register.
//! [`Card::builder`] composes a card from pqcha's kernels, compiled for the host, and from any other
//! [`Logic`].
//!
//! | Module | Job |
//! |---|---|
//! | `builder`, `device`, `pool` | Composing a card; the card as a `Device`; lending out its instances |
//! | `memory`, `allocator` | Device memory, and its addresses |
//! | `pe`, `logic` | One instance behind TaPaSCo's registers; what the instance computes |
//! | `hosted`, `compiled`, `ports` | Our C kernels; a user's C kernels; the buffers that either may use |
//! | `watched` | A value that threads change and wait on |
//!
//! Of this crate it may use only `kernel`.

mod allocator;
mod builder;
mod compiled;
mod device;
mod hosted;
mod logic;
mod memory;
mod pe;
mod pool;
mod ports;
mod watched;

pub(crate) use allocator::Allocator;
pub use builder::Builder;
pub(crate) use builder::{DEFAULT_MEMORY_BYTES, LogicFactory};
pub(crate) use compiled::CompiledKernel;
pub use device::Card;
pub use hosted::HostedKernel;
pub use logic::{Ending, Logic};
pub use memory::Memory;
#[cfg(target_os = "linux")]
pub(crate) use pe::Pe;
pub(crate) use watched::Watched;
