//! Verilog cores as PEs. Verilator's model of a core runs in a testbench, which drives the core's
//! control port and is the memory behind its masters.
//!
//! [`Conditions`] say how that memory behaves, and a [`Waveform`] records a run. Both go into a
//! [`Setup`](crate::Setup), which opens the device.
//!
//! | Module | Job |
//! |---|---|
//! | `on_card` | Puts simulated cores on the virtual card |
//! | `instance`, `worker` | One instance as the host sees it; the thread that runs its jobs |
//! | `cross_check` | Runs a job again under other conditions, and compares |
//! | `simulator` | Takes one job through TaPaSCo's register protocol |
//! | `job`, `registers` | A job and its result; their way through the control port |
//! | `cycles`, `deadlock` | Counts a job's cycles; proves that it is stuck |
//! | `testbench` | The clock and the reset, and one cycle of all ports |
//! | `ports/` | The models of the ports, which check their protocols |
//! | `buffers/` | The memory that one job may reach |
//! | `core`, `model/` | Builds a core when it is needed; the Verilated model and its pins |
//! | [`coverage`] | Sums up what the runs have reached of the Verilog |
//! | `conditions`, `waveform`, `fault` | The settings of a run; its VCD file; a broken rule |
//!
//! A module uses only those in its own row and below. Of this crate they may use `card` and `cores`.

mod buffers;
mod conditions;
mod core;
pub mod coverage;
mod cross_check;
mod cycles;
mod deadlock;
mod fault;
mod instance;
mod job;
mod model;
mod on_card;
mod ports;
mod registers;
mod simulator;
mod testbench;
mod waveform;
mod worker;

pub(crate) use self::core::Core;
pub use self::core::Tell;
pub use conditions::{Addresses, BusError, Conditions, Direction, PowerUp, Repeats};
#[cfg(target_os = "linux")]
pub(crate) use on_card::logic_factories;
pub(crate) use on_card::rtl_card;
pub use waveform::Waveform;
