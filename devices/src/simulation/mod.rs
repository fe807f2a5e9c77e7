//! PEs as Verilated RTL. The card drives each one's control port, and is the memory behind its masters.
//!
//! | Module | Job |
//! |---|---|
//! | `instance`, `cross_check` | An instance's thread; the same job under other conditions |
//! | `on_card` | An instance behind the stand-in for TaPaSCo's driver |
//! | `simulation`, `deadlock` | The clock, and one job from its arguments to its interrupt |
//! | `control`, `reads`, `writes` | The ports, cycle by cycle |
//! | `burst`, `buffers`, `stalls` | AXI's addresses; the job's memory; when to hold a transfer up |
//! | `model`, `waveform` | The Verilated library and its pins; its VCD file |

mod buffers;
mod burst;
mod conditions;
mod control;
mod core;
mod cross_check;
mod deadlock;
mod instance;
mod model;
mod on_card;
mod reads;
mod simulation;
mod stalls;
mod waveform;
mod writes;

pub use conditions::{BusError, Conditions, Direction, PowerUp};
pub(crate) use instance::Simulated;
pub(crate) use on_card::OnCard;
use pqcha_runtime::{Breach, HardwareFault};

pub use self::core::{Core, Tell};
pub use self::waveform::Waveform;

/// Boxed, so that the result of every cycle is one word.
type Fault = Box<HardwareFault>;

#[cold]
fn fault(breach: Breach, port: &str, message: impl Into<String>) -> Fault {
    Box::new(HardwareFault::new(breach, Some(port).filter(|it| !it.is_empty()), message))
}
