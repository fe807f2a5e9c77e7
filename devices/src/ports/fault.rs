//! The error that ends a simulated job: a rule that the core has broken.

use pqcha_runtime::{Breach, HardwareFault};

/// A broken rule. It is boxed so that the `Result` of every cycle stays small.
pub(crate) type Fault = Box<HardwareFault>;

/// Makes a fault, for which `port` is to blame if it is given. The simulator adds the cycle later,
/// and the worker adds the core's name.
#[cold]
pub(crate) fn fault(breach: Breach, port: Option<&str>, message: impl Into<String>) -> Fault {
    Box::new(HardwareFault::new(breach, port, message))
}

/// Makes a fault that has happened in `cycle`, counted from the job's start.
#[cold]
pub(crate) fn fault_in_cycle(
    breach: Breach,
    port: Option<&str>,
    cycle: u64,
    message: String,
) -> Fault {
    let mut fault = fault(breach, port, message);
    fault.cycle = Some(cycle);
    fault
}
