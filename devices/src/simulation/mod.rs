//! Verilog cores as PEs. Verilator's model of a core runs in a testbench, which is the memory
//! behind its masters, while a script drives its other ports.
//!
//! [`Conditions`] say how that memory behaves, and a [`Waveform`] records a run. Both go into a
//! [`Setup`](crate::Setup), which opens the device.
//!
//! | Module | Job |
//! |---|---|
//! | `on_card` | Puts simulated cores on the virtual card |
//! | `instance`, `worker` | One instance as the host sees it; the thread that runs its jobs |
//! | `cross_check` | Runs a job again under other conditions, and compares |
//! | `simulator` | Places a job's buffers, and hands it to a script |
//! | `scripts/` | TaPaSCo's register protocol, and the steps of a manifest |
//! | `job` | A job and its result |
//! | `cycles`, `deadlock` | Counts a job's cycles; proves that it is stuck |
//! | `testbench` | The clock and the reset, and one cycle of all ports |
//! | `masters/` | The memory behind the core's AXI4 masters |
//! | `buffers/` | The memory that one job may reach |
//! | `core` | Builds a core when it is needed |
//! | `instruments/`, `masks` | Record what a core shows of its secrets; the randomness for a masked core |
//! | `model/` | The Verilated model |
//! | [`coverage`] | Sums up what the runs have reached of the Verilog |
//! | `conditions`, `waveform` | The settings of a run; its VCD file |
//!
//! A module uses only those in its own row and below. Of this crate they may use `card`, `cores` and `ports`.

mod buffers;
mod conditions;
mod core;
pub mod coverage;
mod cross_check;
mod cycles;
mod deadlock;
mod instance;
mod instruments;
mod job;
mod masks;
mod masters;
mod model;
mod on_card;
mod scripts;
mod simulator;
mod testbench;
mod waveform;
mod worker;

pub(crate) use self::core::Core;
pub use self::core::Tell;
pub use crate::ports::Direction;
pub use conditions::{Addresses, BusError, Conditions, PowerUp, Repeats};
pub(crate) use instruments::Observation;
pub use instruments::{
    Instrument, Modules, PortDifference, PortLog, Reading, Signals, State, Toggles,
};
#[cfg(target_os = "linux")]
pub(crate) use on_card::logic_factories;
pub(crate) use on_card::rtl_card;
pub use waveform::Waveform;
